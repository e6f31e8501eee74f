"""The gate, the blur, and who is taken for one person."""

import io
import shutil
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from editwright.anonymize.backends.loading import load_backend
from editwright.anonymize.backends.portable.backend import Portable
from editwright.anonymize.detection.faces import Face
from editwright.anonymize.detection.photos import Detection, Photo, detect, persons
from editwright.anonymize.swapping import portraits
from editwright.anonymize.swapping.blur import blur_face
from editwright.anonymize.swapping.donors import Donors
from editwright.anonymize.swapping.gate import Gate
from editwright.anonymize.swapping.treatment import Swapper, _is_partly_hidden
from editwright.core.images import encode, load_image
from support.faces import pixels_of, portrait


def photo_of(image, faces):
    return Photo("key", lambda: image, True, image.shape[1::-1], faces)


def at(distance):
    return np.array([distance, 0.0])


def test_a_stored_swap_keeps_its_margin_and_a_new_one_must_meet_todays():
    backend = SimpleNamespace(match=0.6, margin=0.7, detect=lambda pixels: [], embed=lambda patch: at(0.66))
    gate = Gate(backend, [at(0)])
    image = np.zeros((64, 64, 3), np.uint8)
    photo = photo_of(image, [Detection(Face.drawn((8, 8, 56, 56)), at(0))])
    (finding,), _ = gate.inspect(photo, encode(Image.fromarray(image), lossless=True))
    assert not finding.passed and gate.passes(finding.embeddings, at(0))
    assert not Gate(backend, [at(0), at(0.2)]).passes(finding.embeddings, at(0))


@pytest.mark.parametrize(("distance", "people"), [(0.45, 1), (0.56, 2)])
def test_lookalikes_are_not_one_person(distance, people):
    image = np.zeros((64, 64, 3), np.uint8)
    photos = [photo_of(image, [Detection(Face.drawn((0, 0, 9, 9)), at(value))]) for value in (0, distance)]
    assert len(persons(photos, Portable.same)) == people


@given(st.floats(10, 120), st.floats(0.7, 1), st.booleans())
def test_a_blur_leaves_no_detail_and_stays_on_the_head(size, slim, flat):
    image = np.random.default_rng(0).integers(0, 256, (200, 200, 3), np.uint8)
    box = 100 + np.array([-slim, -1, slim, 1]) * size / 2
    face = Face(tuple(box), Face.drawn(tuple(box)).points, 0.9)
    blurred = image.copy()
    blur_face(blurred, face, flat=flat)
    changed = np.argwhere((blurred != image).any(axis=2))[:, ::-1]
    assert (np.abs(changed - 100) <= 0.6 * size * np.array([slim, 1]) + 2).all()
    half = round(0.25 * size * slim)
    middle = np.s_[100 - half : 101 + half, 100 - half : 101 + half]
    assert np.abs(np.diff(blurred[middle].astype(int), axis=1)).mean() < 20  # The noise has 85.


def test_a_box_that_a_person_drew_is_blurred_into_its_corners():
    image = np.random.default_rng(0).integers(0, 256, (200, 200, 3), np.uint8)
    blur_face(image, Face.drawn((60, 50, 140, 150)))
    assert image[51:150, 61:140].std() < 6 < image[:30].std()


@pytest.mark.real
def test_tiny_bystanders_that_all_match_one_another_do_not_hold_a_photo_back(shared):
    backend = load_backend("portable")
    image = np.array(load_image(shared / "corpus/faces/groups/2007_007763.jpg").resize((150, 112), Image.LANCZOS))
    faces = detect(backend, image)
    gate = Gate(backend, [face.embedding for face in faces])
    stored = []
    (outcome,) = Swapper(backend, None, "blur").treat(
        [photo_of(image, faces)], gate, 0, lambda data: stored.append(data) or "stored"
    )
    assert outcome.output and len(outcome.faces) >= 6 and not outcome.swapped
    area = sum((right - left) * (bottom - top) for left, top, right, bottom in (face.box for face in outcome.faces))
    assert 0.7 * area < (pixels_of(stored[-1]) != image).any(axis=2).sum() < 1.5 * area


@pytest.mark.real
def test_the_gate_finds_a_neighbour_that_was_not_known(shared):
    backend = load_backend("portable")
    picture = Image.new("RGB", (900, 600), "grey")
    picture.paste(load_image(portrait(shared, 1)).resize((300, 300)), (500, 150))
    known = detect(backend, np.array(picture))
    picture.paste(load_image(portrait(shared, 2)).resize((60, 60)), (450, 200))
    picture.save(data := io.BytesIO(), "PNG")
    (finding,), (new,) = Gate(backend, [known[0].embedding]).inspect(
        photo_of(np.array(picture), known), data.getvalue()
    )
    assert finding.detected and finding.matches and not finding.blank
    assert np.abs(new.centre - (480, 230)).max() < 12


@pytest.mark.real
def test_donors_are_read_once_and_again_if_their_cache_is_broken(shared, tmp_path, monkeypatch):
    backend = load_backend("portable")
    monkeypatch.setenv("EDITWRIGHT_CACHE", str(tmp_path / "cache"))
    (folder := tmp_path / "donors").mkdir()
    for number in ("01", "05", "26"):
        shutil.copy(shared / f"corpus/donors/donor_{number}.png", folder)
    read, analysed = [], portraits._analysed
    monkeypatch.setattr(portraits, "_analysed", lambda *arguments: read.append(1) or analysed(*arguments))

    def looks():
        return [donor.look for donor in Donors(backend, folder).near(0, np.zeros(128), 0, np.random.default_rng(0))]

    first = looks()
    assert np.array_equal(looks(), first) and len(read) == 3
    next((tmp_path / "cache/donors").iterdir()).write_bytes(b"PK broken")
    assert np.array_equal(looks(), first) and len(read) == 4


def treated(image, gate=None, donors=None, seed=0):
    backend = load_backend("portable")
    faces = detect(backend, image)
    gate = gate or Gate(backend, [face.embedding for face in faces])
    return Swapper(backend, donors, "blur").treat([photo_of(image, faces)], gate, seed, lambda data: "stored")[0]


@pytest.mark.real
def test_a_face_that_the_frame_cuts_through_an_eye_is_blurred(shared):
    (face,) = treated(np.array(load_image(portrait(shared, 2)))[:, 44:].copy()).faces
    assert "the frame hides" in face.reason


def test_of_two_overlapping_faces_the_less_clear_one_is_hidden():
    boxes = {0.9: (80, 50, 160, 150), 0.6: (50, 50, 130, 150), 0.5: (165, 50, 245, 150)}
    faces = [Detection(replace(Face.drawn(box), score=score), at(0)) for score, box in boxes.items()]
    photo = photo_of(np.zeros((200, 300, 3), np.uint8), faces)
    assert [_is_partly_hidden(photo, number) for number in range(3)] == [False, True, False]


@pytest.mark.real
def test_a_face_that_a_checker_has_seen_does_not_come_back(shared):
    image, donors = np.array(load_image(portrait(shared, 3))), shared / "corpus/donors"
    (first,) = treated(image, donors=donors).swapped
    gate = Gate(load_backend("portable"), [np.array(first.original)]).after([np.array(first.embeddings[0])])
    (second,) = treated(image, gate, donors).swapped
    assert np.linalg.norm(np.subtract(first.embeddings[0], second.embeddings[0])) > 0.3
