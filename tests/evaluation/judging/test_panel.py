import json
from unittest.mock import patch

import pytest

from editwright.core.models.conversation import Invalid
from support.batch_api import BatchApi
from support.curator import free_port
from support.endpoint import fails, says
from support.scoring import answering, coverage, fair_judge


def test_a_judge_that_cannot_be_reached_is_an_error(consumer, endpoint):
    consumer.add("model", 100)
    command = "evaluate", consumer.release, consumer.outputs
    assert "meant to be judged by stand-in" in consumer.error(*command)
    (file := consumer.root / "judges.toml").write_text(
        f'[[judges]]\nurl = "http://127.0.0.1:{free_port()}/v1"\nretries = 0'
    )
    assert "Cannot connect" in consumer.error(*command, "--judges", file)
    endpoint.script = lambda call: fails(401)
    assert "OPENAI_API_KEY" in consumer.error(*command, "--judge-url", endpoint.url)


def test_a_judge_that_keeps_failing_is_not_paid_for_long(consumer_of, endpoint):
    consumer = consumer_of("checklist")
    for quality in range(10, 100, 10):
        consumer.add(f"m{quality}", quality)
    endpoint.script = lambda call: says("Lovely.")
    summary = consumer.evaluate()
    assert summary["model_calls"] < 2 * 9 * 6 * 3 and {model["score"] for model in summary["models"]} == {None}


def test_a_budget_in_money_stops_the_run_and_the_next_goes_on(consumer, endpoint):
    consumer.add("model", 100)
    (file := consumer.root / "judges.toml").write_text(
        f'[[judges]]\nurl = "{endpoint.url}"\nmodel = "stand-in"\n'
        "input_price = 1000\noutput_price = 0\nimage_tokens = 300"
    )
    command = "evaluate", consumer.release, consumer.outputs, "--judges", file
    first = consumer.run(*command, "--budget", 2.5)
    assert (first["over_budget"], first["usage"]["cost"], coverage(first)) == (True, 2, {"model": (2, 4, 0)})
    assert consumer.run(*command)["model_calls"] == 4


def test_judging_can_go_through_batches(consumer_of, endpoint):
    api, consumer = BatchApi(endpoint), consumer_of("reasoning", "pairwise")
    consumer.add("good", 100)
    consumer.add("fair", 50)
    first = consumer.evaluate("--batch")
    assert first["in_batches"] == 36 + 36 and first["models"][0]["score"] is None
    assert consumer.evaluate("--batch")["in_batches"] == 72 and len(api.batches) == 1
    api.finish(answer=fair_judge)
    assert consumer.scores("--batch", "--wait") == pytest.approx({"good": 100, "fair": 80}) and not endpoint.calls


def content_of(response):
    return json.loads(response.body)["choices"][0]["message"]["content"]


def test_a_thinking_judge_is_scored_by_its_final_bare_list(consumer, endpoint):
    consumer.add("model", 100)

    def thinking(call):
        final = json.loads(content_of(answering(call, 0)))["answers"]
        return says(f"{content_of(answering(call, 2))} But wait.</think>{json.dumps(final)}")

    endpoint.script = thinking
    assert consumer.scores() == {"model": 5} and len(endpoint.calls) == 6


@pytest.mark.parametrize(
    "odd", [says("I like it \ud83d\0"), says('{"answers":' + "[" * 1000), says(None, refusal="No \ud83d" * 100_000)]
)
def test_an_odd_reply_fails_only_its_own_request(consumer, endpoint, odd):
    consumer.add("model", 100)
    endpoint.script = lambda call: odd if consumer.rows[0]["instruction"] in call.prompt else fair_judge(call)
    summary = consumer.evaluate()
    assert coverage(summary) == {"model": (5, 1, 0)} and len(json.dumps(summary["warnings"])) < 2000
    assert "retries failures" in " ".join(summary["warnings"])
    endpoint.script = fair_judge
    assert coverage(consumer.evaluate()) == {"model": (6, 0, 0)}


def test_replies_that_once_could_not_be_read_are_not_paid_for_again(consumer, endpoint):
    consumer.add("model", 100)
    with patch("editwright.evaluation.judging.panel.read_json", side_effect=Invalid("it is not understood")):
        assert coverage(consumer.evaluate()) == {"model": (0, 6, 0)}
    again = consumer.evaluate()
    assert (coverage(again), again["model_calls"]) == ({"model": (6, 0, 0)}, 0)


@pytest.mark.parametrize("protocol", ["atomic", "pairwise"])
def test_no_retry_is_promised_where_nothing_failed(consumer_of, endpoint, protocol):
    consumer = consumer_of("atomic", "pairwise")
    consumer.add("model", 100)
    endpoint.script = lambda call: answering(call, "n/a" if protocol == "atomic" else 0)
    (warning,) = (text for text in consumer.evaluate()["warnings"] if text.startswith("Unscored"))
    assert "retries" not in warning
