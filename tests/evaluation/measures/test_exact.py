"""`exact` forgives what every editor does, and nothing that a person would call wrong."""

import numpy as np
import polars as pl
import pytest
from PIL import Image, ImageDraw, ImageOps

import editwright
from editwright import score_exact
from support.drifting import rescaled, through_an_editor
from support.figures import KINDS, figure


def with_disc(place, colour="navy", paper="white", size=(600, 600)):
    image = Image.new("RGB", size, paper)
    ImageDraw.Draw(image).circle(place, 70, colour)
    return image


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("kind", KINDS)
def test_through_an_editor_the_target_passes_and_the_source_and_near_misses_fail(kind, seed):
    drawn = figure(kind, seed)
    right = score_exact(drawn.source, drawn.target, through_an_editor(drawn.target, seed))
    assert right.passed and right.score == 1 and right.drift > 0
    idle = score_exact(drawn.source, drawn.target, through_an_editor(drawn.source, seed))
    assert not idle.passed and idle.score < 0.2
    for name, image in drawn.near_misses.items():
        miss = score_exact(drawn.source, drawn.target, through_an_editor(image, seed))
        assert not miss.passed and miss.score < 0.99, name


def test_the_map_tells_what_is_missing_from_what_is_damaged():
    drawn = figure("shapes", 0)
    idle = score_exact(drawn.source, drawn.target, drawn.source)
    assert idle.score == 0 and idle.missing.any() and not idle.damaged.any()
    second = score_exact(drawn.source, drawn.target, drawn.near_misses["second recoloured"])
    assert second.made == 1 and second.kept < 1 and second.damaged.any() and not second.missing.any()
    red, _, blue = np.asarray(second.map())[second.damaged].mean(axis=0)
    assert red > 200 and blue < 50


def test_an_edit_that_moves_all_there_is_a_little_is_not_taken_for_drift():
    source, target = with_disc((300, 300)), with_disc((316, 300))
    assert score_exact(source, target, target).passed and score_exact(source, target, source).score == 0


def test_an_edit_within_every_tolerance_must_still_be_made():
    source, target = with_disc((300, 300), (120, 120, 120)), with_disc((300, 300), (130, 130, 130))
    assert score_exact(source, target, target).passed and not score_exact(source, target, source).passed


def test_a_pale_object_that_has_vanished_is_damage():
    source, target, output = with_disc((150, 150)), with_disc((150, 150), "red"), with_disc((150, 150), "red")
    for image in (source, target):
        ImageDraw.Draw(image).rectangle((300, 300, 500, 400), "#e3f0fa")
    assert score_exact(source, target, through_an_editor(target, 0)).passed
    assert score_exact(source, target, output).damaged.any()


def test_two_small_objects_are_enough_to_register():
    source, target = (Image.new("RGB", (1280, 720), "#e8eef5") for _ in range(2))
    for image, colour in ((source, "red"), (target, "green")):
        ImageDraw.Draw(image).circle((200, 420), 12, colour)
        ImageDraw.Draw(image).rectangle((1000, 300, 1024, 324), "blue")
    assert score_exact(source, target, rescaled(target)).passed


def test_a_change_of_tone_that_is_the_edit_is_not_forgiven_as_drift():
    source = figure("shapes", 1).source.point(lambda value: 20 + value * 3 // 4)
    target = source.point(lambda value: value + 24)
    assert score_exact(source, target, target).passed and not score_exact(source, target, source).passed


def test_a_clear_cast_and_a_stretch_are_wrong_and_bars_around_the_picture_are_not():
    source, target = with_disc((300, 300), paper="#cccccc"), with_disc((300, 300), "red", "#cccccc")
    assert not score_exact(source, target, with_disc((300, 300), "red", "#e8d890")).passed
    assert not score_exact(source, target, target.resize((900, 600))).passed
    assert score_exact(source, target, ImageOps.pad(target, (900, 600))).passed


@pytest.mark.parametrize("size", [(1, 1), (3, 900), (2000, 40), (64, 64), (3000, 2000)])
@pytest.mark.parametrize("mode", ["RGB", "RGBA", "L", "P"])
def test_any_size_and_mode_is_scored(size, mode):
    source, target = (Image.new("RGB", size, colour).convert(mode) for colour in ("white", "black"))
    assert score_exact(source, target, target).score == 1 and score_exact(source, target, source).score == 0


def test_a_path_in_place_of_an_image_is_refused():
    with pytest.raises(editwright.EditwrightError, match="`output` takes"):
        score_exact(with_disc((0, 0)), with_disc((0, 0)), "output.png")


def test_evaluate_needs_no_endpoint_and_keeps_a_map_of_each_failure(researcher):
    drawn = figure("bars", 0)
    outputs = {
        "right": rescaled(drawn.target),
        "near": drawn.near_misses["bar too low"],
        "idle": rescaled(drawn.source),
    }
    for model, image in outputs.items():
        (researcher.outputs / model).mkdir(parents=True)
        image.save(researcher.outputs / model / "a.png")
        image.save(researcher.outputs / model / "b.png")
    drawn.source.save(researcher.root / "source.png")
    drawn.target.save(researcher.root / "target.png")
    researcher.write("t.csv", "id,image,target,instruction\na,source.png,target.png,Raise it.\nb,source.png,,Raise it.")
    assert "--protocol exact" in researcher.error("evaluate", "t.csv", "outputs")
    models = researcher.run("evaluate", "t.csv", "outputs", "--protocol", "exact")["models"]
    assert [(m["model"], m["success"], m["unscored"]) for m in models] == [
        ("right", 1, 1),
        ("near", 0, 1),
        ("idle", 0, 1),
    ]
    assert models[0]["score"] == models[0]["effective"] == 100 and models[2]["score"] < 1
    table = pl.read_parquet(researcher.out / "samples.parquet").filter(sample="a")
    rows = {row["model"]: row for row in table.to_dicts()}
    assert rows["right"]["passed"] and rows["right"]["map"] is None and researcher.results().image(rows["near"]["map"])
    assert rows["idle"]["flag"] == "no-op" and rows["idle"]["drift"] == pytest.approx(0.0156, abs=0.004)
