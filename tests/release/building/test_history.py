"""Versions, licences, the held-out part and takedowns."""

import json
import shutil
import subprocess
import sys
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from editwright.release.building.licensing import conflict
from editwright.release.building.splitting import assign_parts
from support.curator import bytes_in, editwright, rows_of, task
from support.endpoint import draft_json, says
from support.photos import photo, write_photos


def grow(curator, *tasks):
    curator.set_tasks(*tasks)
    curator.draft()
    curator.accept_all()
    curator.run("anonymize")


def path_of(curator, id):
    return curator.run("why", id)["samples"][0]["images"][0]["file"]


def test_a_benchmarks_life_gets_the_right_version_each_time(curator, load):
    def release(*options):
        path = curator.release(*options)
        frozen[path.name] = bytes_in(path)
        return path.name

    frozen = {}
    grow(curator, task(quota=3))
    assert release() == "v1.0.0"
    grow(curator, task(quota=4))
    assert "samples were added. Use v1.1.0" in curator.error("release", "--version", "1.0.1") and release() == "v1.1.0"
    assert len(curator.run("diff", "v1.0.0", "v1.1.0")["added"]) == 1

    curator.run("review", "--all")
    fixed, second, *_ = (
        row["id"] for row in curator.fill({"verdict": "fix", "checklist": "IF | 1 | yes | Is it green?"})
    )
    curator.run("review", "--reviewer", "third")
    curator.accept_all()
    assert "too low" in curator.error("release", "--version", "v1.2.0") and release() == "v2.0.0"
    assert curator.run("diff", "1.1.0", "2.0.0")["changed"] == {fixed: ["checklist"]}
    assert "0 added, 0 removed, 1 changed" in frozen["v2.0.0"]["README.md"].decode()

    assert list(curator.run("withdraw", path_of(curator, second))["releases"]) == [
        f"releases/{name}" for name in frozen
    ]
    assert release() == "v3.0.0" and curator.run("diff", "v2.0.0", "v3.0.0")["removed"] == [second]
    curator.set(sources=[{"path": "photos", "license": "CC0", "author": "Studio A"}])
    curator.run("collect")
    assert release() == "v3.0.1" and len(curator.run("diff", "v3.0.0", "v3.0.1")["annotated"]) == 3
    curator.set_tasks(task(quota=4, rubric={"colour": "It is right."}))
    assert release("--version", "v5.0.0") == "v5.0.0" and curator.run("diff", "v3.0.1", "v5.0.0")["bump"] == "major"

    for name, files in frozen.items():
        path = curator.root / "releases" / name
        assert bytes_in(path) == files and editwright("verify", path).code == 0 and fixed in load(path)["id"]
    assert len({json.loads(files["manifest.json"])["canary"] for files in frozen.values()}) == 1


def test_a_withdrawal_takes_copies_too_even_later_ones_and_after_the_file_is_gone(curator, endpoint, tmp_path):
    endpoint.script = lambda call: call.is_draft and says(draft_json(call.photo + call.images[0].width))
    photos = curator.root / "photos"
    photo(1, (400, 320)).save(photos / "copy.png")
    curator.set(collect={"near_duplicates": False})
    grow(curator, task(quota=7))
    (row,) = [row for row in rows_of(curator.release()) if path_of(curator, row["id"]) == "photo-1.jpg"]
    (tmp_path / "saved.jpg").write_bytes(row["source_images"][0]["bytes"])
    assert (
        len(curator.run("withdraw", tmp_path / "saved.jpg", "--dry-run")["samples"]) == 2
        and curator.states() == ["approved"] * 7
    )
    assert curator.run("withdraw", "photo-1.jpg", "--reason", "asked by its owner")["files"] == [
        "copy.png",
        "photo-1.jpg",
    ]
    assert len(rows_of(release := curator.release())) == 5 and b"owner" not in b"".join(bytes_in(release).values())
    assert curator.run("withdraw", "photo-1.jpg", "--undo")["files"] and curator.states() == ["approved"] * 7

    curator.run("withdraw", row["id"])
    (photos / "photo-1.jpg").unlink()
    photo(1, (800, 640)).save(photos / "later.png")
    assert curator.run("collect")["rejections"] == {"withdrawn": 2}
    (tmp_path / "in.jsonl").write_text(json.dumps({"image": "again.png", "instruction": "Paint it."}))
    photo(1, (500, 400)).save(tmp_path / "again.png")
    curator.run("import", tmp_path / "in.jsonl", "--task", "recolour")
    assert curator.states().count("set_aside") == 3


@pytest.mark.parametrize(
    ("image", "release", "reason"),
    [
        ("CC-BY-ND-4.0", "CC-BY-ND-4.0", "derivatives"),
        ("CC-BY-NC-4.0", "CC-BY-4.0", "commercial"),
        ("CC-BY-SA-4.0", "CC-BY-NC-SA-4.0", "same terms"),
        ("CC-BY-SA-4.0", "CC-BY-SA-3.0", "same terms"),
        ("MIT", "CC0-1.0", "attribution"),
        ("LicenseRef-Unsplash", "CC-BY-4.0", "cannot read"),
        ("CC-BY-SA-2.0", "CC-BY-SA-4.0", None),
        ("CC-BY-2.0", "CC-BY-NC-4.0", None),
        ("CC0-1.0", "LicenseRef-Ours", None),
    ],
)
def test_licences_that_do_not_fit_are_told_from_those_that_do(image, release, reason):
    assert reason in conflict(image, release) if reason else conflict(image, release) is None


def test_an_image_whose_licence_does_not_fit_blocks_the_release_by_name(curator):
    (curator.root / "photos/metadata.csv").write_text(
        "file_name,license\nphoto-1.jpg,CC BY-ND 4.0\nphoto-2.jpg,CC BY-SA 4.0\n"
    )
    grow(curator, task(quota=6))
    error = curator.error("release", "--preview")
    assert (
        "photo-1.jpg: CC-BY-ND-4.0 forbids derivatives" in error and "photo-2.jpg" in error and "photo-3" not in error
    )
    curator.run("withdraw", "photo-1.jpg")
    assert 'Set `license = "CC-BY-SA-4.0"`' in curator.error("release")
    curator.set(release={"license": "CC-BY-SA-4.0"})
    assert len(rows_of(curator.release())) == 5


@given(
    st.lists(
        st.tuples(st.sampled_from("ab"), st.lists(st.integers(0, 40).map(str), min_size=1, max_size=2)), max_size=30
    ),
    st.integers(0, 30),
)
def test_the_parts_share_nothing_and_stay_put(listed, first):
    samples, copies = (
        {f"s{n}": sample for n, sample in enumerate(listed)},
        [(str(n), str(n + 1)) for n in range(0, 12, 3)],
    )
    before = assign_parts(dict(list(samples.items())[:first]), {}, copies, 0.3, 0)
    after = assign_parts(
        samples, {image: part for id, part in before.items() for image in samples[id][1]}, copies, 0.3, 0
    )
    public, private = (
        {image for id, own in after.items() if own == part for image in samples[id][1]}
        for part in ("public", "private")
    )
    assert before.items() <= after.items() and not public & private
    assert not any({a, b} & public and {a, b} & private for a, b in copies)


def test_the_held_out_part_is_stratified_stable_and_apart(curator):
    write_photos(curator.root / "photos", range(7, 31))
    curator.set(release={"held_out": 0.25}, collect={"max_uses": 1, "outliers": 0})
    grow(curator, task("a", 8), task("b", 4, images=2))
    first = curator.run("release")
    hidden = rows_of(curator.root / first["held_out_path"])
    assert Counter(row["task"] for row in hidden) == {"a": 2, "b": 1} and first["samples"] == 9
    public = b"".join(bytes_in(curator.root / "releases").values())
    assert not any(row["id"].encode() in public or row["source_images"][0]["bytes"] in public for row in hidden)

    with curator.open() as project:
        project.assets.open(hidden[0]["source_images"][0]["path"]).resize((300, 240)).save(curator.root / "copy.png")
    (curator.root / "in.jsonl").write_text(json.dumps({"image": "copy.png", "instruction": "Paint it.", "task": "c"}))
    curator.set(release={"held_out": 0})
    curator.set_tasks(task("a", 10), task("b", 4, images=2), task("c", 1, protocol="pairwise"))
    curator.run("import", "in.jsonl", "--license", "CC0")
    grow(curator, task("a", 10), task("b", 4, images=2), task("c", 1, protocol="pairwise"))
    second = curator.run("release")
    later = rows_of(curator.root / second["held_out_path"])
    assert second["path"] == "releases/v1.1.0" and [row["id"] for row in later[:3]] == [row["id"] for row in hidden]
    assert later[3]["task"] == "c" and editwright("verify", curator.root / second["held_out_path"]).code == 0
    assert "nothing is due" in curator.run("status")["next"] and "(held out)" in curator.why(hidden[0]["id"])


def test_the_card_gives_agreement_and_a_citation(curator):
    curator.set(
        name="R&D {set}",
        review={"rounds": [{"name": "review", "quorum": 2}]},
        release={"authors": ["Example Lab"], "year": 2026, "repo": "lab/bench"},
    )
    curator.draft()
    curator.accept_all("first")
    curator.fill({"verdict": "accept"}, {"verdict": "accept"}, {"verdict": "reject", "reason": "dull"})
    curator.run("review", "--reviewer", "second")
    card = (curator.release() / "README.md").read_text()
    assert "alpha is 0.00, over the 3 drafts" in card and r"title = {{R\&D set}}" in card
    assert 'load_dataset("lab/bench", revision="v1.0.0", split="test")' in card


def test_a_key_that_was_pasted_into_a_text_blocks_the_release(curator):
    (curator.root / ".env").write_text("OPENAI_API_KEY=sk-not-for-release\n")
    (curator.root / "photos/metadata.csv").write_text("file_name,author\nphoto-1.jpg,sk-not-for-release\n")
    grow(curator, task(quota=6))
    assert "contains OPENAI_API_KEY" in (error := curator.error("release")) and "sk-not" not in error


CONSUMER = """
import sys
sys.modules["editwright"] = None  # Importing it now fails.
import datasets, mlcroissant, polars
release, cache = sys.argv[1:]
frame = polars.read_parquet(f"{release}/data/*.parquet")
for config, count in {"default": 3, "main": 2, "multi": 1}.items():
    for streaming in (False, True):
        rows = list(datasets.load_dataset(release, config, split="test", streaming=streaming, cache_dir=cache))
        assert len(rows) == count and rows[0]["source_images"][0].size == (320, 256)
described = mlcroissant.Dataset(f"{release}/croissant.json")
assert not described.metadata.issues.errors
records = {record["test/id"].decode(): record for record in described.records("test")}
assert records.keys() == set(frame["id"])
assert sorted(len(r["test/source_images"]) for r in records.values()) == [1, 1, 2]
assert all(r["test/source_images"][0].size == (320, 256) for r in records.values())
assert all("smears" in str(r["test/checklist"]) for r in records.values())
"""


@pytest.mark.real
def test_datasets_polars_and_mlcroissant_read_a_release_without_editwright(curator, tmp_path):
    curator.set_tasks(task(quota=2), multi=[task("merge", 1, images=2)])
    curator.draft()
    command = [sys.executable, "-I", "-c", CONSUMER, curator.release("--preview"), tmp_path / "cache"]
    assert (result := subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)).returncode == 0, (
        result.stderr
    )


def test_a_deleted_version_is_not_given_to_other_content_and_previews_never_seem_newer(curator):
    grow(curator, task(quota=3))
    first = bytes_in(curator.release())
    shutil.rmtree(curator.root / "releases")
    assert bytes_in(curator.release()) == first
    curator.run("withdraw", curator.sample_statuses()[0].sample.id)
    shutil.rmtree(curator.root / "releases")
    assert curator.release().name == "v2.0.0"
    for quota in (4, 5):
        grow(curator, task(quota=quota))
        curator.release("--preview")
    assert curator.run("release")["path"] == curator.run("status")["latest_release"] == "releases/v2.2.0"


def test_another_first_language_is_a_major_change(curator):
    curator.set(languages=["en", "zh"])
    grow(curator, task(quota=1))
    curator.release()
    curator.set(languages=["zh", "en"])
    assert curator.release().name == "v2.0.0"


def test_undoing_one_withdrawal_leaves_the_copies_of_another(curator):
    photo(1, (400, 320)).save(curator.root / "photos/copy.png")
    curator.run("collect")
    for arguments in (["photo-1.jpg"], ["copy.png"], ["copy.png", "--undo"]):
        curator.run("withdraw", *arguments)
    assert curator.run("collect")["rejections"] == {"withdrawn": 2}


def test_an_import_does_not_change_the_credits_of_a_sources_photo(curator):
    grow(curator, task(quota=6))
    (curator.root / "in.jsonl").write_text(json.dumps({"image": "photos/photo-1.jpg", "instruction": "Paint it."}))
    curator.run("import", "in.jsonl", "--task", "recolour", "--license", "MIT")
    assert [row["license"] for row in rows_of(curator.release())] == ["CC0-1.0"] * 6
