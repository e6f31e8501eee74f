"""Another judge's scores get a leaderboard, a report and validation."""

import json
from pathlib import Path

import pytest

from editwright import evaluate
from editwright.evaluation.results import read_results
from support.curator import editwright
from support.photos import photo


@pytest.fixture(autouse=True)
def samples(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for number in range(4):
        photo(number + 1).save(f"s{number}.png")
    Path("samples.csv").write_text("id,image,instruction\n" + "".join(f"s{n},s{n}.png,Edit.\n" for n in range(4)))


def test_scores_need_no_outputs_and_absent_ones_are_not_invented():
    Path("theirs.csv").write_text(
        ";Model;ID;Score;Quality;Why\n0;good;s0;9;8;fine\n1;Good;s1.png;7,5;6;\n2;good;s2;;;failed\n"
        "3;poor;s0;1;2;\n4;poor;s1;2;;\n5;poor;s2;3;4;\n6;poor;elsewhere;3;4;\n"
    )
    ran = editwright("evaluate", "samples.csv", "--scores", "theirs.csv", "--scale", "0:10")
    assert ran.code == 0 and "brought in from theirs.csv" in ran.out and "elsewhere" in ran.err
    (board,) = json.loads(Path("results/results.json").read_text())["leaderboards"]
    assert board["scale"] == "0 to 10"
    rows = [(row["model"], row["score"], row["scored"], row["unscored"], row["dimensions"]) for row in board["models"]]
    assert rows == [("good", 8.25, 2, 2, {"quality": 7}), ("poor", 2, 3, 1, {"quality": 3})]
    assert board["comparisons"][0]["difference"] == pytest.approx(6.75)  # on the samples that both have
    assert read_results(Path("results")).by_model["good"]["s0"].percent == 90

    Path("ratings.csv").write_text("model,sample,rating\ngood,s0,4.6\ngood,s1,4\npoor,s0,1.4\n")
    validated = editwright("validate", "results", "--ratings", "ratings.csv", "--json")
    assert json.loads(validated.out)["ratings"]["error"] == pytest.approx(0)


def test_outputs_are_shown_and_a_score_that_was_taken_away_stays_away():
    Path("outputs/Mine").mkdir(parents=True)
    for number in range(2):
        photo(number + 7).save(f"outputs/Mine/s{number}.png")
    Path("theirs.csv").write_text("model,sample,score\nmine,s0,-1\nmine,s1,1\n")
    assert evaluate("samples.csv", "outputs", scores="theirs.csv", scale=(-1, 1)).summary.models[0].score == 0
    Path("theirs.csv").write_text("model,sample,score\nmine,s0,-1\n")
    result = evaluate("samples.csv", "outputs", scores="theirs.csv", scale=(-1, 1))
    (model,) = result.summary.models
    assert (model.model, model.score, model.scored, model.unscored, model.missing) == ("Mine", -1, 1, 1, 2)
    assert Path(result.samples["output_image"][0]).exists()
    assert editwright("diagnose", "results").code == 0


@pytest.mark.parametrize(
    ("rows", "options", "words"),
    [
        ("m,s0,11", ["--scale", "0:10"], "theirs.csv:2: the score is 11"),
        ("m,s0,1\nm,s0,2", ["--scale", "0:10"], "second row"),
        ("m,s0,good", ["--scale", "0:10"], "Write one number"),
        ("m,other,1", ["--scale", "0:10"], 'Found: "other"'),
        ("m,s0,1", [], "--scale 0:10"),
        ("m,s0,1", ["--scale", "5:1"], "lowest score and then the highest"),
        ("m,s0,1", ["--scale", "1-5", "--controls"], "Leave out --controls"),
    ],
)
def test_a_fault_is_named(rows, options, words):
    Path("theirs.csv").write_text(f"model,sample,score\n{rows}\n")
    ran = editwright("evaluate", "samples.csv", "--scores", "theirs.csv", *options)
    assert ran.code and words in " ".join(ran.err.split())
