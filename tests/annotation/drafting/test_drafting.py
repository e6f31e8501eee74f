import threading
import time
from email.utils import formatdate

import pytest

from editwright.annotation.drafting.template_drafter import short_phrase
from editwright.core.models import Reply
from editwright.core.retrying import retry_after
from support.curator import free_port, task
from support.endpoint import Response, draft_json, fails, says

TEMPLATE = {
    "ask": [{"name": "subject", "question": "What is it?"}],
    "require": [{"question": "Is the {subject} visible?"}],
    "choose": [{"name": "colour", "options": ["red", "blue"], "unless": "Is the {subject} {colour}?"}],
    "instructions": ["Make the {subject} {colour}."],
    "checklist": [{"dimension": "IF", "question": "Is the {subject} now {colour}?"}],
}


def on_drafts_of(photo, response):
    return lambda call: response if call.is_draft and call.photo == photo else None


@pytest.mark.parametrize(
    ("response", "reason", "calls"),
    [
        (fails(429, "slow down", {"Retry-After": "0"}), "HTTP 429", 2),
        (fails(500, "broken"), "HTTP 500", 2),
        (fails(400, "image too large"), "image too large", 1),
        (Response(None), "closed the connection", 2),
        (Response(""), "an empty body", 1),
        (Response("<html>proxy</html>"), "other than a chat completion", 1),
        (Response('{"choices": []}'), "other than a chat completion", 1),
        (says(None, refusal="I cannot help"), "refused: I cannot help", 1),
        (says("", "content_filter"), "content filter", 1),
        (says("Sorry, I can't do that."), "Sorry, I can't", 3),
        (says(draft_json()[:80], "length"), "cut off", 3),
        (says(None), "empty", 3),
        (says(draft_json(instructions={"en": "Copy the hat from image 2."})), "mentions image 2", 3),
        (says(draft_json(instructions={"en": "把形状涂成绿色。"})), "is written in zh", 3),
        (says(draft_json(done="")), "`done`", 3),
        (says('{"applies": false, "reason": "no shape"}'), "does not apply: no shape", 1),
    ],
)
def test_a_faulty_reply_costs_only_its_sample(curator, endpoint, response, reason, calls):
    curator.set_tasks(task(quota=6))
    endpoint.script = on_drafts_of(2, response)
    assert curator.draft()["drafted"] == 5
    assert reason in curator.why("photo-2.jpg")
    assert sum(call.is_draft and call.photo == 2 for call in endpoint.calls) == calls


def test_a_hanging_request_costs_only_its_sample(curator, endpoint):
    curator.set_tasks(task(quota=6))
    curator.set(vlm={"timeout": 5, "retries": 0})
    over = threading.Event()
    endpoint.script = lambda call: call.photo == 2 and over.wait(60) and None
    assert curator.draft()["drafted"] == 5
    over.set()
    assert "did not answer within 5 s" in curator.why("photo-2.jpg")


def test_fenced_json_is_used_without_asking_again(curator, endpoint):
    endpoint.script = lambda call: (
        says(f"Sure {{ok}}:\n```json\n{draft_json(call.photo)}\n```") if call.is_draft else None
    )
    assert curator.draft()["drafted"] == 3 == sum(call.is_draft for call in endpoint.calls)


def test_a_reask_names_the_fault_and_can_succeed(curator, endpoint):
    curator.set(languages=["en", "zh"])
    first = says(draft_json(instructions={"en": "Only English."}))
    endpoint.script = lambda call: first if call.is_draft and len(call.body["messages"]) == 1 else None
    assert curator.draft()["drafted"] == 3
    assert all("zh" in c.body["messages"][2]["content"] for c in endpoint.calls if len(c.body["messages"]) > 1)


def test_retry_after_is_honoured(curator, endpoint):
    curator.set_tasks(task(quota=1))
    endpoint.script = lambda call: fails(429, headers={"Retry-After": "1"}) if len(endpoint.calls) == 1 else None
    assert curator.draft()["drafted"] == 1
    assert endpoint.calls[1].at - endpoint.calls[0].at >= 1
    assert 50 < retry_after({"retry-after": formatdate(time.time() + 60, usegmt=True)}) <= 60
    assert retry_after({"retry-after": "soon"}) is None


def test_requests_run_concurrently(curator, endpoint):
    together = threading.Barrier(3, timeout=20)
    endpoint.script = lambda call: call.is_draft and together.wait() and None
    assert curator.draft()["drafted"] == 3


@pytest.mark.parametrize(
    ("response", "message"),
    [
        (fails(401, "Incorrect API key: sk-wrong"), "Set OPENAI_API_KEY"),
        (fails(404, "no such model for sk-wrong"), "`model`"),
        (fails(429, "quota", code="insufficient_quota"), "out of credit"),
    ],
)
def test_a_fault_that_every_request_would_meet_stops_at_once(curator, endpoint, response, message):
    (curator.root / ".env").write_text("OPENAI_API_KEY=sk-wrong\n")
    curator.set(vlm={"concurrency": 1})
    curator.run("collect")
    endpoint.script = lambda call: response
    error = curator.error("draft")
    assert message in error and "sk-wrong" not in error
    assert [call.key for call in endpoint.calls] == ["sk-wrong"]
    assert curator.states() == ["undrafted"] * 3


def test_an_endpoint_that_is_down_is_named(curator):
    curator.set(vlm={"url": f"http://127.0.0.1:{free_port()}/v1", "retries": 0})
    curator.run("collect")
    assert "Cannot connect to http://127.0.0.1" in curator.error("draft")


def test_a_model_that_cannot_draft_is_stopped_before_it_drains_the_pool(curator, endpoint):
    curator.set_tasks(task("a", 6), task("b", 6))
    curator.run("collect")
    endpoint.script = lambda call: says("Change.") if call.is_draft else None
    assert 'mode = "templates"' in curator.error("draft")


def test_a_failed_sample_is_retried_alone_or_given_up(curator, endpoint):
    curator.set(vlm={"concurrency": 1})
    endpoint.script = lambda call: fails(400) if call.is_draft and call.photo == endpoint.calls[0].photo else None
    assert len(curator.draft()["failed"]) == 1
    assert curator.run("draft")["model_calls"] == 1
    assert curator.run("draft", "--skip-failed")["drafted"] == 1
    assert curator.states() == ["in_review"] * 3 + ["skipped"]


def test_skipped_images_are_replaced_until_the_pool_is_empty(curator, endpoint):
    endpoint.script = lambda call: says("Yes.") if call.photo > 2 else None
    result = curator.draft()
    assert (result["drafted"], result["skipped"], result["failed"], result["short"]) == (2, 4, [], {"recolour": 1})
    assert "the model sees a person" in curator.why("photo-3.jpg")
    assert curator.draft()["model_calls"] == 0


def test_new_guidance_redrafts_only_that_tasks_unreviewed_samples(curator):
    curator.set_tasks(task("a"), task("b"))
    curator.draft()
    curator.run("review")
    curator.fill({"verdict": "accept"})
    curator.run("review")
    curator.set_tasks(task("a", guidance="Name a rare colour."), task("b"))
    assert curator.run("draft")["model_calls"] == 2 * 2  # Candidates and their ratings. The same text needs no more.
    curator.set_tasks(task("a"), task("b"))
    assert curator.run("draft")["model_calls"] == 0


def test_templates_are_filled_with_short_answers(curator, endpoint):
    answers = {"What is it?": "A Tea Cup.", "Is the tea cup visible?": "Yes", "Is the tea cup red?": "yes."}
    endpoint.script = lambda call: says(answers.get(call.prompt.split(" Answer")[0], "No") if call.photo > 1 else "No")
    curator.set(draft={"mode": "templates"})
    curator.set_tasks(task(quota=6, template=TEMPLATE))
    assert curator.draft()["drafted"] == 5
    assert "no usable answer" in curator.why("photo-1.jpg")
    assert all("Make the tea cup blue." in curator.why(f"photo-{n}.jpg") for n in range(2, 7))


def test_templates_say_what_they_cannot_do(curator):
    curator.set(draft={"mode": "templates"})
    curator.run("collect")
    assert "no `template`: recolour" in curator.error("draft")
    curator.set(languages=["en", "zh"])
    assert "English only" in curator.error("draft")


@pytest.mark.parametrize("text", ["", "No.", "There is a cat on a mat", "{subject}", "Picture."])
def test_an_answer_that_is_no_name_fills_no_slot(text):
    assert short_phrase(Reply(text)) is None
