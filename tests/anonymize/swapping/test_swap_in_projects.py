"""Stage 5 with the real portable back end, through to releases."""

import re

import cv2
import numpy as np
import pytest
from PIL import ImageOps

from editwright.anonymize.backends.loading import load_backend
from editwright.anonymize.backends.portable.backend import Portable
from editwright.anonymize.detection.search import find_faces
from editwright.anonymize.swapping import treatment
from editwright.core.formats.tables import write_csv
from editwright.core.images import load_image
from editwright.release.contents.figure import figure
from editwright.release.contents.manifest import read_manifest
from support.curator import bytes_in, rows_of, task
from support.endpoint import says
from support.faces import answer, checks, embedding_of, give_target, pixels_of, portrait, with_photos
from support.photos import photo

pytestmark = pytest.mark.real


@pytest.fixture(autouse=True)
def short_search(monkeypatch):
    monkeypatch.setattr(Portable, "candidates", 10)


def outputs(curator):
    return [status.clearance and status.clearance.outputs for status in curator.sample_statuses()]


def test_no_original_face_reaches_a_release_by_any_route(curator, endpoint, shared):
    originals = [load_image(portrait(shared, 3, 0)), load_image(portrait(shared, 3, 4))]
    with_photos(curator, endpoint, [portrait(shared, 3, 0), portrait(shared, 3, 4)], quota=1, images=2)
    (curator.root / "photos/metadata.csv").write_text("file_name,url\n0.png,https://example.org/original.png\n")
    curator.set(anonymize={"donors": str(shared / "corpus/donors")})
    curator.run("collect")
    originals.append(ImageOps.mirror(originals[0]))
    give_target(curator, originals[-1])
    curator.run("draft")
    curator.accept_all()
    assert curator.run("anonymize")["swapped"] == 3
    assert "1 faces not checked" in curator.error("release")
    answer(curator, verdict="accept")
    release = curator.release()

    (row,) = rows_of(release)
    released = [pixels_of(image["bytes"]) for image in (*row["source_images"], row["target_image"])]
    old, new = ([embedding_of(np.asarray(image)) for image in images] for images in (originals, released))
    assert min(np.linalg.norm(a - b) for a in old for b in new) > 0.6  # Not the person,
    assert max(np.linalg.norm(a - b) for a in new for b in new) < 0.6  # but one person throughout.
    # No block from the middle of an original face is anywhere in a released image.
    for original in map(np.asarray, originals):
        for y, x in np.ndindex(4, 4):
            block = original[36 + 20 * y :][:20, 36 + 20 * x :][:, :20]
            assert all(cv2.matchTemplate(image, block, cv2.TM_SQDIFF).min() > 4 * block.size for image in released)
    # Those three are the only pictures: all else is text, with no image, link to one or embedding in it.
    texts = [data.decode() for name, data in bytes_in(release).items() if not name.endswith((".parquet", ".png"))]
    assert (release / "tasks.png").read_bytes() == figure(read_manifest(release))  # It is drawn from counts alone.
    texts.append(repr({key: value for key, value in row.items() if key not in ("source_images", "target_image")}))
    hashes = [picture.asset[:64] for picture in curator.sample_statuses()[0].sample.pictures]
    assert len(texts) == 6 and len(list(release.glob("data/*"))) == 1
    for text in texts:
        assert not re.search("|".join([r"base64|!\[(?!Samples in)|<img|original\.png|\d\.\d{6}", *hashes]), text)
    assert row["faces"] == {"swapped": 3, "blurred": 0, "checked": True}
    assert "Hair, body, clothes" in (release / "README.md").read_text()
    assert "Do not publish" in (curator.root / "reports/faces.html").read_text()


def test_an_approval_covers_these_bytes_and_this_instruction(curator, endpoint, shared, monkeypatch):
    with_photos(curator, endpoint, [portrait(shared, 5)]).set(review={"solo": True})
    curator.draft()
    assert rows_of(curator.release("--preview"))[0]["faces"]["checked"] is False
    first = outputs(curator)
    answer(curator, verdict="retry")
    assert curator.run("anonymize")["unchecked"] == 1 and outputs(curator) != first
    answer(curator, verdict="missed")
    assert "needs a box" in curator.error("anonymize") and checks(curator)[0]["verdict"] == "missed"
    answer(curator, verdict="Identity B")
    assert curator.run("anonymize")["unchecked"] == 0

    monkeypatch.setattr(treatment.Swapper, "treat", None)  # Nothing below swaps again.
    curator.run("review")
    curator.fill({"verdict": "fix", "instruction_en": "Shave the beard."})
    curator.run("review")
    assert curator.run("anonymize")["unchecked"] == 1
    answer(curator, verdict="reject", reason="the beard has gone")
    assert curator.run("anonymize")["held_back"] == 1 and "the beard has gone" in curator.why("0.png")


def test_a_face_that_only_the_vlm_sees_waits_for_a_person_whose_box_sends_it_round_again(curator, endpoint, shared):
    with_photos(curator, endpoint, [shared / "corpus/cc0/typewriter.webp"]).set(collect={"max_side": 400})
    endpoint.script = lambda call: says("Yes") if call.kind == "short" else None
    curator.draft()
    curator.run("anonymize")
    assert "faces not checked" in curator.error("release", "--preview")
    assert "the detector finds none" in curator.why("0.png")
    answer(curator, verdict="missed", boxes="1: 40 40 20 20")
    assert curator.run("anonymize")["blurred"] == 1
    assert "faces not checked" in curator.error("release", "--preview")
    answer(curator, verdict="accept")
    (row,) = rows_of(curator.release("--preview"))
    with curator.open() as project:
        before = np.asarray(project.assets.open(project.ledger.samples()[0].sources[0].asset), int)
    changed = np.argwhere((pixels_of(row["source_images"][0]["bytes"]) != before).any(axis=2)) / before.shape[:2]
    assert changed.mean(axis=0) == pytest.approx([0.5, 0.5], abs=0.03) and changed.min() > 0.25


def test_what_a_person_calls_no_face_is_left_and_must_be_approved_even_for_a_preview(curator, endpoint, shared):
    with_photos(curator, endpoint, [shared / "corpus/donors/donor_00.png"]).draft()
    curator.run("anonymize")
    answer(curator, verdict="not a face", boxes="1: 10 10 80 80")
    assert curator.run("anonymize")["swapped"] == 0
    assert "faces not checked" in curator.error("release", "--preview")
    answer(curator, verdict="accept")
    assert rows_of(curator.release("--preview"))[0]["faces"] == {"swapped": 0, "blurred": 0, "checked": True}


def test_an_error_cites_the_line_of_the_sheet_as_it_is_left(curator, endpoint, shared):
    with_photos(curator, endpoint, [shared / f"corpus/donors/donor_0{number}.png" for number in (0, 1)]).draft()
    curator.run("anonymize")
    first, second = checks(curator)
    write_csv(curator.root / "faces.csv", list(first), [first | {"verdict": "accept"}, second | {"verdict": "maybe"}])
    assert f"faces.csv:2: {second['id']}: the verdict must be" in curator.error("anonymize")
    assert [row["id"] for row in checks(curator)] == [second["id"]]


def test_a_later_photo_that_a_swap_matches_sends_the_swap_round_again(curator, endpoint, shared):
    with_photos(curator, endpoint, [portrait(shared, 5)]).draft()
    (first,) = rows_of(curator.release("--preview"))
    before, swapped = np.asarray(load_image(portrait(shared, 5))), pixels_of(first["source_images"][0]["bytes"])
    between = (0.55 * before + 0.45 * swapped).astype(np.uint8)
    assert all(np.linalg.norm(embedding_of(between) - embedding_of(end)) < 0.6 for end in (before, swapped))
    cv2.imwrite(str(curator.root / "photos/between.png"), between[..., ::-1])
    curator.set_tasks(task(quota=2))
    curator.set(collect={"near_duplicates": False})
    curator.run("collect")
    (second,) = rows_of(curator.release("--preview"))
    assert second["id"] == first["id"] and second["source_images"] != first["source_images"]


def test_the_same_inputs_give_the_same_faces(curator, endpoint, shared):
    with_photos(curator, endpoint, [portrait(shared, 4)]).draft()
    curator.run("anonymize")
    first = outputs(curator)
    with curator.open(write=True) as project:
        project.assets.path(first[0][0]).unlink()
    assert curator.run("anonymize")["model_calls"] == 0 and outputs(curator) == first
    assert rows_of(curator.release("--preview"))


def test_an_endpoint_can_be_sent_no_faces_and_the_first_run_says_what_leaves(curator, endpoint, shared):
    with_photos(curator, endpoint, [portrait(shared, 2)]).set(vlm={"hide_faces": True})
    curator.run("collect")
    assert f"to {endpoint.url}. Faces that the detector finds are blurred" in curator.attempt("draft").err
    call, *_ = endpoint.calls
    assert all(face.score < 0.7 for face in find_faces(load_backend("portable"), np.asarray(call.images[0])))
    assert cv2.Laplacian(np.asarray(call.images[0].convert("L"))[30:120, 30:120], cv2.CV_32F).std() < 3
    before = len(endpoint.calls)
    curator.set_tasks(task(quota=1, guidance="Other words."))
    assert "Sending" not in curator.attempt("draft").err and len(endpoint.calls) > before
    curator.set(anonymize={"policy": "exclude"})  # The model cannot see a hidden face, so the detector's word counts.
    assert "the detector finds a face" in curator.error("draft")


def test_a_rejection_outlasts_other_settings_and_casts_doubt_on_its_image_everywhere(curator, endpoint):
    photo(1).save(curator.root / "photo.png")
    with_photos(curator, endpoint, [curator.root / "photo.png"])
    curator.set_tasks(task("a", 1), task("b", 1))
    endpoint.script = lambda call: says("Yes") if call.kind == "short" else None
    curator.draft()
    curator.run("anonymize")
    first, _ = checks(curator)
    write_csv(curator.root / "faces.csv", list(first), [first | {"verdict": "reject", "reason": "a real face"}])
    curator.run("anonymize")
    endpoint.script = lambda call: None
    curator.set(vlm={"model": "sees-no-face"})
    assert curator.run("anonymize")["held_back"] == 1
    assert "1 faces not checked" in curator.error("release", "--preview")
    curator.set(anonymize={"policy": "exclude"})
    assert curator.run("anonymize")["held_back"] == 2


def test_a_derived_source_is_made_anew_from_the_swapped_photo(curator, endpoint, shared):
    with_photos(curator, endpoint, [portrait(shared, 3)], derive="grey").draft()
    assert curator.run("anonymize")["swapped"] == 1
    (row,) = rows_of(curator.release("--preview"))
    source, target = (pixels_of(image["bytes"]) for image in (*row["source_images"], row["target_image"]))
    original = np.asarray(load_image(portrait(shared, 3)))
    assert np.abs(source[..., 0] - cv2.cvtColor(target, cv2.COLOR_RGB2GRAY).astype(int)).max() <= 12
    assert min(np.linalg.norm(embedding_of(original) - embedding_of(image)) for image in (source, target)) > 0.55
