import pytest

from editwright.core.models import Reply
from editwright.core.models.conversation import Invalid
from editwright.evaluation.judging.answers import read_json, read_word
from editwright.evaluation.protocols.atomic import DEDUCTIONS
from editwright.evaluation.protocols.interface import Attempt
from editwright.evaluation.protocols.pairwise import SLOTS
from editwright.evaluation.protocols.reasoning import LEVELS
from editwright.evaluation.protocols.rubric import STARS
from editwright.evaluation.protocols.sheets import YES_NO, Item, Sheet
from editwright.evaluation.protocols.wording import Wording
from support.plans import case, current_rules


def sheet(options, *ids):
    return Sheet(case(0), "", tuple(Item(id, id, "?", expected="yes") for id in ids), options, ("out",))


def test_q1_never_takes_the_answer_of_q10_and_order_does_not_matter():
    listed = [{"id": "Q10", "answer": "no"}, {"id": "q1", "answer": "Yes."}]
    answers = read_json(sheet(YES_NO, "q1", "q10"), "", {"answers": listed}, Wording())
    assert [(answer.id, answer.credit) for answer in answers] == [("q1", 1), ("q10", 0)]
    with pytest.raises(Invalid, match="q1 has no answer"):
        read_json(sheet(YES_NO, "q1", "q10"), "", {"answers": listed[:1]}, Wording())
    with pytest.raises(Invalid, match="several answers"):
        read_json(sheet(YES_NO, "q1"), "", {"answers": [*listed, {"id": "q1", "answer": False}]}, Wording())


@pytest.mark.parametrize("answer", [10, 3, -1, 1.5, "high", None, True, [2], "1 or 2", "2/5"])
def test_an_answer_out_of_range_is_invalid(answer):
    with pytest.raises(Invalid, match="must be one of 0, 1, 2"):
        read_json(sheet(LEVELS, "c1"), "", {"answers": [{"id": "c1", "answer": answer}]}, Wording())


def test_a_score_in_bold_counts_like_any_other():
    listed = [{"id": id, "answer": answer} for id, answer in (("d1", "**1**"), ("d2", 5.0), ("d3", "5/5"))]
    answers = read_json(sheet(STARS, "d1", "d2", "d3"), "", {"answers": listed}, Wording())
    assert current_rules("rubric").score(Attempt(case(0), "out", answers, None)).value == pytest.approx(11 / 3)


@pytest.mark.parametrize(
    ("options", "said", "read"),
    [
        (YES_NO, " Yes, it is.", "yes"),
        (YES_NO, "No it is not", "no"),
        (YES_NO, "No idea.", None),
        (YES_NO, "Nothing", None),
        (YES_NO, "Yes or no.", None),
        (YES_NO, "Yes, there is no blur.", "yes"),
        (SLOTS, "A, B or tie.", None),
        (SLOTS, "Result A: blurry. B is better.", None),
        (STARS, "1 (not at all) to 5 (fully)", None),
        (SLOTS, "Answer: B", "B"),
        (SLOTS, "Result A is better.", "A"),
        (SLOTS, "A cat on a mat.", None),
        (STARS, "**4**.", "4"),
        (STARS, "10", None),
        (STARS, "4.5", None),
        (DEDUCTIONS, "N/A", "n/a"),
    ],
)
def test_a_brief_answer_must_stand_apart(options, said, read):
    if read:
        assert read_word(sheet(options, "q1"), "", Reply(said))[0].answer == read
    else:
        with pytest.raises(Invalid):
            read_word(sheet(options, "q1"), "", Reply(said))
