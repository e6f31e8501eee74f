import json
from dataclasses import replace

import pytest

from support.batch_api import BatchApi
from support.curator import rows_of, task
from support.endpoint import CHECKLIST, says
from support.photos import write_photos

LINES = "IF | 3 | yes | Is it green?"


@pytest.fixture
def importer(curator, endpoint, tmp_path):
    """Three samples with no checklist, and a model that writes none for photo 21."""
    write_photos(tmp_path / "in", [21, 22, 23])
    rows = [f"photo-{n}.jpg,Paint shape {n} green." for n in (21, 22, 23)]
    (tmp_path / "in/samples.csv").write_text("\n".join(["image,instruction", *rows]))
    curator.set_tasks(task(quota=3))
    curator.run("import", tmp_path / "in/samples.csv", "--task", "recolour", "--license", "CC0-1.0")
    endpoint.script = lambda call: says("Lovely \ud83d") if "shape 21" in call.prompt else None
    return curator


def test_an_import_with_no_valid_checklist_fails_stays_out_and_is_asked_for_again(importer, endpoint):
    first = importer.run("draft")
    assert (first["drafted"], first["skipped"], len(first["failed"])) == (2, 0, 1)
    assert importer.states() == ["failed", "in_review", "in_review"]
    assert importer.run("status")["next"].startswith("1 not completed by the model: run `make stage-3`")
    assert [bool(row["checklist"]) for row in rows_of(importer.release("--preview"))] == [True, True]
    assert importer.run("draft")["model_calls"] == 3
    endpoint.script = lambda call: call.kind == "checklist" and says(f"Hmm.</think>{json.dumps(CHECKLIST)}")
    assert importer.run("draft")["model_calls"] == 2
    assert importer.states() == ["in_review"] * 3


def test_a_failure_that_left_only_its_recipe_is_found(importer, endpoint):
    importer.run("draft")
    with importer.open(write=True) as project:
        project.db.run("DELETE FROM facts WHERE name LIKE 'draft attempts:%'")
        for sample in project.ledger.samples():
            project.ledger.save(replace(sample, reason=""))
    assert "failed" in importer.states()
    endpoint.script = lambda call: None
    assert importer.run("draft")["drafted"] == 1


def test_only_the_part_that_failed_is_asked_for_again(importer, endpoint):
    importer.set(languages=["en", "zh"])
    endpoint.script = lambda call: says("{}") if call.kind == "translate" and "shape 21" in call.prompt else None
    assert len(importer.run("draft")["failed"]) == 1
    endpoint.script = lambda call: says("{}") if call.kind == "checklist" else None
    assert importer.run("draft")["model_calls"] == 1 + 3
    endpoint.script = lambda call: None
    assert importer.run("draft")["model_calls"] == 2


def test_a_person_may_write_the_checklist_instead(importer):
    importer.run("draft")
    importer.run("review")
    importer.fill(*({} if row["checklist"] else {"verdict": "fix", "checklist": LINES} for row in importer.sheet()))
    importer.run("review")
    assert "failed" not in importer.states() and importer.run("draft")["model_calls"] == 0


def test_a_failed_import_can_be_given_up(importer):
    importer.run("draft")
    assert importer.run("draft", "--skip-failed")["failed"] == []
    assert "skipped" in importer.states()


def test_waiting_for_batches_ends_though_the_replies_stay_invalid(importer, endpoint):
    api = BatchApi(endpoint)
    api.instant = True
    finish = api.finish
    api.finish = lambda: finish(answer=lambda call: says("Lovely."))
    assert len(importer.run("draft", "--batch", "--wait", "--every", 0.01)["failed"]) == 3
    assert len(api.requests) == 9


def test_a_preview_before_drafting_says_what_is_lacking(importer):
    importer.run("anonymize")
    assert "3 without a checklist" in importer.error("release", "--preview")
