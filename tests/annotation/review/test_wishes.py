"""Other candidates, redrafts, disputes and mismatches, in sheets and on boards."""

import csv
import re

import pytest

from editwright.annotation.review.board import review_boards
from editwright.annotation.review.line_breaks import for_box, from_box
from editwright.core.samples.records import Decision, Verdict, is_known_bad
from support.curator import rows_of, task
from support.endpoint import fails
from support.revisions import NINE, SEVEN, redraft, with_candidates, with_texts


@pytest.fixture
def one(curator):
    curator.set(languages=["en", "zh"])
    curator.set_tasks(task(quota=1))
    curator.draft()
    return curator


def vote(curator, reviewer, **cells):
    curator.run("review")
    curator.fill(cells)
    return curator.run("review", "--reviewer", reviewer)


def told(curator):
    """What stage 4, `status` and `why` print."""
    why = curator.why(curator.sample_statuses()[0].sample.id)
    return curator.attempt("review").out, curator.attempt("status").out, why


@pytest.mark.parametrize(
    ("cells", "verdict", "wish"),
    [
        ({"verdict": "Candidate 3"}, "choose", "another candidate"),
        ({"verdict": "redraft", "reason": "Use the corner."}, "redraft", "a redraft: Use the corner."),
    ],
)
def test_a_wish_is_shown_while_it_waits_for_the_model(one, endpoint, cells, verdict, wish):
    with_candidates(one)
    one.run("review")
    (row,) = one.sheet()
    assert row["difficulty"] == "Difficulty: hard. The candles overlap. Skills: counting."
    assert re.findall(r"\[(.*)\].*\n(\w+)", row["candidates"]) == [("candidate 2", "Fold"), ("candidate 3", "Melt")]
    assert "Melt shape A." in (one.root / "review.html").read_text()
    endpoint.script = lambda call: fails(401)
    assert vote(one, "ann", **cells)["recorded"] == {verdict: 1}
    assert all(f"A reviewer asked for {wish}" in text for text in told(one))


@pytest.mark.parametrize(
    ("verdict", "problem"), [("candidate 1", "candidate 2, candidate 3"), ("redraft", "needs a reason")]
)
def test_a_faulty_wish_goes_back(one, verdict, problem):
    with_candidates(one)
    one.run("review")
    one.fill({"verdict": verdict})
    assert problem in one.error("review") and problem in one.sheet()[0]["problem"]


def test_a_dispute_is_shown_with_its_reasons_and_no_names(one):
    one.set(review={"rounds": [{"name": "review", "quorum": 2}]})
    vote(one, "annika", verdict="reject", reason="two shapes fit")
    assert one.sheet()[0]["problem"] == ""
    vote(one, "bertil", verdict="accept")
    dispute = "Disputed: 1 to accept, 1 to reject. Reasons: two shapes fit."
    *outputs, why = told(one)
    for text in (one.sheet()[0]["problem"], (one.root / "review.html").read_text(), *outputs, why.splitlines()[1]):
        assert dispute in text and "annika" not in text and "bertil" not in text
    assert [point["kind"] for point in one.run("status")["open_points"]] == ["dispute"]


def test_seven_and_nine_wait_in_their_own_round_until_someone_overrules_them(one):
    with_texts(one)
    mismatch = "instruction_en has 9, and instruction_zh has 7"
    (point,) = vote(one, "fixer", verdict="fix", instruction_en=NINE["en"])["open_points"]
    assert mismatch in point["detail"] and mismatch in one.sheet()[0]["problem"]
    assert vote(one, "approver", verdict="accept")["approved"] == 0
    assert one.sheet()[0]["round"] == "mismatches" and all(mismatch in text for text in told(one))
    one.run("anonymize")
    assert "No sample can be released" in one.error("release")

    one.fill({"verdict": "accept"})
    assert "overrule" in one.error("review") and mismatch in one.sheet()[0]["problem"]
    one.fill({"verdict": "overrule"})
    for recorded in ({"overrule": 1}, {}):  # Reading the sheet again does not take it back.
        result = one.run("review", "--import", "review.csv")
        assert (result["recorded"], result["approved"], result["open_points"]) == (recorded, 1, [])
    assert rows_of(one.release())[0]["instruction"] == NINE["en"]


def test_a_fix_in_the_round_of_mismatches_needs_an_approval(one):
    with_texts(one, SEVEN | {"zh": NINE["zh"]})
    vote(one, "first", verdict="accept")
    vote(one, "second", verdict="fix", instruction_zh=SEVEN["zh"])
    assert one.sheet()[0]["round"] == "review"
    assert vote(one, "first", verdict="accept")["approved"] == 1


def test_what_a_fix_left_behind_is_flagged_to_its_fixer_and_its_approver(one):
    with_texts(one)
    texts = {"instruction_en": "Put seven lamps on the shape.", "instruction_zh": "在形状上放七盏灯。"}
    flag = "A fix left these as they were: checklist."
    assert [point["detail"] for point in vote(one, "fixer", verdict="fix", **texts)["open_points"]] == [flag]
    assert one.sheet()[0]["problem"].startswith(flag)
    with one.open() as project:
        assert [ballot.fixer for ballot in review_boards(project)[1].ballots()] == ["fixer"]
    assert vote(one, "approver", verdict="accept")["approved"] == 1


def test_a_curators_own_round_named_mismatches_still_works(one):
    one.set(review={"rounds": [{"name": "mismatches"}]})
    with_texts(one, SEVEN | {"zh": NINE["zh"]})
    assert vote(one, "first", verdict="accept")["approved"] == 0
    assert vote(one, "first", verdict="overrule")["approved"] == 1


def test_known_bad_samples_look_like_real_ones_and_choosing_their_candidate_accepts_them(curator):
    curator.set(review={"known_bad": 1.0})
    curator.set_tasks(task("drafted", 2), task("plain", 1))
    curator.draft()
    with_candidates(curator)
    redraft(curator, lambda place, revision: {"alternatives": ()} if place == 2 else {})
    with curator.open(write=True) as project:
        board = review_boards(project)[1]
        ballots = [ballot for ballot in board.ballots() if ballot.task == "drafted"]
        forms = {ballot: board.form(ballot) for ballot in ballots}
        looks = {(tuple(form.choices), form.texts["notice"], form.texts["difficulty"]) for form in forms.values()}
        assert len(forms) == 4 and len(looks) == 1
        assert looks.pop()[:2] == (("redraft", "candidate 2", "candidate 3"), "")
        traps = [ballot for ballot in ballots if is_known_bad(ballot.sample)]
        for ballot, verdict in zip(traps, ("candidate 2", "redraft"), strict=True):
            blank = Decision(verdict, board.name, ballot.subject, ballot.sample, "ann", Verdict.IGNORED)
            board.receive(blank, {**forms[ballot].prefill, "verdict": [verdict], "note": ["It does not fit."]})
    (ann,) = curator.run("quality")["reviewers"]
    assert (ann["known_bad_seen"], ann["known_bad_accepted"], ann["decisions"]) == (2, 1, 0)
    assert curator.states() == ["in_review"] * 3


def test_errors_cite_the_lines_of_the_sheet_as_it_is_left(curator):
    curator.draft()
    curator.run("review")
    rows = curator.fill({"verdict": "accept"}, {"verdict": "maybe"}, {"verdict": "reject"})
    cited = re.findall(r"review\.csv:(\d+): (\S+):", curator.error("review"))
    lines = (curator.root / "review.csv").read_text().splitlines()
    assert [id for _, id in cited] == [row["id"] for row in rows[1:]]
    assert all(lines[int(line) - 1].startswith(id) for line, id in cited)


def test_two_reviewers_faulty_rows_on_one_sample_both_come_back(one):
    one.run("review")
    (row,) = one.sheet()
    with (one.root / "review.csv").open("w", newline="") as stream:
        writer = csv.DictWriter(stream, row)
        writer.writeheader()
        writer.writerows(row | {"verdict": "reject", "reviewer": name} for name in ("ann", "ben"))
    assert "2 rows not recorded" in one.error("review")
    assert [row["reviewer"] for row in one.sheet()] == ["ann", "ben"]


@pytest.mark.parametrize(
    ("shown", "typed", "meant"),
    [
        ("Add seven candles.", "Add nine\n candles.", "Add nine candles."),
        ("Add seven.", "Add\nnine\n.", "Add nine."),
        ("放七根", "放九\n根", "放九根"),
        ("Write:\nOPEN", for_box("Write:\nSHUT"), "Write:\nSHUT"),
        ("Draw ↵.", "Draw a ↵.", "Draw a ↵."),
    ],
)
def test_only_a_marked_line_break_gets_out_of_a_box(shown, typed, meant):
    assert from_box(typed, shown) == meant
