"""Tables of ratings: their scales, dimensions and raters."""

import pytest

RATE = ("results", "--ratings", "people.csv")


@pytest.fixture(autouse=True)
def judged(desk):
    rows = [("m", f"s{n}", n + 2, n + 1, 100 * n) for n in range(8)]
    desk.judge("results", rows, "model,sample,score,visual quality,tokens")


def biases(found):
    return {entry["dimension"]: entry["bias"]["value"] for entry in found["calibration"]}


@pytest.mark.parametrize(("low", "high"), [(0, 100), (-1, 1), (1, 7)])
def test_figures_are_in_the_units_of_the_ratings(desk, low, high):
    span = high - low
    desk.write("people.csv", "model,sample,rating", [("m", f"s{n}", low + span * n / 10) for n in range(8)])
    found = desk.validate(*RATE, f"--scale={low}:{high}")
    assert [found["ratings"]["error"], biases(found)[None]] == pytest.approx([span / 5] * 2)
    assert found["rating_scale"] == f"{low} to {high}" and f"too lenient by {span / 5:.2f}" in desk.text
    assert "No output has two ratings" in desk.text and not desk.said


def test_a_scale_is_never_guessed_in_silence(desk):
    desk.write("people.csv", "model,sample,rating", [("m", "s0", 1), ("m", "s1", 3)])
    desk.validate(*RATE)
    assert "run from 1 to 3, and are taken to be on a scale from 1 to 5" in desk.said
    desk.validate(*RATE, "--scale", "0:100")
    assert "Check --scale" in desk.said
    assert "people.csv:3: the rating is 3, and the scale is 0 to 1" in desk.refusal(*RATE, "--scale", "0:1")
    assert "lowest score and then the highest" in desk.refusal(*RATE, "--scale", "5:1")
    assert "Add --ratings" in desk.refusal("results", "--scale", "0:1")
    desk.write("people.csv", "model,sample,rating", [("m", "s0", 7)])
    assert "--scale 0:10" in desk.refusal(*RATE)


def test_a_column_for_each_dimension_means_the_same_as_a_dimension_column(desk):
    given = [(f"s{n}", who, n + lean) for n in range(8) for who, lean in (("ann", 0), ("bo", 1))]
    wide = [("m", sample, who, value, value) for sample, who, value in given]
    desk.write("people.csv", "model,sample,rater,Overall,Visual_Quality", wide)
    by_columns = desk.validate(*RATE, "--scale", "0:10")
    long = [("m", sample, who, name, value) for sample, who, value in given for name in ("", "Visual quality")]
    desk.write("people.csv", "model,sample,annotator,dimension,rating", long)
    assert desk.validate(*RATE, "--scale", "0:10") == by_columns
    assert biases(by_columns) == {None: 1.5, "visual_quality": 0.5}
    assert by_columns["calibration"][0]["people"]["rater_bias"]["bo"]["value"] == 1


def test_ratings_that_the_judge_has_no_counterpart_of_are_named_and_left_out(desk):
    rows = [("m", "s0", name, 2, 4) for name in ("visual quality", "charm", "tokens")]
    desk.write("people.csv", "model,sample,dimension,rating,wit", rows)
    found = desk.validate(*RATE)
    assert found["ratings"] is None and list(biases(found)) == ["visual_quality"]
    assert 'ratings on "charm", "tokens"' in desk.said and "column `wit`" in desk.said
    desk.write("people.csv", "model,sample,wit", [("m", "s0", 4)])
    assert "dimensions are: visual_quality" in desk.refusal(*RATE)


def test_a_person_who_rates_an_output_twice_is_pointed_out(desk):
    desk.write("people.csv", "model,sample,rater,rating", [("m", "s0", "Ann", 1), ("m", "s0", "ann", 5)])
    assert desk.validate(*RATE)["ratings"]["outputs"] == 1
    assert "repeats 1 rating by the same person" in desk.said
