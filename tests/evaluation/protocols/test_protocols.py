"""The arithmetic of each protocol, against published numbers, and the faults that the published scorers have."""

import csv
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from editwright.evaluation.protocols import PROTOCOLS
from editwright.evaluation.protocols.interface import Attempt
from editwright.evaluation.protocols.sheets import Answer, Item
from editwright.evaluation.statistics.aggregation import Aggregator
from support.plans import case, current_rules, judged, plan_of
from support.scoring import coverage, ids_in


def scored(protocol, *credits):
    answers = [Answer("judge", "q", name, "", "", weight, "", credit, "") for name, credit, weight in credits]
    return current_rules(protocol).score(Attempt(case(0, protocol), "out", answers, None))


def headline(protocol, scores):
    cases = [case(n, protocol) for n in range(len(scores))]
    rows = {
        c.id: judged(c, s.value, dimensions=s.dimensions, strict=s.strict) for c, s in zip(cases, scores, strict=True)
    }
    return Aggregator(plan_of(cases), cases, {"m": rows})


def test_reasoning_gives_what_grades_own_scorer_gives(shared):
    oracle, scores = json.loads((shared / "oracles/grade-arithmetic.json").read_text()), {}
    for id, reasoning, consistency, readability in oracle["inputs"]:
        credits = [("reasoning", 1, reasoning), ("reasoning", 0, 1 - reasoning), ("readability", readability / 2, 1)]
        scores[id] = scored(
            "reasoning", *credits, *([] if consistency == "none" else [("consistency", consistency / 2, 1)])
        )
        expected = oracle["per_sample"][id]
        assert (scores[id].value, scores[id].strict) == (pytest.approx(expected["relax"], abs=0.051), expected["acc"])
    for summary in oracle["summary"]:
        own = [score for id, score in scores.items() if summary["domain"] in ("full set", id.rpartition("_")[0])]
        means = headline("reasoning", own)
        assert means.score("m") == pytest.approx(summary["relax_score"], abs=0.051)
        assert 100 * means.mean("m", lambda row: row.strict) == pytest.approx(summary["acc_score"], abs=0.051)
        reasoning = summary.get("reasoning_score", summary.get("reasoning score"))
        assert means.mean("m", lambda row: row.dimensions["reasoning"]) == pytest.approx(reasoning, abs=0.051)


def test_checklist_gives_crevals_overall_scores(shared):
    for row in csv.DictReader((shared / "oracles/creval-leaderboard.csv").open()):
        score = scored("checklist", *((name, float(row[name]) / 100, 1) for name in ("IF", "VC", "VQ")))
        assert headline("checklist", [score]).score("m") == pytest.approx(float(row["overall"]), abs=0.005)


def test_checklist_weighs_questions_within_a_dimension():
    score = scored("checklist", ("IF", 1, 1), ("IF", 0, 1), ("VC", 1, 3), ("VC", 0, 1), ("VQ", 0, 1))
    assert (score.dimensions, score.value) == ({"IF": 50, "VC": 75, "VQ": 0}, pytest.approx(50))


@pytest.mark.parametrize(("knowledge", "expected"), [(3, 3.8), (2, 0.6 * 3.35)])
def test_rubric_penalises_a_lack_of_knowledge(knowledge, expected):
    credits = ("knowledge", (knowledge - 1) / 4, 0.45), ("quality", 0.75, 0.3), ("consistency", 1, 0.25)
    assert scored("rubric", *credits).value == pytest.approx(expected)


def test_atomic_leaves_out_what_does_not_apply_and_an_empty_list_is_no_pass():
    assert scored("atomic", ("execution", 1, 1), ("execution", None, 3), ("quality", None, 1)).value == 5
    assert scored("atomic", ("execution", 0.5, 1), ("quality", 1, 1)).value == pytest.approx(3.5)
    assert scored("atomic", ("execution", None, 1)) is None and scored("atomic") is None


@given(st.sampled_from([name for name, protocol in PROTOCOLS.items() if not protocol.compares_pairs]), st.data())
def test_no_answers_score_below_a_missing_output_and_better_ones_never_score_less(protocol, data):
    rules = current_rules(protocol)
    own = {"viescore": ["semantic consistency", "perceptual quality"], "rise": ["reasoning", "consistency"]}
    names = own.get(protocol) or list(getattr(rules, "dimension_weights", ["knowledge", "quality"]))
    credits = [(name, data.draw(st.floats(0, 1)), data.draw(st.integers(1, 3))) for name in names]
    lowest = rules.lowest_score([Item("", name, "", weight) for name, _, weight in credits]).value
    better = scored(protocol, (names[0], 1, credits[0][2]), *credits[1:]).value
    assert lowest - 1e-9 <= scored(protocol, *credits).value <= better + 1e-9 <= rules.scale.high + 2e-9


@pytest.mark.parametrize(
    ("protocol", "best", "middling"),
    [("atomic", 5, 5 - 4 * 0.15 / 0.85), ("checklist", 100, 80), ("reasoning", 100, 80), ("rubric", 5, 3)],
)
def test_each_protocol_scores_a_release(consumer_of, protocol, best, middling):
    consumer = consumer_of(protocol)
    consumer.add("good", 100)
    consumer.add("fair", 50)
    summary = consumer.evaluate()
    assert [(m["model"], m["score"]) for m in summary["models"]] == [("good", best), ("fair", pytest.approx(middling))]
    assert coverage(summary) == {"good": (6, 0, 0), "fair": (6, 0, 0)} and not summary["overrides"]
    assert summary["release"]["hash"] == json.loads((consumer.release / "manifest.json").read_text())["hash"]
    assert summary["conditions"]["judges"][0]["name"] == "stand-in"
    assert consumer.evaluate()["model_calls"] == 0


def test_judges_see_only_what_the_protocol_allows(consumer_of, endpoint):
    consumer = consumer_of("reasoning", "pairwise")
    consumer.add("secret-name", 100)
    consumer.add("fair", 50)
    consumer.evaluate()
    seen = {ids_in(call)[0][1][:14]: (len(call.images), "Paint" in call.prompt) for call in endpoint.calls}
    assert seen["Is the edited "] == (1, False) and seen["Is everything "] == (2, True)
    assert seen["visual quality"] == (2, False) and seen["visual consist"] == (3, True)
    assert not any("secret-name" in json.dumps(call.body) for call in endpoint.calls)
