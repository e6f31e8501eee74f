import json

import pytest

from editwright.core.formats.tables import read_table
from editwright.core.reviews.agreement import alpha
from support.curator import rows_of, task


@pytest.mark.parametrize(("level", "expected"), [("nominal", 0.5855), ("ordinal", 0.7156), ("interval", 0.7198)])
def test_alpha_matches_the_published_value_for_imagenhubs_raters(shared, level, expected):
    units = {}
    for rater in (1, 2, 3):
        for row in read_table(shared / f"oracles/imagenhub-rater{rater}.tsv", ["uid"]):
            for model, cell in row.cells.items():
                if model != "uid":
                    units.setdefault((row["uid"], model), []).append(json.loads(cell)[0])
    assert len(units) == 1611
    assert alpha(units.values(), level) == pytest.approx(expected, abs=5e-5)


def test_alpha_is_not_invented_where_it_is_undefined():
    assert alpha([["accept"], ["reject"]]) is None
    assert alpha([["accept", "accept"]] * 3) is None


def test_quality_reports_agreement_by_round_task_and_reviewer(curator):
    def vote(reviewer, *verdicts):
        curator.run("review")
        curator.fill(*({"verdict": verdict, "reason": "why not"} for verdict in verdicts))
        curator.run("review", "--reviewer", reviewer)

    rounds = [{"name": "review", "quorum": 2}, {"name": "expert", "by": "experts"}]
    curator.set(review={"rounds": rounds, "experts": ["x"]}, collect={"max_picks_factor": 1})
    curator.set_tasks(task("one", 2), task("two", 2))
    curator.draft()
    vote("a", "accept", "reject", "accept", "accept")
    vote("b", "accept", "reject", "accept", "reject")
    vote("x", "accept", "reject")
    quality = curator.run("quality")
    assert {(row["round"], row["task"]): row["alpha"] for row in quality["rounds"] if row["overlapping"]} == {
        ("review", None): pytest.approx(1 - 7 * 2 / (2 * 5 * 3)),
        ("review", "one"): 1,
        ("review", "two"): 0,
    }
    a = quality["reviewers"][0]
    assert (a["acceptance_rate"], a["expert_agreement"], a["median_seconds"]) == (0.75, 0.5, None)
    assert "0.53" in curator.attempt("quality").out


def test_the_commonest_reasons_for_rejection_inform_that_tasks_redraft(curator, endpoint):
    curator.set_tasks(task("a", 3), task("b", 1))
    curator.draft()
    curator.run("review")
    reasons = ["unclear", "Too easy", "too easy: one word", "dull"]
    curator.fill(*({"verdict": "reject", "reason": reason} for reason in reasons))
    endpoint.calls.clear()
    assert curator.run("review")["in_review"] == 4
    prompt = next(call.prompt for call in endpoint.calls if "Task: A" in call.prompt)
    assert prompt.index("2× too easy: one word (as in") < prompt.index("1× unclear") and "dull" not in prompt


def test_hand_written_samples_get_no_draft_and_need_a_second_person(curator, endpoint):
    curator.set_tasks(task(quota=2, by_hand=2))
    assert curator.draft()["by_hand"] == 2
    curator.run("review")
    text = {"verdict": "fix", "instruction_en": "Fold it.", "checklist": "IF | 1 | yes | Folded?"}
    curator.fill(text, {"verdict": "reject", "reason": "nothing to fold"})
    curator.run("review", "--reviewer", "writer")
    assert curator.states() == ["in_review", "rejected", "unwritten"]
    curator.fill({"verdict": "accept"})
    curator.run("review", "--reviewer", "reader")
    assert [(row["instruction"], row["drafted_by"]) for row in rows_of(curator.release())] == [("Fold it.", "person")]
    assert not any(call.is_draft for call in endpoint.calls)
    curator.set_tasks(task(quota=2))
    assert curator.run("draft")["drafted"] == 1
