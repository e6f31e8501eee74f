import numpy as np
import pytest

from editwright.evaluation.statistics.intervals import Lead, gaps
from support.scoring import coverage


def among_models(summary):
    """All that the leaderboards say of the models, and of the gaps between them."""
    return [
        (
            [row for row in board["models"] if not row["control"]],
            [
                gap
                for gap in board["comparisons"]
                if {gap["better"], gap["worse"]}.isdisjoint({"unchanged", "unrelated"})
            ],
            board["position_bias"],
        )
        for board in summary["leaderboards"]
    ]


@pytest.mark.parametrize("protocol", ["atomic", "pairwise"])
def test_controls_change_nothing_among_the_models(consumer_of, protocol):
    consumer = consumer_of(protocol)
    consumer.add("good", 90)
    consumer.add("poor", 20)
    alone = consumer.evaluate()
    samples = consumer.results().judged
    with_controls = consumer.evaluate("--controls")
    assert among_models(with_controls) == among_models(alone)
    assert [row for row in consumer.results().judged if row.model in ("good", "poor")] == samples
    places = (consumer.out / "leaderboard.csv").read_text()
    assert ",1,good," in places and (",2,poor," in places) == among_models(alone)[0][1][0]["real"]


def test_a_gap_that_is_just_real_stays_so_beside_controls():
    draws = np.random.default_rng(0).normal(10, 1, 1000)
    leads = [Lead("a", "b", 10, draws, 6)]  # Six photos allow no p under 1/32.
    leads += [Lead(model, control, 10, draws, 6) for model in "ab" for control in ("unchanged", "unrelated")]
    assert not gaps(leads)[0].real
    assert gaps(leads, ["unchanged", "unrelated"])[0] == gaps(leads[:1])[0]
    assert gaps(leads[:1])[0].real


def test_a_controls_rating_lies_on_the_models_scale(consumer_of):
    consumer = consumer_of("pairwise")
    consumer.add("good", 90)
    consumer.add("fair", 60)
    scores = consumer.scores("--controls")
    assert scores["good"] + scores["fair"] == pytest.approx(2000)
    assert scores["unchanged"] < scores["fair"] < scores["good"]


def test_a_lead_over_making_no_edit_that_could_be_chance_is_warned_of(consumer):
    consumer.add("barely", 90, consumer.rows[:1])
    for row in consumer.rows[1:]:
        (consumer.outputs / "barely" / f"{row['id']}.png").write_bytes(row["source_images"][0]["bytes"])
    summary = consumer.evaluate("--controls")
    scores = {model["model"]: model["score"] for model in summary["models"]}
    assert scores["barely"] > scores["unchanged"]
    assert "Under atomic, the lead of barely over making no edit could be chance." in summary["warnings"]


def test_a_task_whose_outputs_are_all_missing_shows_the_lowest_score(consumer_of):
    consumer = consumer_of("atomic", "checklist")
    consumer.add("half", 90, [row for row in consumer.rows if row["task"] == "checklist"])
    (consumer.outputs / "nothing").mkdir()
    summary = consumer.evaluate()
    assert coverage(summary) == {"half": (6, 0, 6), "nothing": (0, 0, 12)}
    boards = {board["protocol"]: {row["model"]: row for row in board["models"]} for board in summary["leaderboards"]}
    assert boards["overall"]["half"]["tasks"] == {"atomic": 0, "checklist": 100}
    assert boards["atomic"]["half"]["score"] == 1
    assert boards["overall"]["nothing"]["score"] is None
    worst = consumer.run("diagnose", "--model", "half")["tasks"][0]
    assert (worst["task"], worst["score"], worst["missing"]) == ("atomic", 0, 6)
    assert "all 6 missing" in consumer.attempt("diagnose", "--model", "half").out
