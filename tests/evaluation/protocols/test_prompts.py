"""What a judge is told, in new releases and in old ones."""

import re

import pytest

from editwright.core.formats.hashing import digest
from editwright.core.models.prompting import Prompts, first_edition
from editwright.evaluation.benchmarks.cases import NumberedQuestion
from editwright.evaluation.protocols import PROTOCOLS
from support.plans import case, plan_of

JUDGED = [name for name, protocol in PROTOCOLS.items() if protocol.needs_judge]
CHECKLIST = [
    NumberedQuestion(id="q1", dimension="IF", question="Is the zebra green?", expected="yes", weight=1),
    NumberedQuestion(id="q2", dimension="VC", question="Is the fence by the zebra kept?", expected="yes", weight=1),
    NumberedQuestion(id="q3", dimension="VQ", question="Is the zebra smeared?", expected="no", weight=1),
]


def plan_under(protocol, **task):
    more = {"instruction": "Paint the zebra green.", "rationale": "The zebra's stripes stay.", "task": "zebra painting"}
    return plan_of([case(1, protocol, checklist=CHECKLIST, target="target", **more)], **task)


def requests(plan):
    """Each sheet of the plan's one sample, with its text."""
    (sample,) = plan.cases
    sheets = plan.sheets(sample, "output", brief=False)
    if plan.compares_pairs:
        sheets = [plan.comparison(sample, item, "one", "other", brief=False) for item in plan.items(sample)]
    return [(sheet, plan.request(sheet).turns[0]) for sheet in sheets]


@pytest.mark.parametrize("protocol", JUDGED)
def test_a_judge_who_sees_the_source_is_told_of_no_ops_and_of_drift(protocol):
    texts = [" ".join(text.split()) for sheet, text in requests(plan_under(protocol)) if sheet.with_source]
    assert texts
    for text in texts:
        assert "may be the same as its source" in text
        assert "a faint, even drift in brightness, contrast or colour. These are neither an edit nor a fault." in text
        assert "asks for a change of tone, colour, light, sharpness or framing, that change is the edit" in text


@pytest.mark.parametrize("protocol", ["pairwise", "viescore", "kris", "rise", "reasoning"])
def test_a_request_that_hides_the_source_gives_nothing_of_the_sample_away(protocol):
    (text,) = [text for sheet, text in requests(plan_under(protocol)) if not sheet.with_source]
    assert "zebra" not in text and "source" not in text


@pytest.mark.parametrize("protocol", ["rubric", "imgedit", "kris", "rise"])
def test_every_level_has_an_anchor(protocol):
    for sheet, text in requests(plan_under(protocol)):
        assert set(re.findall(r"(?m)^(\d): \w", text)) == set(sheet.choices.options)


def test_a_pairwise_judge_gets_the_questions_that_bear_on_its_dimension():
    shown = {
        sheet.items[0].dimension: re.findall(r"(?m)^- (.*)", text) for sheet, text in requests(plan_under("pairwise"))
    }
    assert shown == {
        "instruction following": ["Is the zebra green? (it should be yes)"],
        "visual quality": [],
        "visual consistency": ["Is the fence by the zebra kept? (it should be yes)"],
    }
    ((_, text),) = requests(plan_under("pairwise", rubric={"charm": "Prefer the more charming."}))
    assert all(question.question in text for question in CHECKLIST)


def test_a_pairwise_rubric_can_be_rated_on():
    ((_, text),) = requests(plan_under("pairwise", rubric={"charm": "Prefer the more charming."}).rated())
    assert "rate how far this image has that merit" in text


def test_the_first_prompts_never_change():
    assert digest(first_edition())[:16] == "7744cac174c7d914"


@pytest.mark.parametrize("protocol", JUDGED)
def test_an_old_release_asks_in_the_old_words_under_any_protocol(protocol):
    old = plan_under("atomic").reworded(first_edition()).under(protocol)
    assert old.protocols[protocol] == PROTOCOLS[protocol].with_prompts(Prompts(first_edition()).text)
    assert not any("Editors redraw" in text for _, text in requests(old))
    assert any("Editors redraw" in text for _, text in requests(plan_under("atomic").under(protocol)))
