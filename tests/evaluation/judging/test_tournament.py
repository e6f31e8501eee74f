import numpy as np
import pytest

from editwright.evaluation.statistics.matchmaking import allot
from support.endpoint import fails
from support.photos import number_of
from support.scoring import answering, coverage, fair_judge, quality_of, source_of
from support.tournament import spearman_on_a_quarter


@pytest.fixture
def rivals(consumer_of):
    consumer = consumer_of("pairwise")
    for model, quality in (("good", 90), ("fair", 60), ("poor", 30)):
        consumer.add(model, quality)
    return consumer


def test_adding_a_model_judges_only_the_new_pairs(rivals):
    first = rivals.evaluate()
    assert [m["model"] for m in first["models"]] == ["good", "fair", "poor"] and first["model_calls"] == 3 * 6 * 3 * 2
    assert all(0 < m["score"] < 3000 for m in first["models"])
    (rivals.outputs / "good").rename(rivals.outputs / "a-new-name")
    rivals.add("best", 100)
    rivals.add("absent", 0, [])
    assert rivals.evaluate()["model_calls"] == 3 * 6 * 3 * 2
    again = rivals.run("rank", rivals.out / "votes.parquet", "--ties", "davidson", "--position-bias")
    assert {m["model"]: m["elo"] for m in again["models"]} | {"absent": None} == pytest.approx(rivals.scores())


def test_a_judge_that_always_picks_a_favours_nobody(rivals, endpoint):
    endpoint.script = lambda call: answering(call, "A")
    summary = rivals.evaluate()
    assert [m["score"] for m in summary["models"]] == pytest.approx([1000] * 3)
    assert summary["leaderboards"][0]["position_bias"] > 3
    assert "In 100% of comparisons the judge chose one slot" in " ".join(summary["warnings"])


def test_a_comparison_counts_only_in_both_orders(rivals, endpoint):
    endpoint.script = lambda call: fails(400) if quality_of(call.images[-2]) == 30 else fair_judge(call)
    summary = rivals.evaluate()
    assert coverage(summary) == {"good": (6, 0, 0), "fair": (6, 0, 0), "poor": (0, 6, 0)}
    assert summary["models"][2]["score"] is None and "72 of 108 votes do not count" in " ".join(summary["warnings"])


def test_a_missing_output_loses_without_a_call(rivals):
    rivals.add("patchy", 100, rivals.rows[:1])
    summary = rivals.evaluate()
    assert summary["model_calls"] == (3 * 6 + 3) * 6 and summary["models"][-1]["model"] == "patchy"
    assert summary["leaderboards"][0]["position_bias"] == pytest.approx(0, abs=1e-6)


def test_forfeits_count_only_as_far_as_the_judged_matches_do(rivals, endpoint):
    rivals.add("patchy", 100, rivals.rows[:4])
    photos = {number_of(source_of(row)) for row in rivals.rows[:2]}
    endpoint.script = lambda call: fails(400) if call.photo in photos else fair_judge(call)
    rivals.evaluate()
    votes = [vote for vote in rivals.results().votes if vote.winner and "patchy" in (vote.model_a, vote.model_b)]
    assert sum(vote.forfeit for vote in votes) / len(votes) == pytest.approx(2 / 6)


def test_a_budget_limits_calls_and_the_next_run_adds_to_them(rivals):
    first = rivals.evaluate("--budget", 50)
    assert first["model_calls"] == 48 and [m["model"] for m in first["models"]] == ["good", "fair", "poor"]
    assert first["over_budget"] and "rest on 8 of 18 possible comparisons" in " ".join(first["warnings"])
    assert rivals.evaluate("--budget", 0)["models"] == first["models"]
    assert rivals.evaluate("--budget", 1000)["model_calls"] == 108 - 48
    assert rivals.evaluate("--budget", 0)["models"] == rivals.evaluate()["models"]


def test_one_dimension_can_be_judged_alone(rivals):
    summary = rivals.evaluate("--dimension", "visual consistency")
    assert summary["model_calls"] == 36 and summary["overrides"] == ["compared on visual consistency alone"]
    options = "--judge-url", rivals.endpoint.url, "--dimension", "beauty"
    assert "Choose from: instruction following" in rivals.error("evaluate", rivals.release, rivals.outputs, *options)


def test_a_lone_model_gets_no_rating(consumer_of):
    (consumer := consumer_of("pairwise")).add("alone", 90)
    summary = consumer.evaluate()
    assert summary["models"][0]["score"] is None and "need two models" in " ".join(summary["warnings"])


def test_a_quarter_of_the_calls_gives_nearly_the_full_ranking_of_16_models():
    share, spearman = spearman_on_a_quarter(np.random.default_rng(0), samples=120)
    assert share <= 0.25 and spearman >= 0.98


def test_rounding_does_not_choose_among_pairs_that_are_equally_telling():
    pairs = np.transpose(np.triu_indices(16, 1))
    exact, nudged = (allot(pairs, np.zeros((120, 2)), np.full(120, 9), 1 + nudge, 50) for nudge in (0, 1e-13))
    assert exact.tolist() == nudged.tolist() and exact[0] == 1 and exact.sum() == 50
