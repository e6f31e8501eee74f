import pytest

from support.batch_api import BatchApi
from support.curator import free_port
from support.endpoint import fails, says
from support.scoring import coverage, fair_judge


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
