"""The arithmetic of each protocol, against published numbers, and the faults that the published scorers have."""

import csv
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from editwright.core.models import Reply
from editwright.core.models.conversation import Invalid
from editwright.core.models.prompting import Prompts
from editwright.evaluation.judging.answers import Answer, read_json, read_word
from editwright.evaluation.protocols.scores import SCALES, lowest_score, score_of
from editwright.evaluation.protocols.sheets import DEDUCTIONS, LEVELS, SLOTS, STARS, YES_NO, Item, Sheet
from editwright.evaluation.statistics.aggregation import Aggregator
from editwright.release.contents.rules import protocol_rules
from support.endpoint import fails, says
from support.plans import case, judged, plan_of
from support.scoring import answering, coverage, fair_judge, ids_in, quality_of


def scored(protocol, *credits):
    answers = [Answer("judge", "q", name, "", "", weight, "", credit, "") for name, credit, weight in credits]
    return score_of(protocol, protocol_rules(protocol, Prompts({})), answers)


def headline(protocol, scores):
    cases = [case(n, protocol) for n in range(len(scores))]
    rows = {
        c.id: judged(c, s.value, dimensions=s.dimensions, strict=s.strict) for c, s in zip(cases, scores, strict=True)
    }
    return Aggregator(plan_of(cases), cases, {"m": rows})


def sheet(options, *ids):
    return Sheet(case(0), "", tuple(Item(id, id, "?", expected="yes") for id in ids), options, ("out",))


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


@given(st.sampled_from(list(SCALES)), st.data())
def test_no_answers_score_below_a_missing_output_and_better_ones_never_score_less(protocol, data):
    rules = protocol_rules(protocol, Prompts({}))
    names = list(rules.get("dimension_weights", ["knowledge", "quality"]))
    credits = [(name, data.draw(st.floats(0, 1)), data.draw(st.integers(1, 3))) for name in names]
    lowest = lowest_score(protocol, rules, [Item("", name, "", weight) for name, _, weight in credits]).value
    better = scored(protocol, (names[0], 1, credits[0][2]), *credits[1:]).value
    assert lowest - 1e-9 <= scored(protocol, *credits).value <= better + 1e-9 <= SCALES[protocol][1] + 2e-9


def test_q1_never_takes_the_answer_of_q10_and_order_does_not_matter():
    listed = [{"id": "Q10", "answer": "no"}, {"id": "q1", "answer": "Yes."}]
    answers = read_json(sheet(YES_NO, "q1", "q10"), "", {"answers": listed})
    assert [(answer.id, answer.credit) for answer in answers] == [("q1", 1), ("q10", 0)]
    with pytest.raises(Invalid, match="q1 has no answer"):
        read_json(sheet(YES_NO, "q1", "q10"), "", {"answers": listed[:1]})
    with pytest.raises(Invalid, match="several answers"):
        read_json(sheet(YES_NO, "q1"), "", {"answers": [*listed, {"id": "q1", "answer": False}]})


@pytest.mark.parametrize("answer", [10, 3, -1, 1.5, "high", None, True, [2], "1 or 2", "2/5"])
def test_an_answer_out_of_range_is_invalid(answer):
    with pytest.raises(Invalid, match="must be one of 0, 1, 2"):
        read_json(sheet(LEVELS, "c1"), "", {"answers": [{"id": "c1", "answer": answer}]})


def test_a_score_in_bold_counts_like_any_other():
    listed = [{"id": id, "answer": answer} for id, answer in (("d1", "**1**"), ("d2", 5.0), ("d3", "5/5"))]
    answers = read_json(sheet(STARS, "d1", "d2", "d3"), "", {"answers": listed})
    assert score_of("rubric", protocol_rules("rubric", Prompts({})), answers).value == pytest.approx(11 / 3)


@pytest.mark.parametrize(
    ("options", "said", "read"),
    [
        (YES_NO, " Yes, it is.", "yes"),
        (YES_NO, "No it is not", "no"),
        (YES_NO, "No idea.", None),
        (YES_NO, "Nothing", None),
        (YES_NO, "Yes or no.", None),
        (YES_NO, "Yes, there is no blur.", "yes"),
        (SLOTS, "A, B or tie.", None),
        (SLOTS, "Result A: blurry. B is better.", None),
        (STARS, "1 (not at all) to 5 (fully)", None),
        (SLOTS, "Answer: B", "B"),
        (SLOTS, "Result A is better.", "A"),
        (SLOTS, "A cat on a mat.", None),
        (STARS, "**4**.", "4"),
        (STARS, "10", None),
        (STARS, "4.5", None),
        (DEDUCTIONS, "N/A", "n/a"),
    ],
)
def test_a_brief_answer_must_stand_apart(options, said, read):
    if read:
        assert read_word(sheet(options, "q1"), "", Reply(said))[0].answer == read
    else:
        with pytest.raises(Invalid):
            read_word(sheet(options, "q1"), "", Reply(said))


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


def test_one_question_for_each_call_gives_the_same_score(consumer_of, endpoint):
    consumer = consumer_of("checklist", questions="singly")
    consumer.add("fair", 50, consumer.rows[:1])
    assert consumer.evaluate()["model_calls"] == 15 and {len(ids_in(call)) for call in endpoint.calls} == {1}
    assert consumer.results().by_model["fair"][consumer.rows[0]["id"]].score == pytest.approx(80)


@pytest.mark.parametrize(
    "reply", [says("I would say about seven."), fails(400, "too large"), says("", refusal="No."), says("{", "length")]
)
def test_a_failed_judgement_is_unscored_and_is_tried_again(consumer, endpoint, reply):
    consumer.add("model", [100] * 4 + [10] * 2)
    endpoint.script = lambda call: reply if quality_of(call.images[-1]) == 10 else fair_judge(call)
    first = consumer.evaluate()
    assert (first["models"][0]["score"], coverage(first)) == (5, {"model": (4, 2, 0)})
    assert "Unscored outputs: 2" in " ".join(first["warnings"])
    endpoint.script = fair_judge
    second = consumer.evaluate()
    assert (second["model_calls"], coverage(second)) == (2, {"model": (6, 0, 0)}) and second["models"][0]["score"] < 5


@pytest.mark.parametrize("protocol", ["atomic", "checklist", "reasoning", "rubric", "pairwise"])
def test_a_judge_that_always_fails_gives_no_number(consumer, endpoint, protocol):
    consumer.add("one", 100, consumer.rows[1:])
    consumer.add("two", 50)
    endpoint.script = lambda call: answering(call, 10)
    summary = consumer.evaluate("--protocol", protocol)
    assert {(m["score"], m["low"], m["high"]) for m in summary["models"]} == {(None, None, None)}
    assert coverage(summary) == {"one": (0, 5, 1), "two": (0, 6, 0)}


@pytest.mark.parametrize(("policy", "score"), [("lowest", (4 * 5 + 2 * 1) / 6), ("unscored", 5)])
def test_a_missing_output_follows_the_manifests_policy(consumer_of, endpoint, policy, score):
    consumer = consumer_of("atomic", missing=policy)
    consumer.add("model", [100, 100, 100, 90], consumer.rows[:4])
    # A failure of the judge must not make the missing ones weigh more.
    endpoint.script = lambda call: fails(400) if quality_of(call.images[-1]) == 90 else fair_judge(call)
    summary = consumer.evaluate()
    assert (summary["models"][0]["score"], coverage(summary)) == (pytest.approx(score), {"model": (3, 1, 2)})


def test_several_judges_are_averaged_and_all_must_answer(consumer, endpoint):
    consumer.add("model", [100] * 5 + [90])

    def judges(call):
        if call.body["model"] == "kind":
            return fair_judge(call)
        return fails(400) if quality_of(call.images[-1]) == 90 else answering(call, 2)

    endpoint.script = judges
    summary = consumer.evaluate("--judge-model", "kind", "--judge-model", "harsh")
    assert (summary["models"][0]["score"], coverage(summary)) == (3, {"model": (5, 1, 0)})
    assert summary["overrides"] == ["judged by kind and harsh, not by stand-in"]


def test_a_mixed_release_gets_a_board_for_each_protocol_and_one_overall(consumer_of):
    consumer = consumer_of("checklist", "rubric", "pairwise")
    consumer.add("good", 100)
    consumer.add("fair", 50)
    summary = consumer.evaluate()
    fair = {board["protocol"]: board["models"][1]["score"] for board in summary["leaderboards"]}
    assert fair.pop("pairwise") < 1000 and fair == pytest.approx({"overall": 65, "checklist": 80, "rubric": 3})
    assert (summary["models"][1]["score"], coverage(summary)["fair"]) == (pytest.approx(65), (18, 0, 0))
