import json

import pytest

from support.curator import rows_of, task
from support.endpoint import CHECKLIST, candidate, fails, parts_behind, says
from support.revisions import HARD, redraft

SEVEN = {"en": "Leave exactly seven squares.", "zh": "只保留七个方块。"}
OTHER = {"en": "Turn the top row upside down.", "zh": "把最上面一行上下颠倒。"}
REDRAFTED = {"en": "Paint the bottom row gold.", "zh": "把最下面一行涂成金色。"}
NINE = {"verdict": "fix", "instruction_en": "Leave exactly nine squares."}


def writing(call):
    if call.is_draft:
        texts = [REDRAFTED] if "Use gold" in call.prompt else [SEVEN, OTHER]
        return says(json.dumps([candidate(instructions=text) for text in texts]))
    if call.kind == "checklist" and "seven" in call.prompt:
        return says(json.dumps([CHECKLIST[0] | {"question": "Are there exactly seven squares?"}, *CHECKLIST[1:]]))
    if call.kind == "align":
        return says(json.dumps(parts_behind(call), ensure_ascii=False).replace("seven", "nine").replace("七", "九"))


@pytest.fixture
def drafted(curator, endpoint):
    curator.set(languages=["en", "zh"])
    curator.set_tasks(task(quota=1))
    endpoint.script = writing
    curator.draft()
    curator.run("review")
    return curator


def decide(curator, edit, reviewer="ann"):
    curator.fill(edit)
    result = curator.attempt("review", "--reviewer", reviewer)
    assert result.code == 0, result.err
    return result.out


def current(curator):
    with curator.open() as project:
        return project.ledger.current(project.ledger.samples()[0])


def refuses_release(curator):
    curator.run("anonymize")
    curator.error("release")
    return not list(curator.root.glob("releases/v*"))


def test_seven_changed_to_nine_is_carried_over_and_needs_another_persons_approval(drafted):
    assert "Rewrote 1 sample" in decide(drafted, NINE)
    (row,) = drafted.sheet()
    assert row["instruction_zh"] == "只保留九个方块。" and "exactly nine" in row["checklist"]
    assert row["problem"] == ""
    drafted.fill({"verdict": "accept"})
    drafted.attempt("review", "--reviewer", "ann")
    assert drafted.states() == ["in_review"]
    drafted.fill({"verdict": "accept", "reviewer": "bob"})
    drafted.run("review", "--reviewer", "bob")
    (released,) = rows_of(drafted.release())
    assert "seven" not in str(released["checklist"]) and "七" not in str(released["instructions"])


@pytest.mark.parametrize("trouble", ["no endpoint", "down", "stubborn", "nonsense"])
def test_seven_and_nine_never_reach_a_full_release_unless_overruled(drafted, endpoint, trouble):
    if trouble == "no endpoint":
        drafted.set(draft={"mode": "templates"})
    replies = {"down": fails(500), "nonsense": says("Nine!")}
    endpoint.script = lambda call: replies.get(trouble)
    decide(drafted, NINE)
    assert "instruction_en has 9, and instruction_zh has 7" in str(drafted.sheet())
    assert "checklist still has 7" in str(drafted.sheet())
    decide(drafted, {"verdict": "accept"}, "bob")
    assert refuses_release(drafted)
    decide(drafted, {"verdict": "overrule"}, "bob")
    assert rows_of(drafted.release())[0]["instruction"] == NINE["instruction_en"]


def test_a_fix_waits_for_a_model_that_is_down_and_a_stubborn_one_is_not_paid_twice(drafted, endpoint):
    endpoint.script = lambda call: fails(500)
    assert "No usable reply came" in decide(drafted, NINE)
    endpoint.script = lambda call: None
    endpoint.calls.clear()
    drafted.run("review")
    assert len(endpoint.calls) == 3 and "could not bring the other texts" in drafted.why(current(drafted).sample)
    assert "Drafted" not in drafted.attempt("review").out and len(endpoint.calls) == 3


def test_what_the_reviewer_wrote_is_never_rewritten(drafted, endpoint):
    def meddling(call):
        if call.kind == "align":
            question = CHECKLIST[0] | {"question": "Are there nine squares?"}
            texts = {"instruction_en": "Do nothing.", "instruction_zh": "只保留九个方块。"}
            return says(json.dumps(texts | {"checklist": [question]}))

    endpoint.script = meddling
    decide(drafted, NINE | {"checklist": drafted.sheet()[0]["checklist"] + "\nVC | 2 | yes | Is the border kept?"})
    content = current(drafted).content
    assert content.instruction == NINE["instruction_en"]
    assert [item.question for item in content.checklist] == ["Are there nine squares?", "Is the border kept?"]


def test_languages_that_a_person_made_differ_are_left_to_people(drafted, endpoint):
    calls = len(endpoint.calls)
    decide(drafted, NINE | {"instruction_zh": "只保留八个方块。"})
    assert len(endpoint.calls) == calls and "instruction_zh has 8" in str(drafted.sheet())


def test_a_chosen_candidate_gets_its_own_checklist(drafted):
    result = decide(drafted, {"verdict": "candidate 2"})
    revision = current(drafted)
    assert "in 2 model calls" in result and revision.content.instructions == OTHER
    assert "Recorded: 1 candidate." in result and "a wish of ann for this candidate" in drafted.why(revision.sample)
    assert "seven" not in str(revision.content.checklist) and revision.alternatives[0].instructions == SEVEN
    decide(drafted, {"verdict": "accept"})
    assert rows_of(drafted.release())[0]["instruction"] == OTHER["en"]


def test_a_redraft_keeps_the_image_and_follows_the_note(drafted, endpoint):
    before = current(drafted).content
    decide(drafted, {"verdict": "redraft", "reason": "Use gold."})
    after = current(drafted).content
    assert (after.instructions, after.sources) == (REDRAFTED, before.sources)
    assert [call.kind for call in endpoint.calls if "Use gold." in call.prompt] == ["propose", "critic"]
    assert drafted.states() == ["in_review"] and drafted.run("draft")["model_calls"] == 0


@pytest.mark.parametrize("trouble", ["unsuitable", "down"])
def test_a_redraft_that_fails_returns_the_text_to_review(drafted, endpoint, trouble):
    endpoint.script = lambda call: fails(500) if trouble == "down" else says('{"applies": false, "reason": "No gold."}')
    decide(drafted, {"verdict": "redraft", "reason": "Use gold."})
    if trouble == "down":
        assert drafted.states() == ["undrafted"]
        drafted.run("draft", "--skip-failed")
        drafted.run("review")
    (row,) = drafted.sheet()
    assert row["instruction_en"] == SEVEN["en"] and "was asked for and not written" in str(row)
    decide(drafted, {"verdict": "accept"})
    assert drafted.states() == ["approved"]
    assert rows_of(drafted.release())[0]["drafted_by"] == f"model:{current(drafted).author}"


def test_a_budget_holds_a_redraft_back_until_the_next_run(drafted):
    drafted.fill({"verdict": "redraft", "reason": "Use gold."})
    assert "Stopped at the budget" in drafted.attempt("review", "--budget", 2).out
    assert drafted.run("draft", "--dry-run")["usage"]["calls"] == 5
    assert drafted.run("draft")["model_calls"] < 5 and current(drafted).content.instructions == REDRAFTED


@pytest.mark.parametrize("trouble", ["no endpoint", "stubborn"])
def test_a_number_from_an_earlier_fix_that_stays_in_the_checklist_is_a_mismatch(drafted, endpoint, trouble):
    decide(drafted, NINE)
    if trouble == "no endpoint":
        drafted.set(draft={"mode": "templates"})
    endpoint.script = lambda call: None
    ten = {"verdict": "fix", "instruction_en": "Leave exactly ten squares.", "instruction_zh": "只保留十个方块。"}
    decide(drafted, ten, "bob")
    assert "checklist still has 9, which instruction_en no longer has" in drafted.sheet()[0]["problem"]
    assert not current(drafted).fixer
    decide(drafted, {"verdict": "accept"}, "cem")
    assert refuses_release(drafted)


def test_the_approver_is_told_of_the_parts_that_the_model_kept_word_for_word(drafted, endpoint):
    endpoint.script = lambda call: None
    told = decide(drafted, {"verdict": "fix", "instruction_en": "Leave exactly seven circles."})
    notice = "A fix left these as they were: instruction_zh, checklist."
    assert current(drafted).fixer == "ann"
    assert notice in told and notice in drafted.sheet()[0]["problem"]


@pytest.mark.parametrize(
    ("why", "released"), [("Seven squares must be counted.", None), ("24 overlap.", "24 overlap.")]
)
def test_a_reason_for_the_difficulty_goes_if_it_has_the_number_that_a_fix_replaced(drafted, why, released):
    rated = {"challenge": HARD.model_copy(update={"why": why})}
    redraft(drafted, lambda place, revision: {"content": revision.content.model_copy(update=rated)})
    (drafted.root / "review.csv").unlink()
    drafted.run("review")
    decide(drafted, NINE)
    decide(drafted, {"verdict": "accept"}, "bob")
    (row,) = rows_of(drafted.release())
    assert (row["difficulty"], row["difficulty_reason"]) == ("hard", released)
