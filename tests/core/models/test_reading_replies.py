import contextlib
import json
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from editwright.annotation.drafting.candidates import read_candidate
from editwright.core.models import CallFailed, Reply
from editwright.core.models.conversation import Invalid, object_in
from editwright.core.models.replies.errors import ServerError
from editwright.core.models.spending import reported
from editwright.core.samples.tasks import Task
from editwright.core.settings import VlmSettings
from editwright.evaluation.judging.answers import read_json, read_word
from editwright.evaluation.protocols.rubric import STARS
from editwright.evaluation.protocols.sheets import YES_NO, Item, Sheet
from editwright.evaluation.protocols.wording import Wording
from editwright.training.pairs.grounding import boxes_in
from support.curator import task
from support.plans import case

PRICED = VlmSettings(url="http://127.0.0.1/v1", input_price=1, output_price=10)
DRAFT = json.dumps({"answers": [{"id": "q1", "evidence": "At first sight nothing has changed.", "answer": "no"}]})
FINAL = json.dumps({"answers": [{"id": "q1", "evidence": "Done.", "answer": "yes"}]})
LAYOUTS = {
    "both tags": lambda draft, final: {"content": f"<think>{draft}</think>{final}"},
    "closing tag": lambda draft, final: {"content": f"{draft}\n</think>\n\n{final}"},
    "unclosed tag": lambda draft, final: {"content": f"<think>{draft}\nLet me look again.\n{final}"},
    "thought": lambda draft, final: {"content": f"<thought>{draft}</thought>{final}"},
    "Mistral": lambda draft, final: {"content": f"[THINK]{draft}[/THINK]{final}"},
    "Kimi": lambda draft, final: {"content": f"◁think▷{draft}◁/think▷{final}"},
    "GLM": lambda draft, final: {"content": f"{draft}<answer><|begin_of_box|>{final}<|end_of_box|></answer>"},
    "harmony": lambda draft, final: {"content": f"analysis{draft}assistantfinal{final}"},
    "thinking after": lambda draft, final: {"content": f"{final}<think>{draft}</think>"},
    "parts": lambda draft, final: {
        "content": [{"type": "thinking", "thinking": [{"text": draft}]}, {"type": "text", "text": final}]
    },
    "parts with text": lambda draft, final: {"content": [{"type": "reasoning", "text": draft}, {"text": final}]},
    "a field apart": lambda draft, final: {"content": final, "reasoning_content": draft},
    "all in the field": lambda draft, final: {"content": None, "reasoning_content": f"{draft}\nHmm.\n{final}"},
    "tags in the field": lambda draft, final: {"content": "", "reasoning": f"{draft}</think>{final}"},
    "only the answer in the field": lambda draft, final: {"content": "", "reasoning": final},
}


def reply_of(message, finish="stop"):
    return Reply.parse(json.dumps({"choices": [{"message": message, "finish_reason": finish}]}))


def sheet(options=YES_NO):
    return Sheet(case(0), "", (Item("q1", "IF", "?", expected="yes"),), options, ("out",))


def answer_in(reply):
    return read_json(sheet(), "", object_in(reply, "answers"), Wording())[0]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_final_answer_counts_wherever_it_is(layout):
    assert answer_in(reply_of(LAYOUTS[layout](DRAFT, FINAL))).answer == "yes"
    brief = reply_of(LAYOUTS[layout]("No change at first sight. Or is there?", "Yes"))
    assert read_word(sheet(), "", brief)[0].answer == brief.yes_or_no() == "yes"


@pytest.mark.parametrize("draft", [DRAFT, "No change at first sight"])
@pytest.mark.parametrize("place", ["field", "after a tag", "unmarked"])
def test_cut_off_thinking_gives_no_answer(place, draft):
    messages = {
        "field": {"reasoning": draft},
        "after a tag": {"content": f"<think>{draft}"},
        "unmarked": {"content": draft},
    }
    reply = reply_of(messages[place], "length")
    assert reply.yes_or_no() is None
    with pytest.raises(Invalid):
        answer_in(reply)
    with pytest.raises(Invalid):
        read_word(sheet(), "", reply)


@pytest.mark.parametrize("thinking", [f"{DRAFT}\nWait, that is wrong.", "No. Wait, the edit is there after all."])
def test_thinking_that_goes_on_from_its_draft_gives_no_answer(thinking):
    assert reply_of({"reasoning_content": thinking}).text == ""


@pytest.mark.parametrize(
    "text", [f"{DRAFT} Or rather: {FINAL}", f"[{FINAL}]", '[{"id": "q1", "answer": "yes"}]', f"See [1]. {FINAL} {{}}"]
)
def test_lists_and_corrections_are_read(text):
    assert answer_in(Reply(text)).answer == "yes"


def test_a_tag_that_the_evidence_quotes_is_only_text():
    content = FINAL.replace("Done.", "It reads </think>.")
    assert answer_in(reply_of({"content": content})).evidence == "It reads </think>."


def test_geminis_refusal_is_a_refusal():
    assert "prohibited_content" in reply_of(None, "content_filter: PROHIBITED_CONTENT").refusal


@pytest.mark.parametrize(
    ("usage", "output_tokens"),
    [
        ({"completion_tokens": 20, "total_tokens": 1120}, 1020),
        ({"completion_tokens": 20, "total_tokens": 120}, 20),
        ({"total_tokens": 100}, 0),
        *(({"completion_tokens": odd}, None) for odd in (-1, 10**30, float("inf"), float("nan"), [], "many")),
    ],
)
def test_thinking_tokens_are_priced_and_odd_counts_are_not(usage, output_tokens):
    used = reported(PRICED, json.dumps({"usage": {"prompt_tokens": 100} | usage}))
    assert (used and used.output_tokens) == output_tokens


@pytest.mark.parametrize(
    "piece", ["{", '{"', '{"a":', "[", "[[],", "{}", "<think>", "</think>", '{"a":[1,', " ", "no "]
)
@pytest.mark.parametrize("length", [990_000, 50_000_000])
def test_a_long_run_of_anything_is_turned_down_quickly(piece, length):
    raw = json.dumps({"choices": [{"message": {"content": piece * (length // len(piece))}}]})
    start = time.process_time()
    with pytest.raises(Invalid) as fault:
        answer_in(Reply.parse(raw))
    assert time.process_time() - start < 2 and len(str(fault.value)) < 200


PIECES = [*'{}[]",:\0\x1b\ud83d\n ', "<think>", "</think>", "<answer>", "NaN", "1e999", "9" * 5000, "\\ud83d", "yes"]
TEXTS = st.lists(st.sampled_from([*PIECES, FINAL, "[" * 2000, '{"answers":', "q1"]), max_size=8).map("".join)
KEYS = "id answer answers evidence text type thinking code message error boxes box_2d instructions en done needs thing"
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-(10**400), 10**400) | st.floats() | TEXTS,
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.sampled_from(KEYS.split()), inner, max_size=4),
    max_leaves=8,
)


def having(**values):
    return st.fixed_dictionaries({}, optional=values)


MESSAGES = having(content=TEXTS | VALUES | VALUES.map(json.dumps), reasoning=VALUES, refusal=VALUES)
CHOICES = having(message=MESSAGES | VALUES, finish_reason=VALUES, p_yes=VALUES, error=VALUES)
USAGES = having(prompt_tokens=VALUES, completion_tokens=VALUES, total_tokens=VALUES)


@settings(max_examples=200)
@given(st.fixed_dictionaries({"choices": st.lists(CHOICES, min_size=1, max_size=1) | VALUES, "usage": USAGES}))
def test_any_body_is_a_reply_that_can_be_stored_or_a_failed_call(body):
    raw = json.dumps(body)
    ServerError.inside(raw)
    used = reported(PRICED, raw)
    assert used is None or 0 <= used.cost < 200
    with contextlib.suppress(CallFailed, Invalid):
        reply = Reply.parse(raw)
        assert b"\0" not in (reply.text + reply.refusal).encode()
        reply.yes_or_no()
        read_word(sheet(STARS), "", reply)


@settings(max_examples=200)
@given(TEXTS | VALUES.map(json.dumps) | VALUES.map(lambda v: json.dumps([{"id": "q1", "answer": "no", "evidence": v}])))
def test_any_text_gives_clean_json_or_a_fault(text):
    with contextlib.suppress(Invalid):
        values = object_in(Reply(text), "answers")
        assert b"\\u0000" not in json.dumps(values, allow_nan=False, ensure_ascii=False).encode()
        with contextlib.suppress(Invalid, ValueError):  # The second is pydantic's.
            read_candidate(values, Task.model_construct(**task()), ["en"])
        with contextlib.suppress(Invalid):
            boxes_in(values, "gemini", (1000, 1000))
        read_json(sheet(), "", values, Wording())[0].evidence.encode()
