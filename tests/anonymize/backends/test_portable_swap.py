"""What the portable swap changes, and what it must leave."""

import dlib
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from editwright.anonymize.backends.interface import Identity
from editwright.anonymize.backends.loading import load_backend
from editwright.anonymize.backends.portable.atlas import SIDE, filled, symmetric_moves
from editwright.anonymize.backends.portable.mesh import LIPS, MOUTH
from editwright.anonymize.detection.faces import Face, Patch, blur
from editwright.anonymize.detection.photos import small_patch
from editwright.anonymize.detection.search import look_again
from editwright.anonymize.swapping.donors import Donors
from editwright.core.images import load_image
from editwright.core.models.face_weights import folder_of
from support.faces import portrait


@pytest.fixture(scope="module")
def backend():
    return load_backend("portable")


@pytest.fixture(scope="module")
def donors(backend, shared):
    return Donors(backend, shared / "corpus/donors")


def patch_of(backend, path):
    image = np.array(load_image(path))
    height, width = image.shape[:2]
    face = look_again(backend, image, Face.drawn((0.2 * width, 0.2 * height, 0.8 * width, 0.9 * height)))
    return small_patch(image, face)


@pytest.fixture
def patch(backend, shared):
    return patch_of(backend, shared / "corpus/donors/donor_06.png")


def swapped(backend, donors, patch):
    canvas = backend.canvas(patch)
    chosen = donors.near(canvas.traits, backend.embed(patch), 0, np.random.default_rng(0))[-4:]
    return canvas.wear(Identity(chosen, np.full(4, 0.25)))


def test_the_recogniser_gives_what_dlib_does(backend, shared):
    theirs = dlib.face_recognition_model_v1(str(folder_of("portable") / "dlib_face_recognition_resnet_model_v1.dat"))
    patch = patch_of(backend, portrait(shared, 1))
    assert np.allclose(backend.embed(patch), theirs.compute_face_descriptor(backend.recogniser.chip(patch)), atol=1e-5)


@settings(max_examples=15)
@given(st.integers(0, 1000), st.floats(0.8, 1.6))
def test_no_blend_moves_a_face_far_or_bends_its_smile(backend, seed, strength):
    wild = symmetric_moves(blur(np.random.default_rng(seed).normal(0, 9, (SIDE, SIDE, 2)).astype(np.float32), 5))
    moves = backend._limits.held(wild, strength)
    assert np.abs(wild).max() > 0.8 and np.abs(moves).max() < 0.2 * strength
    x, y = backend._atlas.points[MOUTH[0:16:5]].round().astype(int).T
    left, top, right, bottom = moves[y, x, 1]
    assert abs((left + right) / 2 - (top + bottom) / 2) < 0.025 * strength


def test_a_swap_changes_the_person_and_keeps_the_skin_tone_and_all_that_is_far_from_the_face(backend, donors, patch):
    pixels, reach = swapped(backend, donors, patch)
    assert np.linalg.norm(backend.embed(Patch(pixels, patch.face, patch.matrix)) - backend.embed(patch)) > 0.5
    face = np.s_[85:185, 92:164]
    assert np.abs((pixels - patch.pixels)[face].mean(axis=(0, 1))).max() < 8
    # The gate searches no further.
    assert np.abs(np.argwhere(reach > 0) - patch.face.centre[::-1]).max() < 0.85 * patch.face.size


def test_a_photo_in_black_and_white_gains_no_colour(backend, donors, patch):
    patch.pixels[:] = patch.pixels.mean(axis=2, keepdims=True)
    assert np.ptp(swapped(backend, donors, patch)[0], axis=2).max() < 1


def test_lipstick_and_a_fringe_stay_whole(backend, donors, patch):
    points = backend.mesh.fit(patch).points
    patch.pixels[filled([points[LIPS]], 256) > 0.5] = 190, 20, 50
    fringe = int(points[9, 1]) - 4
    patch.pixels[:fringe] = 40, 25, 20
    pixels, _ = swapped(backend, donors, patch)
    before, after = (
        (np.abs(image - np.array([190, 20, 50])).max(axis=2) < 30).sum() for image in (patch.pixels, pixels)
    )
    assert 0.7 < after / before < 1.4
    assert np.abs(pixels[: fringe - 8] - (40, 25, 20)).max() < 10


@settings(max_examples=10)
@given(st.integers(0, 1000))
def test_no_identity_folds_the_picture_over_and_so_doubles_an_eye(backend, shared, seed):
    canvas = backend.canvas(patch_of(backend, shared / "corpus/donors/donor_06.png"))
    random = np.random.default_rng(seed)
    wild = symmetric_moves(blur(random.normal(0, 9, (SIDE, SIDE, 2)).astype(np.float32), 3))
    offsets = canvas._offsets(
        backend._limits.with_features(backend._limits.held(wild, 1.5), random.choice([-1, 1], 12))
    )
    (down_x, down_y), (across_x, across_y) = np.moveaxis(np.gradient(offsets, axis=(0, 1)), 3, 1)
    assert ((1 + across_x) * (1 + down_y) - across_y * down_x <= 0).mean() < 1e-3
