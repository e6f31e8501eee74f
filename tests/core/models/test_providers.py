import json
import shutil
import signal
import sqlite3
import subprocess
import threading
import time

import pytest

from editwright.core.errors import EditwrightError
from editwright.core.models import CallFailed, Request, Vlm
from editwright.core.models.conversation import ask_json
from editwright.core.models.setup import ModelSetup
from editwright.core.settings import VlmSettings
from editwright.core.workspace.folder import open_workspace
from support.curator import COMMAND
from support.endpoint import Response, fails, says

QUESTION = Request((), ("Is it?",))
PER_MINUTE = fails(429, "Allocated quota exceeded, please increase your quota limit.", code="insufficient_quota")
FLAGGED = {"error": {"code": 403, "message": "Not this.", "metadata": {"reasons": ["violence"]}}}


class Clock(threading.Event):
    """A stop signal whose waits only count the time."""

    seconds = 0

    def wait(self, timeout=None):
        self.seconds += timeout


@pytest.fixture
def model(tmp_path, endpoint):
    with open_workspace(tmp_path, tmp_path / "work") as workspace:

        def model(**settings):
            vlm = Vlm(ModelSetup(workspace, VlmSettings(**{"url": endpoint.url, "model": "m"} | settings)))
            vlm.stop = Clock()
            return vlm

        yield model


def questions(count):
    return [Request((), (f"Is it {number}?",)) for number in range(count)]


@pytest.mark.parametrize(
    "limited",
    [
        PER_MINUTE,
        fails(429),
        fails(429, headers={"Retry-After": "1"}),
        fails(200, code=429),
        Response(json.dumps({"choices": [{"message": {"content": "Ye"}, "error": {"code": 429}}]})),
    ],
)
def test_a_limit_per_minute_is_waited_out(model, endpoint, limited):
    vlm = model()
    endpoint.script = lambda call: limited if vlm.stop.seconds < 61 else None
    assert vlm.ask(QUESTION).text == "No."


def test_a_limit_that_does_not_pass_is_waited_for_once(model, endpoint):
    vlm = model()
    endpoint.script = lambda call: PER_MINUTE
    for request in questions(3):
        with pytest.raises(CallFailed, match="HTTP 429"):
            vlm.ask(request)
    assert 120 < vlm.stop.seconds < 170


@pytest.mark.parametrize(("code", "message"), [(401, "no key"), (402, "out of credit")])
def test_an_error_inside_a_200_stops_the_run_if_its_status_would(model, endpoint, code, message):
    endpoint.script = lambda call: fails(200, code=code)
    with pytest.raises(EditwrightError, match=message):
        model().ask(QUESTION)


def test_moderated_inputs_fail_alone_however_many_they_are(model, endpoint):
    vlm = model(concurrency=1)
    endpoint.script = lambda call: Response(json.dumps(FLAGGED), 403) if len(endpoint.calls) <= 12 else None
    with vlm.each("Asking", vlm.ask, questions(13)) as results:
        *failures, reply = [result for _, result in results]
    assert reply.text == "No." and all("moderation" in str(failure) for failure in failures)
    endpoint.script = lambda call: fails(403, "Forbidden")
    with pytest.raises(EditwrightError, match="Set OPENAI_API_KEY"):
        vlm.ask(QUESTION)


def test_azure_gets_max_completion_tokens_under_the_same_key(model):
    azure = model(url="https://lab.openai.azure.com/openai/v1", max_tokens=9).backend  # It is never called.
    assert azure.body(QUESTION).keys() == {"messages", "model", "max_completion_tokens"}
    assert azure.describe(QUESTION) == model(max_tokens=9).backend.describe(QUESTION)


def test_a_server_that_asks_for_max_completion_tokens_gets_it(model, endpoint):
    endpoint.script = lambda call: "max_tokens" in call.body and fails(400, "Use 'max_completion_tokens' instead.")
    vlm = model(max_tokens=9)
    assert [vlm.ask(request).text for request in questions(2)] == ["No.", "No."] and len(endpoint.calls) == 3


@pytest.mark.parametrize("status", [200, 400])
def test_a_huge_refusal_fails_its_request_in_few_words(model, endpoint, status):
    words = "no " * 3_000_000
    endpoint.script = lambda call: says(None, refusal=words) if status == 200 else fails(status, words)
    with pytest.raises(CallFailed) as failure:
        model().ask(QUESTION)
    assert len(str(failure.value)) < 300


@pytest.mark.parametrize("first", ["<think>Hmm, {", '[{"id": 1}]'])
def test_a_stored_reask_is_followed_whatever_its_words_were(model, endpoint, first):
    endpoint.script = lambda call: says(first if len(call.body["messages"]) == 1 else '{"answers": "corrected"}')
    earlier = model()
    earlier.ask(QUESTION)
    earlier.ask(QUESTION.followed_by(first, earlier.prompts.render("again", fault="as it was once put")))
    assert ask_json(model(), QUESTION, lambda values: values["answers"], 1, list_key="answers") == "corrected"
    assert len(endpoint.calls) == 2


def test_nothing_is_asked_on_a_full_disk(model, endpoint, monkeypatch):
    usage = shutil.disk_usage(".")._replace(free=1000)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: usage)
    with pytest.raises(EditwrightError, match="disk is full"):
        model().ask(QUESTION)
    assert not endpoint.calls


def test_nothing_is_asked_if_the_database_cannot_grow(model, endpoint):
    vlm = model()
    db = vlm.setup.workspace.db
    db.rows(f"PRAGMA max_page_count = {db.rows('PRAGMA page_count')[0][0]}")
    with pytest.raises(EditwrightError, match="cannot be stored"):
        vlm.ask(QUESTION)
    assert not endpoint.calls


def test_nothing_more_is_asked_after_a_reply_could_not_be_stored(model, endpoint):
    vlm = model()
    db = vlm.setup.workspace.db
    endpoint.script = lambda call: db.rows("PRAGMA query_only = ON")
    for request in questions(3):
        with pytest.raises(EditwrightError, match="cannot be stored"):
            vlm.ask(request)
        db.rows("PRAGMA query_only = OFF")
    assert len(endpoint.calls) == 1


@pytest.mark.parametrize(("number", "concurrency"), [(signal.SIGTERM, 3), (signal.SIGHUP, 1)])
def test_a_signal_keeps_the_replies_in_flight(curator, endpoint, number, concurrency):
    curator.set(vlm={"concurrency": concurrency})
    curator.run("collect")
    in_flight = threading.Barrier(concurrency + 1, timeout=60)
    answer = threading.Event()

    def hold(call):
        if not answer.is_set():
            in_flight.wait()
            answer.wait(60)

    endpoint.script = hold
    with subprocess.Popen(
        [*COMMAND, "-C", curator.root, "draft"], preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)
    ) as process:
        in_flight.wait()
        for _ in range(2):
            process.send_signal(number)
            time.sleep(0.3)
        answer.set()
    assert process.returncode == 128 + number
    db = sqlite3.connect(curator.root / "work/state.db")
    assert db.execute("SELECT count(*) FROM replies").fetchone()[0] == len(endpoint.calls) == concurrency
    db.close()
