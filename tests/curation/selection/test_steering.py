import getpass
import json
import sqlite3

import pytest

from editwright import EditwrightError, Project
from support.curator import task
from support.endpoint import says
from support.meanings import picked, plant, showing
from support.photos import number_of, photo

DOGS = {"prompts": ["a dog"]}
PLACING = {"images": 2, "roles": [{"name": "scene", "prompts": ["a room"]}, {"name": "pet", **DOGS}]}


@pytest.fixture
def kennel(curator):
    """Six dogs and four kitchens, and a task that has picked two of the dogs."""
    plant(curator, showing("a dog", range(1, 7)) | showing("a kitchen", range(7, 11)))
    curator.set_tasks(task(quota=2, pool=DOGS))
    curator.run("collect")
    return curator


def name(number):
    return f"photo-{number}.jpg"


def does_not_apply(reason):
    return says(json.dumps({"applies": False, "reason": reason}))


def test_a_veto_replaces_the_pick_at_once_and_its_undoing_brings_the_same_sample_back(kennel):
    before = kennel.run("picks")["picks"]
    first, second = picked(kennel)
    result = kennel.run("picks", "veto", name(first), "--reason", "out of focus")
    assert result["removed"] == before[:1] and len(result["added"]) == 1
    assert first not in picked(kennel) and second in picked(kennel)
    kennel.run("picks", "veto", name(first), "--undo")
    assert kennel.run("picks")["picks"] == before
    user = getpass.getuser().casefold()
    assert f"vetoed for all tasks by {user}: out of focus\n  veto undone for all tasks" in kennel.why(name(first))


def test_a_veto_for_one_task_leaves_the_others(kennel):
    kennel.set_tasks(task(quota=6, pool=DOGS), task("other", 6, pool=DOGS))
    kennel.run("picks", "veto", name(1), "--task", "other")
    kennel.run("collect")
    assert 1 in picked(kennel) and sorted(picked(kennel, "other")) == [2, 3, 4, 5, 6]
    assert "is vetoed for other" in kennel.error("picks", "veto", name(1), "--task", "recolour", "--undo")


def test_a_pin_takes_a_place_whatever_its_fit_and_gives_it_back(kennel):
    before = picked(kennel)
    (added,) = kennel.run("picks", "pin", "recolour", name(7))["added"]
    assert added["pinned"] and added["fit"] < 0.1 and picked(kennel) == [before[0], 7]
    for command in (["collect"], ["picks", "redo", "recolour"], ["picks", "pin", "recolour", name(7)]):
        kennel.run(*command)
        assert 7 in picked(kennel) and len(picked(kennel)) == 2
    kennel.run("picks", "pin", "recolour", name(7), "--undo")
    assert 7 not in picked(kennel) and len(picked(kennel)) == 2


def test_of_a_pin_and_a_veto_the_later_holds(kennel):
    for command, is_picked in (("pin recolour", True), ("veto", False), ("pin recolour", True), ("veto", False)):
        kennel.run("picks", *command.split(), name(7))
        assert (7 in picked(kennel)) == is_picked
    kennel.run("picks", "veto", name(7), "--undo")
    assert 7 in picked(kennel)


def test_a_redo_follows_the_new_pool_and_keeps_what_people_reviewed(kennel, endpoint):
    kennel.run("draft")
    kennel.run("review")
    reviewed = kennel.fill({"verdict": "accept"})[0]["id"]
    kennel.run("review", "--reviewer", "ann")
    before = kennel.run("picks")["picks"]
    kennel.set_tasks(task(quota=2, pool={"prompts": ["a room"]}))
    assert "picks redo recolour" in kennel.run("collect")["tasks"][0]["advice"][0]
    result = kennel.run("picks", "redo", "recolour")
    assert [pick["id"] for pick in result["removed"]] == [pick["id"] for pick in before if pick["id"] != reviewed]
    assert reviewed in [pick["id"] for pick in kennel.run("picks")["picks"]] and picked(kennel)[1] >= 7


def test_a_redo_that_changes_nothing_keeps_the_drafts(kennel, endpoint):
    kennel.run("draft")
    before = kennel.run("picks")["picks"]
    assert "same as before" in kennel.attempt("picks", "redo", "recolour").out
    assert kennel.run("picks")["picks"] == before and kennel.run("draft")["model_calls"] == 0


def test_a_pin_never_pushes_out_a_reviewed_sample(kennel):
    kennel.run("draft")
    kennel.accept_all()
    before = picked(kennel)
    assert "raise the quota" in kennel.run("picks", "pin", "recolour", name(7))["tasks"][0]["advice"][0]
    assert picked(kennel) == before
    kennel.set_tasks(task(quota=3, pool=DOGS))
    assert picked(kennel) == [*before, 7]


def test_a_redo_gives_a_drained_task_a_new_start_without_what_the_model_refused(kennel, endpoint):
    endpoint.script = lambda call: does_not_apply("No.") if call.is_draft else None
    kennel.set(collect={"max_picks_factor": 1})
    refused = picked(kennel)
    kennel.attempt("draft")
    assert "Too many" in kennel.run("picks")["tasks"][0]["advice"][0]
    kennel.run("picks", "redo", "recolour")
    assert len(picked(kennel)) == 2 and not set(refused) & set(picked(kennel))


def test_pins_take_a_whole_bundle_or_one_member_in_the_role_that_it_fits(kennel):
    kennel.set_tasks(task(quota=3, **PLACING))
    kennel.run("picks", "pin", "recolour", name(8), name(2))
    kennel.run("picks", "pin", "recolour", name(5))
    kennel.run("picks", "pin", "recolour", name(6), "--role", "scene")
    bundles = picked(kennel)
    assert len(bundles) == 3 and (8, 2) in bundles
    assert [scene >= 7 for scene, pet in bundles if pet == 5] == [True]
    assert [pet < 7 for scene, pet in bundles if scene == 6] == [True]
    assert "Name one whole bundle" in kennel.error("picks", "pin", "recolour", name(1), name(2), name(3))
    assert "scene, pet" in kennel.error("picks", "pin", "recolour", name(1), "--role", "dog")


@pytest.mark.parametrize("slot", [0, 1])
@pytest.mark.parametrize("by", ["veto", "model"])
def test_a_failed_bundle_keeps_its_good_member(kennel, endpoint, slot, by):
    kennel.set_tasks(task("place", 1, **PLACING))
    kennel.run("collect")
    (before,) = picked(kennel, "place")

    def refuse(call):
        if call.is_draft and number_of(call.images[slot]) == before[slot]:
            return does_not_apply(f"Image {slot + 1} is too dark.")
        return None

    endpoint.script = refuse
    kennel.run(*(["picks", "veto", name(before[slot])] if by == "veto" else ["draft"]))
    (after,) = picked(kennel, "place")
    assert after[slot] != before[slot] and after[1 - slot] == before[1 - slot]


@pytest.mark.parametrize("by", ["veto", "model"])
def test_a_refusal_moves_the_next_picks_away_from_its_like(curator, endpoint, by):
    toys = showing("a dog", range(1, 7), plush=0.8)
    plant(curator, toys | showing("a dog", range(7, 11), 0.3, fur=0.9))
    curator.set_tasks(task(quota=1, pool=DOGS))
    curator.run("collect")
    assert picked(curator)[0] in toys
    endpoint.script = lambda call: does_not_apply("A toy.") if call.is_draft and call.photo in toys else None
    curator.run(*(["picks", "veto", name(picked(curator)[0])] if by == "veto" else ["draft"]))
    curator.set_tasks(task(quota=4, pool=DOGS))
    curator.run("collect")
    assert sorted(picked(curator)) == [7, 8, 9, 10]


def test_a_pin_lifts_images_like_it_over_the_limit(curator):
    plant(curator, showing("a dog", [1, 2, 3], 0.2, husky=0.97) | showing("a bridge", [4, 5]))
    curator.set_tasks(task(quota=3, pool=DOGS | {"min_fit": 0}))
    curator.run("collect")
    best = max(pick["fit"] for pick in curator.run("picks")["picks"])
    curator.set_tasks(task("strict", 4, pool=DOGS | {"min_fit": best + 0.01}, guidance="Other."))
    assert curator.run("collect")["added"] == 0
    curator.run("picks", "pin", "strict", name(1))
    assert sorted(picked(curator, "strict")) == [1, 2, 3]


def test_steers_follow_a_renamed_task_and_cannot_be_rewritten(kennel):
    kennel.run("picks", "pin", "recolour", name(7))
    kennel.set_tasks(task("tint", 2, pool=DOGS, aliases=["recolour"]))
    kennel.run("collect")
    assert 7 in picked(kennel, "tint")
    with kennel.open(write=True) as project:
        for sql in ("DELETE FROM steers", "UPDATE steers SET person = 'eve'"):
            with pytest.raises(sqlite3.IntegrityError, match="append-only"):
                project.db.run(sql)


def test_a_wrong_name_says_the_cause_and_records_nothing(kennel):
    photo(20, (80, 64)).save(kennel.root / "photos/small.png")
    kennel.run("collect")
    assert "Did you mean `recolour`?" in kennel.error("picks", "redo", "recolor")
    assert "Did you mean `photo-1.jpg`?" in kennel.error("picks", "veto", name(2), "photo1.jpg")
    assert "too small" in kennel.error("picks", "pin", "recolour", "small.png")
    assert "is not pinned" in kennel.error("picks", "pin", "recolour", name(1), "--undo")
    assert "is not vetoed" in kennel.error("picks", "veto", name(2), "--undo")


def test_python_steers_as_the_commands_do(kennel):
    project = Project.open(kennel.root)
    first = project.picks()["files"][0][0]
    assert [pick.files for pick in project.veto([first], task="recolour").removed] == [[first]]
    assert project.pin("recolour", kennel.root / "photos" / name(7)).added[0].pinned
    project.redo("recolour")
    assert project.picks("recolour").to_dicts() == kennel.run("picks")["picks"]
    with pytest.raises(EditwrightError, match="`files` takes"):
        project.veto(7)
