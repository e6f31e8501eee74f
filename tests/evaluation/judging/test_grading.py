import pytest

from support.endpoint import fails, says
from support.scoring import answering, coverage, fair_judge, ids_in, quality_of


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
