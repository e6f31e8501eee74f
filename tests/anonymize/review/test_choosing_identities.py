"""A checker's choice among identities, in the sheet. To the tiny back end, a face is a red square."""

import base64
import json
import re

import numpy as np
import pytest
from PIL import Image

from editwright.anonymize.review.board import FaceBoard
from editwright.anonymize.swapping.gate import Gate
from editwright.anonymize.swapping.store import versions_of
from editwright.anonymize.swapping.treatment import Swapper
from editwright.core.formats.hashing import digest_bytes
from editwright.core.formats.tables import write_csv
from editwright.core.samples.records import Decision, Mark, Verdict
from support.curator import rows_of, task
from support.faces import answer, checks, clearance_of, pixels_of, with_red_squares
from support.tiny_insightface import red_square_photo


@pytest.fixture
def checked(curator, endpoint, tiny_backend):
    """A sample whose first swap waits for its check."""
    with_red_squares(curator, endpoint, [red_square_photo(1)]).run("anonymize")
    return curator


@pytest.fixture
def offered(checked):
    answer(checked, verdict="retry")
    checked.run("anonymize")
    return checked


def versions(curator):
    (status, *_) = curator.sample_statuses()
    with curator.open() as project:
        return versions_of(project, status, project.ledger.marks())


def pick_a_photo_like(curator, option):
    """A later pick whose face is between the original and this option's, and so matches both."""
    with curator.open() as project:
        swapped = np.asarray(project.assets.open(option[0]))
    between = (np.asarray(red_square_photo(1)) / 2 + swapped / 2).astype(np.uint8)
    Image.fromarray(between).save(curator.root / "photos/between.png")
    curator.set_tasks(task(quota=2))
    curator.run("collect")


def test_alternatives_are_made_only_on_request_and_the_chosen_bytes_are_released(checked, monkeypatch):
    first = clearance_of(checked)
    assert first.options == () and len(versions(checked)) == 1
    answer(checked, verdict="B")
    assert "identity B is not on offer" in checked.error("anonymize")
    answer(checked, verdict="retry")
    checked.accept_all()
    assert checked.run("anonymize")["unchecked"] == 1
    options = clearance_of(checked).options
    assert len({first.outputs, *options}) == 4 and checks(checked)[0]["options"] == "A, B, C"
    assert all(face.distance >= 1.265 for (outcome,) in versions(checked) for face in outcome.faces)
    assert "1 faces not checked" in checked.error("release")

    monkeypatch.setattr(Swapper, "treat", None)  # Nothing below swaps again.
    answer(checked, verdict="accept")
    assert "name the one to accept" in checked.error("anonymize")
    answer(checked, verdict=" c ", reason="the calmest")
    result = checked.run("anonymize")
    assert (result["recorded"], result["unchecked"]) == ({"choose": 1}, 0)
    (row,) = rows_of(checked.release())
    assert f"{digest_bytes(row['source_images'][0]['bytes'])}.png" == options[2][0] and row["faces"]["checked"]
    assert "a checker chose identity C" in checked.why("0.png") and "the calmest" in checked.why("0.png")


def test_the_page_shows_each_option_under_its_letter_and_then_only_the_choice(offered):
    def nearest_options():
        page = (offered.root / "reports/faces.html").read_text()
        shown = re.findall(r'class="after" data-image="1" src="[^,]+,([^"]+)".*?Image, ([\w ]+)<', page, re.DOTALL)
        errors = {
            name: [abs(pixels_of(base64.b64decode(data)) - image).mean() for image in images] for data, name in shown
        }
        return {name: int(np.argmin(error)) for name, error in errors.items()}

    with offered.open() as project:
        images = [np.asarray(project.assets.open(asset), int) for (asset,) in clearance_of(offered).options]
    assert nearest_options() == {"identity A": 0, "identity B": 1, "identity C": 2}
    answer(offered, verdict="identity b")
    offered.run("anonymize")
    assert nearest_options() == {"after": 1}


def test_a_person_has_one_identity_in_each_option(curator, endpoint, tiny_backend):
    moved = Image.fromarray(np.roll(red_square_photo(1), 60, axis=1))
    with_red_squares(curator, endpoint, [red_square_photo(1), moved], quota=1, images=2).run("anonymize")
    answer(curator, verdict="retry")
    curator.run("anonymize")
    faces = np.array([[outcome.faces[0].embeddings[0] for outcome in version] for version in versions(curator)])
    within = np.linalg.norm(faces[:, 0] - faces[:, 1], axis=1)
    between = np.linalg.norm(faces[:, 0] - np.roll(faces[:, 0], 1, axis=0), axis=1)
    assert len(faces) == 3 and within.max() < between.min() / 2


def test_none_of_these_gives_three_others_and_a_rejection_still_holds_back(offered):
    first = clearance_of(offered).options
    answer(offered, verdict="retry")
    offered.run("anonymize")
    assert len({*first, *clearance_of(offered).options}) == 6
    answer(offered, verdict="reject", reason="all look odd")
    assert offered.run("anonymize")["held_back"] == 1


def test_a_choice_outlasts_lost_swaps_and_a_new_instruction_which_needs_a_new_approval(offered):
    options = clearance_of(offered).options
    answer(offered, verdict="B")
    offered.run("anonymize")
    with offered.open(write=True) as project:
        project.assets.path(options[1][0]).unlink()
        project.db.run("DELETE FROM treatments")
        project.db.run("DELETE FROM clearances")
    assert offered.run("anonymize")["unchecked"] == 0 and clearance_of(offered).outputs == options[1]

    offered.set(review={"solo": True})
    offered.run("review")
    offered.fill({"verdict": "fix", "instruction_en": "Paint the square green."})
    offered.run("review")
    assert offered.run("anonymize")["unchecked"] == 1 and clearance_of(offered).outputs == options[1]
    answer(offered, verdict="accept")
    assert offered.run("anonymize")["unchecked"] == 0


def test_a_later_pick_replaces_the_option_that_it_matches_and_an_answer_on_the_old_ones_is_refused(offered):
    before = clearance_of(offered).options
    (stale,) = checks(offered)
    pick_a_photo_like(offered, before[1])
    offered.run("anonymize")
    after = clearance_of(offered).options
    assert len(after) == 3 and before[1] not in after and set(before) & set(after)
    write_csv(offered.root / "faces.csv", list(stale), [stale | {"verdict": "B"}])
    assert "changed since" in offered.error("anonymize") and clearance_of(offered).awaits_choice


@pytest.mark.parametrize(("matched", "unchecked"), [(0, 0), (1, 1)])
def test_a_later_pick_voids_a_choice_only_if_it_matches_the_chosen_face(offered, matched, unchecked):
    options = clearance_of(offered).options
    answer(offered, verdict="B")  # It is taken in by the same run that meets the new pick.
    pick_a_photo_like(offered, options[matched])
    assert offered.run("anonymize")["unchecked"] == unchecked
    clearance = clearance_of(offered)
    assert (clearance.outputs == options[1]) is not bool(unchecked) and clearance.awaits_choice is bool(unchecked)


def test_with_a_quorum_the_first_choice_stands_and_another_is_no_approval_of_it(offered):
    offered.set(anonymize={"quorum": 2})
    options = clearance_of(offered).options
    (row,) = checks(offered)
    rows = [row | {"verdict": "C", "reviewer": "ann"}, row | {"verdict": "A", "reviewer": "bo"}]
    write_csv(offered.root / "faces.csv", list(row), rows)
    assert offered.run("anonymize")["unchecked"] == 1 and clearance_of(offered).outputs == options[2]
    answer(offered, verdict="accept", reviewer="ann")
    assert offered.run("anonymize")["unchecked"] == 1
    answer(offered, verdict="accept", reviewer="bo")
    assert offered.run("anonymize")["unchecked"] == 0


def test_a_changed_answer_moves_the_choice_and_a_box_on_any_option_counts(offered):
    (row,) = checks(offered)
    options = clearance_of(offered).options

    def say(key, **fields):
        with offered.open(write=True) as project:
            FaceBoard(project).receive(Decision(key, "faces", row["shown"], row["id"], "ann", Verdict.IGNORED), fields)
        return offered.run("anonymize")

    say("first", verdict=["identity A"])
    assert say("second", verdict=["identity C"])["unchecked"] == 0 and clearance_of(offered).outputs == options[2]
    result = say("third", verdict=["identity C"], box1c=[{"x": 80, "y": 5, "width": 15, "height": 15}])
    assert (result["blurred"], result["unchecked"]) == (1, 1) and clearance_of(offered).awaits_choice


def test_a_treatment_that_fails_the_gate_is_not_offered(checked, monkeypatch):
    treat = Swapper.treat

    def failing_at_first(self, photos, gate, seed, store):
        with monkeypatch.context() as patch:
            if seed[-1] < 3:
                patch.setattr(Gate, "passes", lambda *_: False)
            return treat(self, photos, gate, seed, store)

    monkeypatch.setattr(Swapper, "treat", failing_at_first)
    answer(checked, verdict="retry")
    assert checked.run("anonymize")["swapped"] == 1 and checks(checked)[0]["options"] == "A, B"
    answer(checked, verdict="C")
    assert "identity C is not on offer" in checked.error("anonymize")


def test_with_no_face_to_swap_there_is_no_choice(checked):
    answer(checked, verdict="not a face", boxes="1: 25 25 45 50")
    checked.run("anonymize")
    answer(checked, verdict="retry")
    assert checked.run("anonymize")["unchecked"] == 1 and clearance_of(checked).options == ()


def test_a_retry_that_an_earlier_release_stored_keeps_its_one_swap_and_its_approval(checked, monkeypatch):
    first = clearance_of(checked)
    with checked.open(write=True) as project:
        project.ledger.add_marks([Mark("sheet:0:old", first.sample, "retry")])
    checked.run("anonymize")
    second = clearance_of(checked)
    assert second.options == () and second.outputs != first.outputs
    answer(checked, verdict="accept")
    checked.run("anonymize")
    with checked.open(write=True) as project:  # Take out the fields that it did not write.
        for table, fields in (("clearances", "options|chosen|finished|unanswered"), ("treatments", r"\w*finished\w*")):
            for rowid, record in project.db.rows(f"SELECT rowid, record FROM {table}"):
                old = re.sub(rf', "({fields})": (\[\]|""|\w+)', "", record)
                assert json.loads(old) != json.loads(record)
                project.db.run(f"UPDATE {table} SET record = ? WHERE rowid = ?", old, rowid)
        project.db.set_fact("faces-checked", None)
    monkeypatch.setattr(Swapper, "treat", None)
    assert checked.run("anonymize")["unchecked"] == 0 and clearance_of(checked) == second
