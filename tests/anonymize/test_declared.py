"""People who are declared synthetic or consented stay as they are, and nobody else does."""

import io
import json
import shutil

import pytest
from PIL import Image

from editwright.core.settings import Source
from editwright.evaluation.preferences.output_faces import taken_back
from editwright.release.contents.manifest import read_manifest
from support.curator import rows_of, task
from support.endpoint import says
from support.photos import photo, write_photos

EVIDENCE = "Model releases 2025/01 to 2025/40"
PLAIN = {"path": "photos", "license": "CC0-1.0"}
CONSENTED = PLAIN | {"people": "consented", "evidence": EVIDENCE}
OTHERS = {"path": "others", "license": "CC0-1.0"}


@pytest.fixture
def declared(curator, endpoint):
    """Three photos of people who consented, under the `exclude` policy."""
    shutil.rmtree(curator.root / "photos")
    write_photos(curator.root / "photos", [1, 2, 3])
    (curator.root / "others").mkdir()
    curator.set(sources=[CONSENTED])
    endpoint.script = lambda call: says("Yes") if call.kind == "short" and call.photo in (1, 2, 3) else None
    return curator


def test_declared_people_are_released_without_metadata_and_everything_says_so(declared, endpoint):
    exif = Image.Exif()
    exif[0x013B] = "Private Name"
    photo(1).save(declared.root / "photos/photo-1.jpg", exif=exif, quality=95)
    (declared.root / "photos/metadata.csv").write_text("file_name,url\nphoto-1.jpg,https://example.org/1\n")
    declared.draft()
    assert declared.run("anonymize")["declared"] == 3
    declared.accept_all()
    release = declared.release()
    assert not any(call.kind == "short" for call in endpoint.calls)

    rows = rows_of(release)
    expected = [{"image": "source-1", "people": "consented", "evidence": EVIDENCE}]
    assert [(row["anonymization"], row["declared"]) for row in rows] == [("declared:consented", expected)] * 3
    assert "https://example.org/1" in [row["attribution"][0]["url"] for row in rows]
    for data in (row["source_images"][0]["bytes"] for row in rows):
        assert b"Private Name" not in data and not Image.open(io.BytesIO(data)).getexif()
    assert json.loads((release / "manifest.json").read_text())["samples"][0]["declared"] == expected
    card = (release / "README.md").read_text()
    assert "3 samples may show real people" in card and EVIDENCE in card and "back end" not in card
    assert f"people declared consented: {EVIDENCE}" in declared.why("photo-1.jpg")
    assert "whose faces stay: 3 in recolour" in declared.attempt("status").out
    assert declared.run("verify", release)["samples"] == 3 and not declared.run("release")["written"]


def test_a_project_that_declares_nothing_has_no_trace_of_it(curator):
    curator.draft()
    release = curator.release("--preview")
    assert "declared" not in rows_of(release)[0]
    assert all("declar" not in (release / name).read_text() for name in ("manifest.json", "README.md"))
    assert [status.clearance.marks for status in curator.sample_statuses()] == [""] * 3


def test_a_removed_declaration_ends_at_once_even_for_what_was_released(declared):
    declared.draft()
    release = declared.release("--preview")
    released = {sample.id: sample.source_sha256 for sample in read_manifest(release).samples}
    with declared.open() as project:
        assert not taken_back(project, released)

    declared.set(sources=[PLAIN])
    assert "3 not through stage 5" in declared.error("release", "--preview")
    with declared.open() as project:
        assert taken_back(project, released).keys() == released.keys()
    assert declared.run("anonymize")["held_back"] == 3


def test_other_evidence_makes_a_patch_version_and_keeps_the_reviews(declared):
    declared.draft()
    declared.accept_all()
    declared.release()
    declared.set(sources=[CONSENTED | {"evidence": "https://example.org/consent"}])
    release = declared.release()
    assert release.name == "v1.0.1" and rows_of(release)[0]["declared"][0]["evidence"] == "https://example.org/consent"


def test_a_declared_image_can_be_withdrawn(declared):
    declared.draft()
    row, *_ = rows_of(declared.release("--preview"))
    (declared.root / "saved.jpg").write_bytes(row["source_images"][0]["bytes"])
    assert declared.run("withdraw", declared.root / "saved.jpg")["samples"] == [row["id"]]
    remaining = [other["id"] for other in rows_of(declared.release("--preview"))]
    assert len(remaining) == 2 and row["id"] not in remaining


def test_a_later_declaration_brings_back_what_the_policy_skipped(declared):
    declared.set(sources=[PLAIN])
    declared.run("collect")
    declared.attempt("draft")
    assert declared.states() == ["skipped"] * 3
    declared.set(sources=[CONSENTED])
    assert "only once stage 2 has read it" in declared.attempt("anonymize").err
    declared.draft()
    assert len(rows_of(declared.release("--preview"))) == 3


def test_a_declaration_covers_no_file_that_its_source_has_ceased_to_include(declared):
    declared.draft()
    declared.set(sources=[CONSENTED | {"include": ["photo-1.*"]}])
    assert declared.run("anonymize")["passed"] == 0
    declared.set(sources=[CONSENTED | {"include": ["photo-1.*"]}, PLAIN | {"include": ["photo-[23].*"]}])
    declared.run("collect")
    result = declared.run("anonymize")
    assert (result["declared"], result["held_back"]) == (1, 2)


@pytest.mark.parametrize("copy", ["exact", "resized", "imported", "synthetic"])
def test_a_copy_without_the_same_declaration_voids_it(declared, copy):
    declared.draft()
    if copy == "resized":
        declared.set(collect={"duplicate_cosine": 0.999})
        photo(1).resize((400, 320)).save(declared.root / "others/a.jpg")
    else:
        shutil.copy(declared.root / "photos/photo-1.jpg", declared.root / "others/a.jpg")
    if copy == "imported":
        row = {"image": "others/a.jpg", "instruction": "Make it blue.", "task": "recolour"}
        (declared.root / "table.jsonl").write_text(json.dumps(row))
        declared.run("import", declared.root / "table.jsonl", "--license", "CC0-1.0")
    else:
        other = {"people": "synthetic", "evidence": "Made with FLUX.1"} if copy == "synthetic" else {}
        declared.set(sources=[CONSENTED, OTHERS | other])
        declared.run("collect")
    assert "does not cover 1 image" in declared.attempt("anonymize").err
    assert "held back" in declared.why("photo-1.jpg") and len(rows_of(declared.release("--preview"))) == 2


@pytest.mark.parametrize(("other", "released"), [(4, 1), (2, 0)])
def test_the_undeclared_image_of_a_sample_is_still_searched(declared, endpoint, other, released):
    for number in (2, 3):
        (declared.root / f"photos/photo-{number}.jpg").unlink()
    write_photos(declared.root / "others", [other])
    declared.set(sources=[CONSENTED, OTHERS])
    declared.set_tasks(task(quota=1, images=2))
    script, endpoint.script = endpoint.script, lambda call: None
    declared.draft()
    endpoint.script = script
    declared.set(vlm={"model": "sharper-eyes"})
    assert declared.run("anonymize")["passed"] == released
    if released:
        (row,) = rows_of(declared.release("--preview"))
        assert row["anonymization"] == "declared:consented" and len(row["declared"]) == 1


def test_an_undeclared_target_takes_the_declaration_from_its_source(declared):
    (declared.root / "photos/metadata.csv").write_text("file_name,target\nphoto-1.jpg,photo-2.jpg\n")
    declared.set_tasks(task(quota=1, target="required"))
    declared.draft()
    (row,) = rows_of(declared.release("--preview"))
    assert [image["image"] for image in row["declared"]] == ["source-1", "target"]
    shutil.copy(declared.root / "photos/photo-2.jpg", declared.root / "others/a.jpg")
    declared.set(sources=[CONSENTED, OTHERS])
    declared.run("collect")
    assert declared.sample_statuses()[0].declarations == (None, None)


def test_a_derived_source_is_covered_with_its_photo(declared):
    declared.set_tasks(task(quota=1, derive="grey"))
    declared.draft()
    (row,) = rows_of(declared.release("--preview"))
    assert [image["image"] for image in row["declared"]] == ["source-1", "target"]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"people": "consented"}, "needs `evidence`"),
        ({"people": "consented", "evidence": "  "}, "needs `evidence`"),
        ({"evidence": EVIDENCE}, "needs `people"),
        ({"people": "public", "evidence": EVIDENCE}, "synthetic"),
        ({"people": "consented", "evidence": "/srv/forms"}, "local file"),
    ],
)
def test_an_incomplete_declaration_is_refused(curator, keys, message):
    curator.set(sources=[PLAIN | keys])
    error = curator.error("status")
    assert message in error and "editwright.toml:" in error


@pytest.mark.parametrize(
    "evidence",
    [
        "see ~/forms",
        "../forms",
        "forms/",
        "forms/jane.pdf",
        "Jane.PDF",
        r"C:\forms",
        "C:/forms",
        "file:///srv/forms",
        "ask jane@example.org",
        "https://jane:pw@example.org/forms",
        "https://example.org/forms?token=1",
    ],
)
def test_evidence_that_must_not_be_published_is_refused(evidence):
    with pytest.raises(ValueError, match="is published"):
        Source(path="photos", people="consented", evidence=evidence)


@pytest.mark.parametrize(
    "evidence", [EVIDENCE, "doi:10.1000/182", "SFHQ (https://example.org/a/README.md)", "IRB 12 / 2025", "org/name"]
)
def test_a_public_reference_is_kept_as_typed(evidence):
    assert Source(path="photos", people="synthetic", evidence=evidence).evidence == evidence
