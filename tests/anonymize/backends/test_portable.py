"""The real portable back end on real faces."""

import json
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from editwright.anonymize.backends.loading import load_backend
from editwright.anonymize.backends.portable.atlas import from_log
from editwright.anonymize.backends.portable.backend import Portable
from editwright.anonymize.detection.faces import Face, Patch
from editwright.anonymize.detection.search import find_faces
from editwright.anonymize.swapping import identity_search
from editwright.core.boxes import overlap
from editwright.core.images import load_image
from support.curator import bytes_in, editwright
from support.faces import embedding_of, labelled_boxes, portrait


def faces(*arguments):
    result = editwright("faces", *arguments, "--backend", "portable", "--json")
    assert result.code == 0, result.err
    return {image["path"]: image for image in json.loads(result.out)["images"]}


@given(st.floats(-3, 3), st.floats(10, 150), st.floats(0, 200), st.floats(0, 120))
def test_a_patch_goes_back_where_it_came_from(roll, size, x, y):
    image = np.dstack([*np.mgrid[:120, :200], np.zeros((120, 200))]).astype(np.uint8)
    turn = np.array([[np.cos(roll), -np.sin(roll), x], [np.sin(roll), np.cos(roll), y]])
    patch = Patch.around(image, Face.drawn((-size / 2, -size / 2, size / 2, size / 2)).moved(turn), 64, 128)
    pasted = image.copy()
    patch.paste(pasted, patch.pixels, np.pad(np.ones((len(patch.pixels) - 16,) * 2), 8))
    assert abs(patch.face.roll) < 1e-6 and np.abs(pasted.astype(int) - image).max() <= 2


@pytest.mark.real
@pytest.mark.parametrize("turns", range(4))
def test_faces_are_found_any_way_up_and_in_a_huge_image(shared, turns):
    groups = shared / "corpus/faces/groups"
    photo, boxes = np.asarray(load_image(groups / "2008_002470.jpg")), labelled_boxes(groups)["2008_002470.jpg"]
    canvas = np.pad(photo, [(900, 1800), (1000, 1500), (0, 0)]) if turns == 0 else photo
    labels = np.zeros(canvas.shape[:2], int)
    for number, (x0, y0, x1, y1) in enumerate(np.add(boxes, (1000, 900) * 2) if turns == 0 else boxes, 1):
        labels[y0:y1, x0:x1] = number
    found = find_faces(load_backend("portable"), np.ascontiguousarray(np.rot90(canvas, turns)))
    assert sorted(np.rot90(labels, turns)[int(f.centre[1]), int(f.centre[0])] for f in found) == [1, 2, 3, 4, 5, 6]


@pytest.mark.real
def test_a_folder_gets_one_new_identity_for_each_person_and_nothing_else_changes(shared, tmp_path):
    source, target = tmp_path / "in", tmp_path / "out"
    (source / "sub").mkdir(parents=True)
    exif = Image.Exif()
    exif[0x0112], exif[0x013B] = 6, "a private name"
    load_image(portrait(shared, 3, 0)).rotate(90).save(source / "sub/é #1.jpg", exif=exif, quality=95)
    load_image(portrait(shared, 3, 4)).save(source / "second.webp", quality=95)
    wide = load_image(shared / "corpus/cc0/typewriter.webp").resize((600, 400))
    wide.paste(load_image(portrait(shared, 5)).rotate(180), (20, 20))
    wide.paste(load_image(portrait(shared, 2)).resize((17, 17), Image.Resampling.LANCZOS), (220, 30))
    wide.save(source / "wide.png")
    (source / "empty.jpg").touch()

    images = faces(source, target, "--donors", shared / "corpus/donors", "--audit", tmp_path / "audit.html")
    assert (images["empty.jpg"]["output"], images["second.webp"]["output"]) == (None, "second.webp.jpg")
    assert [face["action"] for face in images["wide.png"]["faces"]] == ["swapped", "blurred"]
    assert overlap(images["wide.png"]["faces"][0]["box"], (20, 20, 170, 170)) > 0.5
    assert np.array_equal(np.asarray(load_image(target / "wide.png"))[:, 260:], np.asarray(wide)[:, 260:])
    old, new = (
        [embedding_of(np.asarray(load_image(folder / images[name][key]))) for name in ("sub/é #1.jpg", "second.webp")]
        for folder, key in ((source, "path"), (target, "output"))
    )
    assert np.linalg.norm(new[0] - new[1]) < 0.6 < min(np.linalg.norm(a - b) for a in old for b in new)
    assert len(written := bytes_in(target)) == 3 and not any(b"private" in data for data in written.values())
    assert "too small to swap" in (tmp_path / "audit.html").read_text()


@pytest.mark.real
def test_a_face_that_keeps_matching_is_blurred_or_held_back_as_asked(shared, tmp_path, monkeypatch):
    (source := tmp_path / "in").mkdir()
    shutil.copy(portrait(shared, 2), source / "a.jpg")
    tried = []

    def no_change(canvas, identity):
        tried.append(identity)
        return from_log(canvas._colour), np.ones(canvas._colour.shape[:2])

    monkeypatch.setattr("editwright.anonymize.backends.portable.canvas.MeshCanvas.wear", no_change)
    monkeypatch.setattr(Portable, "candidates", 2)
    (face,) = faces(source, tmp_path / "blur")["a.jpg"]["faces"]
    assert (face["action"], face["reason"]) == ("blurred", "every identity that was tried still matched")
    assert face["distance"] >= 0.6 and len({id(identity.donors[0]) for identity in tried}) >= 3
    assert all(len(set(map(id, i.donors))) >= identity_search.BLENDED == 3 and max(i.weights) < 0.41 for i in tried)
    assert faces(source, tmp_path / "hold", "--hold")["a.jpg"]["output"] is None and not bytes_in(tmp_path / "hold")
    (tmp_path / "blur/a.jpg").write_text("mine")
    assert "--overwrite" in editwright("faces", source, tmp_path / "blur").err


@pytest.mark.real
def test_one_persons_photos_cannot_serve_as_donors_and_places_must_be_apart(shared, tmp_path):
    source = portrait(shared, 1).parent
    for arguments, message in (
        ([tmp_path / "out", "--donors", portrait(shared, 2).parent], "always a blend of 3"),
        ([tmp_path / "out", "--donors", tmp_path / "none"], "does not exist"),
        ([source / "out"], "overlap"),
        ([tmp_path / "out", "--audit", tmp_path / "out/audit.html"], "shows the original faces"),
    ):
        assert message in editwright("faces", source, *arguments).err
    assert not (tmp_path / "out").exists()
