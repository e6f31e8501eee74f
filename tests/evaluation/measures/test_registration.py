"""What is taken out before pixels are compared, and what is not."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageFilter

import editwright
from editwright.core.images import load_image
from editwright.evaluation.measures.registration import STILL, fit_frame
from editwright.training import outside_change
from support.damage import box_in, tinted
from support.drifting import rescaled, through_an_editor
from support.figures import figure

SCALES = st.floats(0.965, 1.035)
SHIFTS = st.floats(-0.01, 0.01)


@pytest.fixture(scope="module")
def photos(shared):
    return [load_image(path) for path in sorted((shared / "corpus/photos").glob("*.jpg"))[:4]]


@pytest.fixture
def measured(tmp_path):
    def measure(source, outputs, task="add", instruction="Add a hat."):
        source.save(tmp_path / "a.png")
        for model, image in outputs.items():
            (tmp_path / "outputs" / model).mkdir(parents=True, exist_ok=True)
            image.save(tmp_path / "outputs" / model / "a.png")
        (tmp_path / "t.csv").write_text(f"id,image,task,instruction\na,a.png,{task},{instruction}")
        result = editwright.evaluate(tmp_path / "t.csv", tmp_path / "outputs", protocol="exact", project=tmp_path)
        return {row["model"]: row for row in result.samples.to_dicts()}

    return measure


@settings(max_examples=20, deadline=None, derandomize=True)
@given(across=SCALES, down=SCALES, right=SHIFTS, lower=SHIFTS)
def test_a_slight_rescaling_and_shift_are_found_again(photos, across, down, right, lower):
    photo = photos[0]
    frame = fit_frame(np.asarray(photo), np.asarray(rescaled(tinted(photo), across, down, photo.size, (right, lower))))
    wanted = [[across, 0, 0.5 - across * (0.5 + right)], [0, down, 0.5 - down * (0.5 + lower)]]
    assert frame == pytest.approx(np.array(wanted), abs=0.002)


def test_a_zoom_another_picture_and_a_moved_subject_leave_the_frame_alone(photos):
    photo = photos[0]
    moved = photo.copy()
    moved.paste(photo.crop((60, 60, 450, 450)), (70, 60))
    for other in (rescaled(photo, 1.2, 1.2, photo.size), photos[1].resize(photo.size), moved, photo):
        assert fit_frame(np.asarray(photo), np.asarray(other)) is STILL


def test_a_drifted_no_op_changes_nothing_and_is_flagged_and_so_is_a_blank(photos, measured):
    photo = photos[1]
    outputs = {
        "idle": through_an_editor(photo, 1),
        "edit": rescaled(tinted(photo)),
        "black": Image.new("RGB", (64, 64)),
    }
    rows = measured(photo, outputs)
    assert {model: row["flag"] for model, row in rows.items()} == {"idle": "no-op", "edit": "", "black": "blank"}
    assert rows["idle"]["change"] < 0.03 and rows["idle"]["drift"] > 0.005
    assert rows["edit"]["change"] == pytest.approx(0.17, abs=0.03)


def test_one_changed_digit_is_an_edit(measured):
    drawn = figure("text", 0)
    rows = measured(drawn.target, {"digit": rescaled(drawn.near_misses["wrong digit"])})
    assert rows["digit"]["change"] < 0.01 and rows["digit"]["flag"] == ""


def test_a_pale_edit_a_greyer_background_and_a_fill_are_not_flagged(measured):
    source = Image.new("RGB", (600, 600), "white")
    source.paste("navy", (50, 50, 200, 200))
    outputs = {
        "pale": source.copy(),
        "grey": source.point(lambda v: min(v, 224)),
        "fill": Image.new("RGB", (9, 9), "blue"),
    }
    outputs["pale"].paste("#dcebf7", (300, 300, 380, 380))
    assert {row["flag"] for row in measured(source, outputs).values()} == {""}


def test_a_thing_that_is_named_like_a_task_does_not_hide_a_no_op(photos, measured):
    assert measured(photos[1], {"m": rescaled(photos[1])}, instruction="Remove the camera.")["m"]["flag"] == "no-op"


@pytest.mark.parametrize("task", ["style_change", "Camera motion", "change-viewpoint"])
def test_a_task_that_changes_the_view_or_the_style_is_not_registered(photos, measured, task):
    row = measured(photos[1], {"m": rescaled(photos[1])}, task)["m"]
    assert row["drift"] is None and row["change"] > 0.05 and row["flag"] == ""


def test_a_slight_edit_that_was_asked_for_is_no_no_op(photos, measured):
    sharper = photos[1].filter(ImageFilter.UnsharpMask(1, 30))
    assert measured(photos[1], {"m": sharper}, instruction="Sharpen it a little.")["m"]["flag"] == ""


def test_drift_is_a_small_fault_beside_blur_a_cast_and_a_moved_or_lost_object(photos):
    for photo in photos:
        boxes = [box_in(photo)]
        drifted = outside_change(photo, rescaled(photo), boxes)
        moved, lost = photo.copy(), photo.copy()
        moved.paste(photo.crop((0, 0, 400, 140)), (40, 0))
        lost.paste("grey", (0, 0, 400, 140))
        cast = Image.fromarray((np.asarray(photo) + np.array([28, 0, -28])).clip(0, 255).astype(np.uint8))
        assert 0 < drifted < 0.025
        for damaged in (photo.filter(ImageFilter.GaussianBlur(2.5)), cast, moved, lost):
            assert outside_change(photo, damaged, boxes) > 2 * drifted
            assert outside_change(photo, rescaled(damaged), boxes) > 2 * drifted
