import csv
import json

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import special, stats

from editwright.evaluation.statistics.ranking import ELO_PER_LOGIT, rank
from support.curator import editwright
from support.plans import simulated_votes


def ranked(path, *options):
    result = editwright("rank", path, *options, "--json")
    assert result.code == 0, result.err
    return json.loads(result.out)


def votes_file(folder, rows, header="model_a,model_b,winner"):
    (path := folder / "votes.csv").write_text("\n".join([header, *(",".join(row) for row in rows)]))
    return path


def worths(result):
    odds = {model["model"]: 10 ** (model["elo"] / 400) for model in result["models"]}
    return {name: value / sum(odds.values()) for name, value in odds.items()}


def oracle(shared, name):
    return list(csv.DictReader((shared / "oracles" / name).open()))


def test_bradley_terry_gives_evalicas_scores_on_the_llmfao_votes(shared):
    result = ranked(shared / "oracles/llmfao-votes.csv", "--ties", "half", "--prior", "0", "--bootstrap", "50")
    expected = {row["item"]: float(row["score"]) for row in oracle(shared, "llmfao-bradley-terry.csv")}
    assert worths(result) == pytest.approx(expected, rel=1e-4) and result["votes"] == 8931
    assert np.mean([model["elo"] for model in result["models"]]) == pytest.approx(1000)
    assert all(model["low"] < model["elo"] < model["high"] for model in result["models"])


def test_davidson_gives_the_published_worths_of_the_puddings(shared, tmp_path):
    counts = {"a": "w_ij", "b": "w_ji", "tie": "t_ij"}
    rows = [
        (r["i"], r["j"], won)
        for r in oracle(shared, "pudding.csv")
        for won, n in counts.items()
        for _ in range(int(r[n]))
    ]
    result = ranked(votes_file(tmp_path, rows), "--ties", "davidson", "--prior", "0")
    expected = [0.1388, 0.1730, 0.1617, 0.1654, 0.1587, 0.2024]
    assert [worth for _, worth in sorted(worths(result).items())] == pytest.approx(expected, abs=1e-4)
    assert result["tie_odds"] == {"all": pytest.approx(0.7468, abs=1e-4)}


def test_the_position_bias_is_the_published_home_advantage(shared, tmp_path):
    counts = {"a": "home.wins", "b": "away.wins"}
    games = oracle(shared, "baseball.csv")
    rows = [(r["home.team"], r["away.team"], won) for r in games for won, n in counts.items() for _ in range(int(r[n]))]
    result = ranked(votes_file(tmp_path, rows), "--position-bias", "--prior", "0")
    assert result["position_bias"] == pytest.approx(0.302, abs=5e-4)
    assert sorted(worths(result).values()) == pytest.approx([0.044, 0.088, 0.137, 0.157, 0.164, 0.190, 0.220], abs=6e-4)


@settings(max_examples=15)
@given(st.integers(0, 10**6), st.sampled_from(["half", "davidson"]), st.booleans(), st.sampled_from([4, 12]))
def test_ratings_and_intervals_depend_on_neither_names_nor_row_order(seed, ties, clustered, samples):
    random = np.random.default_rng(seed)
    votes = simulated_votes(np.linspace(-2, 2, 4), samples, random, bias=0.3).sample(fraction=0.8, seed=seed)
    votes = votes.with_columns(
        pl.when(pl.Series(random.random(len(votes)) < 0.2)).then(pl.lit("tie")).otherwise("winner").alias("winner")
    )
    votes = votes if clustered else votes.drop("cluster")
    names = dict(zip([f"m{n:02d}" for n in range(4)], random.permutation(list("wxyz")).tolist(), strict=True))
    other = votes.sample(fraction=1, shuffle=True, seed=1).with_columns(pl.col("model_a", "model_b").replace(names))
    first, second = (rank(own, ties=ties, position_bias=True, rounds=40) for own in (votes, other))
    assert [names[model] for model in first.models] == second.models
    assert first.elo == pytest.approx(second.elo) and first.draws == pytest.approx(second.draws, abs=1e-3)
    assert first.interval("m00") == pytest.approx(second.interval(names["m00"]), abs=0.01)


def test_an_unbeaten_model_has_a_finite_rating_unless_the_prior_is_off(tmp_path):
    path = votes_file(
        tmp_path, [("top", "mid", "a"), ("mid", "top", "b"), ("mid", "low", "a"), ("mid", "low", "b")] * 5
    )
    top = ranked(path)["models"][0]
    assert top["model"] == "top" and 1100 < top["elo"] < top["high"] < 2500
    assert "no finite rating for top" in editwright("rank", path, "--prior", "0").err


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        ([("a1", "a2", "a"), ("b1", "b2", "tie")], [], "2 groups of models: a1, a2; b1, b2"),
        ([("x", "y", "a"), ("x", "y", "b")], ["--position-bias"], "slots swapped"),
        ([("x", "y", "a"), ("y", "x", "a")], ["--position-bias", "--prior", "0"], "no finite fit"),
        ([("x", "y", "a"), ("x", "y", "both")], [], 'votes.csv:3: the winner is "both"'),
        ([("x", "", "a")], [], "votes.csv:2: a model's name is empty"),
        ([("x", "y", "")], [], "holds no votes"),
    ],
)
def test_votes_that_cannot_be_ranked_get_a_clear_message(tmp_path, rows, options, message):
    result = editwright("rank", votes_file(tmp_path, rows), *options)
    assert result.code == 1 and message in result.err


@pytest.mark.parametrize("ties", ["half", "davidson"])
def test_nothing_but_ties_gives_equal_ratings(tmp_path, ties):
    result = ranked(votes_file(tmp_path, [("x", "y", "Tie"), ("y", "z", "draw"), ("x", "x", "a")] * 3), "--ties", ties)
    assert [model["elo"] for model in result["models"]] == pytest.approx([1000] * 3) and result["skipped"] == 3


def test_dimensions_count_alike_however_many_votes_they_have(tmp_path):
    rows = [("x", "y", won, "many") for won in "aaab" * 50] + [("x", "y", won, "few") for won in "abbb"]
    result = ranked(votes_file(tmp_path, rows, "model_a,model_b,winner,dimension"))
    assert [model["elo"] for model in result["models"]] == pytest.approx([1000, 1000])


def test_a_dimension_of_a_few_samples_does_not_outweigh_the_rest(tmp_path):
    rows = [("x", "y", won, "usual", str(n)) for n, won in enumerate("aaabb" * 100)]
    rows += [("x", "y", "b", name, f"rare{n}") for n in range(5) for name in "pqr"]
    assert ranked(votes_file(tmp_path, rows, "model_a,model_b,winner,dimension,sample"))["models"][0]["model"] == "x"


def swept(samples, winners=("a", "b"), dimensions=lambda sample: 3):
    """Both orders on each dimension. By default x wins every vote."""
    rows = [
        (*"xy"[::order], winner, str(sample), str(dimension))
        for sample in range(samples)
        for dimension in range(dimensions(sample))
        for order, winner in zip((1, -1), winners, strict=True)
    ]
    return pl.DataFrame(rows, ["model_a", "model_b", "winner", "cluster", "dimension"], orient="row")


@pytest.mark.parametrize("dimensions", [lambda sample: 3, lambda sample: 1 + sample % 3])
@pytest.mark.parametrize(("samples", "real"), [(3, False), (5, False), (6, True), (40, True)])
def test_a_clean_sweep_gets_jeffreys_lower_limit_and_a_sign_test(samples, real, dimensions):
    ranking = rank(swept(samples, dimensions=dimensions), ties="davidson", position_bias=True, rounds=4000)
    (gap,), (low, high) = ranking.gaps(), ranking.interval("x")
    limit = ELO_PER_LOGIT * special.logit(stats.beta.ppf(0.025, samples + 0.5, 0.5))
    assert gap.low == pytest.approx(limit, abs=40) and low == pytest.approx(1000 + gap.low / 2)
    assert high >= ranking.elo[0] and gap.real == real and gap.p == pytest.approx(0.5 ** (samples - 1), abs=1e-6)


@pytest.mark.parametrize("winners", [("a", "a"), ("tie", "tie")])
def test_votes_that_are_all_alike_and_favour_nobody_give_no_real_gap(winners):
    (gap,) = rank(swept(20, winners), ties="davidson", position_bias=True).gaps()
    assert gap.low < -50 < 50 < gap.high and gap.p > 0.8 and not gap.real


def test_sweeping_the_same_loser_more_often_is_no_real_gap():
    votes = pl.concat([swept(40), swept(10).with_columns(pl.col("model_a", "model_b").replace("x", "z"))])
    found = {(gap.better, gap.worse): gap for gap in rank(votes, position_bias=True).gaps()}
    assert found["x", "z"].low < 0 and [pair for pair, gap in found.items() if not gap.real] == [("x", "z")]


def test_intervals_on_few_photos_cover_the_truth_although_a_photos_votes_agree():
    random, covered = np.random.default_rng(0), []
    for _ in range(200):
        lead, votes = random.uniform(-2.5, 2.5), swept(4)
        lost = np.flatnonzero(random.logistic(lead, size=4) < 0).astype(str).tolist()
        turned = pl.col("winner").replace({"a": "b", "b": "a"})
        votes = votes.with_columns(winner=pl.when(pl.col("cluster").is_in(lost)).then(turned).otherwise("winner"))
        low, high = rank(votes, position_bias=True, rounds=400).interval("x")
        covered.append(low <= 1000 + ELO_PER_LOGIT * lead / 2 <= high)
    assert 0.92 <= np.mean(covered) <= 0.99


def test_copies_of_a_vote_do_not_narrow_a_clustered_interval():
    votes = simulated_votes(np.array([0, 0.5]), 40, np.random.default_rng(0))
    once, copied = (rank(own, prior=0).interval("m00") for own in (votes, pl.concat([votes] * 9)))
    assert once == pytest.approx(copied, abs=0.5)


def test_equal_models_stay_within_their_intervals_under_a_judge_that_favours_a():
    random, bias = np.random.default_rng(0), np.log(55 / 45)
    for both_orders in (True, False):
        votes = simulated_votes(np.zeros(16), 1200, random, bias, both_orders)
        ranking = rank(votes, position_bias=True, rounds=300)
        assert sum(low <= 1000 <= high for low, high in map(ranking.interval, ranking.models)) >= 14
        assert np.ptp(ranking.elo) < 14 and ranking.position_bias == pytest.approx(bias, abs=0.03)
        assert not any(gap.real for gap in ranking.gaps())
    assert np.ptp(rank(votes, rounds=0).elo) > 55  # The published scorer's fault: fixed slots, and no bias in the fit.


def test_intervals_of_ratings_cover_the_truth_as_often_as_they_say():
    random, strengths, covered = np.random.default_rng(1), np.array([-0.6, -0.1, 0.2, 0.5]), []
    for _ in range(250):
        ranking = rank(simulated_votes(strengths, 40, random, 0.2), position_bias=True, rounds=400)
        for number, truth in enumerate(1000 + ELO_PER_LOGIT * strengths):
            low, high = ranking.interval(f"m{number:02d}")
            covered.append(low <= truth <= high)
    assert 0.93 <= np.mean(covered) <= 0.97
