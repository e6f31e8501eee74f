import pytest
from hypothesis import given
from hypothesis import strategies as st

from editwright.core.samples.checklist_lines import from_lines, to_line
from editwright.core.samples.records import Question
from support.curator import rows_of, task
from support.endpoint import draft_json, says


@pytest.fixture
def drafted(curator):
    curator.draft()
    curator.run("review")
    return curator


def test_verdicts_are_recorded_once_and_rejections_are_replaced(drafted):
    rows = drafted.fill({"verdict": " Accept"}, {"verdict": "reject", "reason": "too easy"})
    assert drafted.run("review", "--import", "review.csv")["recorded"] == {"accept": 1, "reject": 1}
    assert drafted.run("review")["recorded"] == {}
    assert "too easy" in drafted.why(rows[1]["id"])
    assert drafted.states() == ["approved", "in_review", "in_review", "rejected"]


def test_edited_instruction_needs_a_new_approval(drafted):
    drafted.fill({"verdict": "accept", "instruction_en": "Paint it teal."}, *[{"verdict": "accept"}] * 2)
    assert drafted.run("review", "--reviewer", "First")["recorded"] == {"fix": 1, "accept": 2}
    drafted.fill({"verdict": "accept"})
    assert "someone else must decide" in drafted.error("review", "--reviewer", "first")
    assert drafted.run("review", "--reviewer", "second")["approved"] == 3
    fixed = [row for row in rows_of(drafted.release()) if row["instruction"] == "Paint it teal."]
    assert [row["drafted_by"] for row in fixed] == ["model:stand-in, edited by a person"]


def test_a_solo_curator_may_approve_their_own_fix_and_the_card_says_so(drafted):
    drafted.set(review={"solo": True})
    drafted.fill({"verdict": "fix", "checklist": "if | 2,5 | YES | Is it | teal?"})
    assert drafted.accept_all()["approved"] == 3
    release = drafted.release()
    assert "allowed to approve their own text" in (release / "README.md").read_text()
    assert [{"id": "q1", "dimension": "IF", "question": "Is it | teal?", "expected": "yes", "weight": 2.5}] in [
        row["checklist"] for row in rows_of(release)
    ]


@pytest.mark.parametrize(
    ("edit", "problem"),
    [
        ({"verdict": "maybe"}, "accept, fix or reject"),
        ({"verdict": "reject"}, "needs a reason"),
        ({"verdict": "fix"}, "nothing was changed"),
        ({"verdict": "accept", "instruction_en": " "}, "is empty"),
        ({"verdict": "accept", "checklist": "Is it green?"}, "must read"),
        ({"verdict": "accept", "checklist": "IF | nan | yes | Green?"}, "a weight"),
        ({"verdict": "accept", "revision": "r0"}, "no revision"),
    ],
)
def test_a_bad_row_goes_back_with_its_reason_and_good_rows_are_kept(drafted, edit, problem):
    drafted.fill(edit, {"verdict": "accept"})
    error = drafted.error("review")
    assert "review.csv:2" in error and problem in error
    assert drafted.states() == ["approved", "in_review", "in_review"]
    assert [row["verdict"] for row in drafted.sheet() if problem in row["problem"]] == [edit["verdict"]]


def test_unfinished_edits_survive_a_sync_and_an_export_overwrites_nothing(drafted):
    drafted.fill({"instruction_en": "Half a thought", "notes": "ask around"})
    drafted.run("review")
    assert (drafted.sheet()[0]["instruction_en"], drafted.sheet()[0]["notes"]) == ("Half a thought", "ask around")
    assert "may hold verdicts" in drafted.error("review", "--export", "review.csv")


def test_an_approval_of_an_older_revision_does_not_cover_the_new_one(drafted, endpoint):
    drafted.fill(*[{"verdict": "accept"}] * 3)
    endpoint.script = lambda call: call.is_draft and says(draft_json(call.photo + 90))
    drafted.set_tasks(task(guidance="Other guidance."))
    drafted.run("draft")
    assert drafted.run("review")["approved"] == 0


def test_a_reviewer_can_change_their_mind(drafted):
    drafted.accept_all()
    for verdict, approved in (("reject", 2), ("accept", 3), ("reject", 2)):
        drafted.run("review", "--all")
        drafted.fill({"verdict": verdict, "reason": "looked again"})
        assert drafted.run("review", "--reviewer", "first")["approved"] == approved


def test_two_experts_and_a_third_for_a_dispute(drafted):
    drafted.set(review={"experts": ["x", "y", "z"]})
    drafted.accept_all()
    drafted.accept_all("x")
    drafted.fill({"verdict": "reject", "reason": "unclear"}, *[{"verdict": "accept"}] * 2)
    assert drafted.run("review", "--reviewer", "y")["in_review"] == 1
    drafted.accept_all("z")
    assert [row["review"] for row in rows_of(drafted.release())] == ["expert"] * 3


def test_text_stays_text_in_the_sheet_and_its_page(curator, endpoint):
    curator.set_tasks(task(quota=1))
    text = '=HYPERLINK("x") <script>alert(1)</script>'
    endpoint.script = lambda call: says(draft_json(instructions={"en": text})) if call.is_draft else None
    curator.draft()
    curator.run("review")
    assert curator.sheet()[0]["instruction_en"] == "'" + text
    assert "<script>" not in (curator.root / "review.html").read_text()
    assert curator.accept_all()["recorded"] == {"accept": 1}


@given(st.text(min_size=1).filter(lambda text: text.split()), st.floats(1e-6, 100), st.sampled_from(["yes", "no"]))
def test_a_question_survives_being_shown_as_a_line(text, weight, expected):
    question = Question(dimension="VC", question=text, weight=weight, expected=expected)
    assert from_lines([to_line(question)]) == (question,)
