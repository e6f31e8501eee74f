"""What a release makes of texts that disagree, of reviewers' wishes, and of fixes that a model carried over."""

from dataclasses import replace

import pytest

from editwright.core.project import wholeness
from editwright.core.samples.records import Decision, Origin, Verdict
from support.curator import rows_of, task

SEVEN = {"en": "Add seven red dots.", "zh": "添加七个红点。"}
NINE_AND_SEVEN = SEVEN | {"en": "Add nine red dots."}
DISAGREE = "with texts that disagree"
WISHED = "waiting for the model to write what a reviewer asked for"


def revise(curator, number, instructions=None, **fields):
    """Give a sample a new current revision, which is a model's unless `fields` say otherwise. Returns its id."""
    with curator.open(write=True) as project:
        sample = project.ledger.samples()[number]
        current = project.ledger.current(sample)
        content = current.content.model_copy(update={"instructions": instructions or current.content.instructions})
        made = {"content": content, "origin": Origin.MODEL, "parent": sample.revision, "awaits": "", "fixer": ""}
        project.ledger.save(
            replace(sample, revision=project.ledger.add_revision(current.model_copy(update=made | fields)))
        )
        return sample.id


@pytest.fixture
def drafted(curator):
    curator.set(languages=["en", "zh"])
    curator.draft()
    return curator


def mismatch_finding(printed):
    return next((one for one in printed["readiness"]["findings"] if one["kind"] == "mismatches"), None)


def test_texts_that_disagree_stay_out_of_a_full_release_until_a_person_overrules_that(drafted):
    id = revise(drafted, 0, NINE_AND_SEVEN)
    drafted.accept_all()
    drafted.run("anonymize")
    full = drafted.run("release")
    assert (full["samples"], full["left_out"]) == (2, {DISAGREE: 1})
    finding = mismatch_finding(full)
    assert finding["subjects"] == [id] and "instruction_en has 9" in finding["problem"]
    assert "`overrule`" in finding["fix"]

    preview = drafted.run("release", "--preview")
    assert preview["samples"] == 3
    assert mismatch_finding(preview)["problem"].startswith(
        f"1 sample {DISAGREE}, in this preview but in no full release"
    )
    assert drafted.run("release")["samples"] == 2

    with drafted.open(write=True) as project:
        subject = project.ledger.sample(id).subject
        project.ledger.add_decision(Decision("overruling", "mismatches", subject, id, "ann", Verdict.OVERRULE))
    overruled = drafted.run("release")
    assert (overruled["samples"], mismatch_finding(overruled)) == (3, None)


def test_samples_that_were_released_before_stay_in_either_part_until_their_texts_change(curator, monkeypatch):
    curator.set(languages=["en", "zh"], release={"held_out": 0.4})
    curator.set_tasks(task(quota=5))
    curator.draft()
    for number in range(5):
        revise(curator, number, NINE_AND_SEVEN)
    with monkeypatch.context() as as_in_an_older_version:
        as_in_an_older_version.setattr(wholeness, "mismatches_in", lambda history: [])
        curator.accept_all()
        curator.release()
    again = curator.run("release")
    assert (again["written"], again["samples"], again["held_out"], again["left_out"]) == (False, 3, 2, {})

    changed = revise(curator, 0, SEVEN | {"en": "Add ten red dots."})
    assert mismatch_finding(curator.run("release", "--dry-run"))["subjects"] == [changed]


@pytest.mark.parametrize("awaits", ["redraft", "checklist"])
def test_a_sample_that_awaits_a_reviewers_wish_is_in_no_release_and_then_counts_as_newly_drafted(drafted, awaits):
    id = revise(drafted, 0, awaits=awaits, author="", asked_by="ann")
    assert id not in {row["id"] for row in rows_of(drafted.release("--preview"))}
    assert drafted.run("release", "--preview")["left_out"] == {WISHED: 1}
    assert f"Next: 1 {WISHED}: run `make stage-4`" in drafted.attempt("status").out

    revise(drafted, 0, SEVEN, author="second")
    assert {row["id"]: row["drafted_by"] for row in rows_of(drafted.release("--preview"))}[id] == "model:second"


def test_a_fix_that_a_model_carried_over_counts_as_edited_by_a_person(drafted):
    revise(drafted, 0, NINE_AND_SEVEN, origin=Origin.PERSON, author="ann")
    id = revise(drafted, 0, NINE_AND_SEVEN | {"zh": "添加九个红点。"}, author="stand-in", fixer="ann")
    credits = {row["id"]: row["drafted_by"] for row in rows_of(drafted.release("--preview"))}
    assert credits[id] == "model:stand-in, completed by a model, edited by a person"
