import pytest

from support.batch_api import BatchApi
from support.curator import editwright, task
from support.endpoint import fails, says, usual_reply

CALL = 0.003  # The stand-in's 1,000 tokens in and 100 out, at these prices.


@pytest.fixture
def paying(curator):
    curator.set(vlm={"input_price": 2.0, "output_price": 10.0})
    curator.set_tasks(task(quota=6))
    curator.run("collect")
    return curator


def test_a_dry_run_sends_nothing_and_foretells_the_run(paying, endpoint):
    ahead = paying.run("draft", "--dry-run")
    assert not endpoint.calls and paying.states() == ["undrafted"] * 6
    assert paying.run("draft", "--dry-run", "--batch")["usage"]["cost"] == pytest.approx(ahead["usage"]["cost"] / 2)
    usage = paying.run("draft")["usage"]
    assert usage["calls"] == ahead["usage"]["calls"] == 30 and usage["cost"] == pytest.approx(30 * CALL)
    assert ahead["usage"]["cost"] == pytest.approx(
        2e-6 * ahead["usage"]["input_tokens"] + 1e-5 * ahead["usage"]["output_tokens"]
    )
    assert paying.run("status")["usage"] == pytest.approx(usage | {"calls_without_usage": 0})
    assert paying.run("draft", "--dry-run")["usage"]["calls"] == 0


def test_a_budget_stops_cleanly_and_the_next_run_goes_on(paying, endpoint):
    first = paying.run("draft", "--budget", 0.06)
    assert first["over_budget"] and not first["failed"] and 0.03 < len(endpoint.calls) * CALL <= 0.06
    assert paying.run("draft", "--budget", 0)["model_calls"] == 0
    second = paying.run("draft", "--budget", 1)
    assert (first["drafted"] + second["drafted"], second["over_budget"], len(endpoint.calls)) == (6, False, 30)


@pytest.mark.parametrize("ending", ["spent", "cut short", "in batches"])
def test_a_rejection_does_not_spend_what_a_budget_held_back(paying, endpoint, ending):
    paying.set(vlm={"concurrency": 1})
    paying.run("draft", "--budget", 0.06)
    if ending == "in batches":
        api = BatchApi(endpoint)
        assert paying.run("draft", "--batch", "--budget", 5)["in_batches"]
        api.finish()
    if ending == "cut short":
        endpoint.script = lambda call: fails(401)
        assert "refused" in paying.error("draft", "--budget", 5)
        endpoint.script = lambda call: None
    paying.run("review")
    paying.fill({"verdict": "reject", "reason": "too easy"})
    before, undrafted = len(endpoint.calls), paying.states().count("undrafted")
    assert "under a budget has not finished" in editwright("-C", paying.root, "review").out
    assert len(endpoint.calls) == before and paying.states().count("undrafted") == undrafted > 0
    paying.run("review", "--budget", 0.012)
    assert 0 < len(endpoint.calls) - before <= 4 and "undrafted" in paying.states()
    paying.run("review", "--budget", 1)
    assert "undrafted" not in paying.states()


def test_a_budget_needs_prices(curator):
    curator.run("collect")
    assert "`input_price`" in curator.error("draft", "--budget", 5)


def test_batches_are_split_by_size_survive_restarts_and_cost_half(paying, endpoint):
    api = BatchApi(endpoint)
    paying.set(vlm={"batch_megabytes": 0.05})
    api.lose_next_answer = True
    assert "no request is sent twice" in paying.error("draft", "--batch")
    assert paying.run("draft", "--batch")["in_batches"] == 6
    assert 1 < len(api.batches) == len(api.files) and max(map(len, api.files.values())) <= 50_000
    assert paying.run("draft")["in_batches"] == 6  # Nor does a direct run pay for them again.
    api.instant = True
    assert paying.run("draft", "--batch", "--wait", "--every", 0.01)["drafted"] == 6
    assert not endpoint.calls and len(api.requests) == len(set(api.requests)) == 30
    assert paying.run("status")["usage"]["cost"] == pytest.approx(15 * CALL)
    assert all(api.files[batch["input_file_id"]] is None for batch in api.batches)


def test_an_expired_batch_keeps_its_answers_and_the_rest_are_tried_again(paying, endpoint):
    api = BatchApi(endpoint)
    paying.run("draft", "--batch")
    api.finish("expired", lambda call: {1: None, 2: fails(400, "bad image")}.get(call.photo, says(usual_reply(call))))
    assert len(paying.run("draft")["failed"]) == 2
    assert "ended as expired" in paying.why("photo-1.jpg") and "bad image" in paying.why("photo-2.jpg")
    assert paying.run("draft")["drafted"] == 2 and len(endpoint.calls) == 26


def test_an_endpoint_with_no_batch_api_is_named(paying):
    assert "has no Batch API" in paying.error("draft", "--batch")
    assert paying.run("draft")["drafted"] == 6
