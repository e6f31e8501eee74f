"""A model that changes its mind, with no tags to say so, is never scored by its first thought."""

import json

import pytest

from editwright.core.models import Reply
from editwright.core.models.conversation import Invalid, object_in
from editwright.evaluation.judging.answers import read_word
from editwright.evaluation.protocols.sheets import YES_NO, Item, Sheet
from support.endpoint import fails
from support.plans import case

SHEET = Sheet(case(1, "checklist"), "", (Item("q1", "IF", "Is it red?", 1, "yes"),), YES_NO, ("out",), brief=True)
DRAFT, FINAL = (json.dumps({"answers": [{"id": "q1", "evidence": "Seen.", "answer": word}]}) for word in ("no", "yes"))


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("Yes, at first sight. But on a closer look I was wrong. Final answer: no", "no"),
        ("No. Hmm.\n**Final answer:** Yes.", "yes"),
        ("Yes, there is no other colour.", "yes"),
        ("No, no red is visible.", "no"),
        ("No doubt about it: yes.", None),
        ("Yes. Wait, it is orange. Actually no.", None),
    ],
)
def test_a_brief_reply_counts_by_its_final_word_or_not_at_all(text, answer):
    if answer:
        assert read_word(SHEET, "judge", Reply(text))[0].answer == answer
    else:
        with pytest.raises(Invalid):
            read_word(SHEET, "judge", Reply(text))
        assert Reply(text).yes_or_no() is None


@pytest.mark.parametrize("broken", [FINAL[:-25], FINAL.replace('"', "'"), FINAL[12:-8]])
def test_a_draft_does_not_stand_in_for_a_malformed_final_answer(broken):
    with pytest.raises(Invalid, match="only a draft"):
        object_in(Reply(f"Draft: {DRAFT} That is wrong. Final: {broken}"), "answers")


@pytest.mark.parametrize(
    "example", ['{"answers": [{"id": "q1", "evidence": "...", "answer": "..."}]}', '{"answers": [...]}']
)
def test_the_example_of_the_format_is_not_an_answer(example):
    assert object_in(Reply(f"{FINAL} This follows {example}"), "answers") == json.loads(FINAL)


def test_an_empty_account_stops_the_run_even_as_a_bad_request(consumer, endpoint):
    consumer.add("good", 90)
    endpoint.script = lambda call: fails(400, "Your credit balance is too low to access the Anthropic API.")
    assert "out of credit" in consumer.error("evaluate", "release", "outputs", "--judge-url", endpoint.url)
