import pytest

from support.batch_api import BatchApi
from support.curator import editwright, task
from support.endpoint import Response, fails, says, usual_reply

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
    assert usage["calls"] == ahead["usage"]["calls"] == 42 and usage["cost"] == pytest.approx(42 * CALL)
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
    assert (first["drafted"] + second["drafted"], second["over_budget"], len(endpoint.calls)) == (6, False, 42)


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


def test_a_budget_counts_calls_without_prices_and_says_so(curator, endpoint):
    curator.run("collect")
    assert "The budget of 5 counts calls" in curator.attempt("draft", "--budget", 5).err
    assert len(endpoint.calls) == 5
    curator.set(vlm={"input_price": 2.0, "output_price": 10.0})
    assert "The budget of 5 counts money" in curator.attempt("draft", "--budget", 5).err
    assert curator.states() == ["in_review"] * 3
    assert "The budget of 1 counts money" in curator.attempt("review", "--budget", 1).err


@pytest.mark.parametrize("refusing", ["on validation", "on validation, naming no cap", "at once"])
@pytest.mark.parametrize("wait", [True, False])
def test_batches_keep_within_the_cap_on_enqueued_tokens(curator, endpoint, refusing, wait):
    curator.set_tasks(task(quota=6))
    curator.run("collect")
    api = BatchApi(endpoint)
    api.most_requests, api.refusing, api.instant = 2, refusing, True
    if wait:  # The budget is just enough, so a refused request must not be charged twice.
        result = curator.run("draft", "--batch", "--wait", "--every", 0.01, "--budget", 42)
        assert (result["failed"], result["over_budget"]) == ([], False)
    else:
        assert any(not curator.run("draft", "--batch")["in_batches"] for _ in range(60))
    assert curator.states() == ["in_review"] * 6
    assert not endpoint.calls and len(api.requests) == len(set(api.requests)) == 42


def test_a_queue_that_others_have_filled_ends_the_wait_and_loses_nothing(paying, endpoint):
    api = BatchApi(endpoint)
    api.most_requests, api.instant = 0, True
    assert "other batches have ended" in paying.error("draft", "--batch", "--wait", "--every", 0.01)
    api.most_requests = 100
    assert paying.run("draft", "--batch", "--wait", "--every", 0.01)["drafted"] == 6


def test_an_odd_line_in_a_batch_costs_only_its_request(paying, endpoint):
    api = BatchApi(endpoint)
    paying.run("draft", "--batch")
    odd = {1: Response('{"error": {"message": "busy \\ud83d", "code": 429}}'), 2: Response("[1]", 500)}
    api.finish(answer=lambda call: odd.get(call.photo, says("No.\u2028")))
    output = api.batches[0]["output_file_id"]
    lines = [b"[" * 5000, b"7", b'{"custom_id": []}', api.files[output].replace(b"\\u2028", "\u2028".encode())]
    api.files[output] = b"\n".join(lines)
    assert paying.run("draft")["drafted"] == 4
    assert "busy ?" in paying.why("photo-1.jpg")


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
    assert not endpoint.calls and len(api.requests) == len(set(api.requests)) == 42
    assert paying.run("status")["usage"]["cost"] == pytest.approx(21 * CALL)
    assert all(api.files[batch["input_file_id"]] is None for batch in api.batches)


def test_an_expired_batch_keeps_its_answers_and_the_rest_are_tried_again(paying, endpoint):
    api = BatchApi(endpoint)
    paying.run("draft", "--batch")
    api.finish("expired", lambda call: {1: None, 2: fails(400, "bad image")}.get(call.photo, says(usual_reply(call))))
    assert len(paying.run("draft")["failed"]) == 2
    assert "ended as expired" in paying.why("photo-1.jpg") and "bad image" in paying.why("photo-2.jpg")
    assert paying.run("draft")["drafted"] == 2 and len(endpoint.calls) == 38


def test_an_endpoint_with_no_batch_api_is_named(paying):
    assert "has no Batch API" in paying.error("draft", "--batch")
    assert paying.run("draft")["drafted"] == 6
