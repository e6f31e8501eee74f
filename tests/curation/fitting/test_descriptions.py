import json

import pytest

from support.curator import task
from support.endpoint import fails, says
from support.meanings import picked, plant, showing

FRUIT = {"prompts": ["fruit"], "needs": ["countable"]}


def described(call, **changes):
    seen = {"people": 0, "face": False, "objects": 3, "alike": 1 + 2 * (call.photo % 2), "isolated": False, "text": ""}
    return says(json.dumps(seen | changes))


@pytest.fixture
def orchard(curator, endpoint):
    """Eight photos of fruit, of which the odd ones can be counted, and two of bridges."""
    plant(curator, showing("fruit", range(1, 9)) | showing("a bridge", [9, 10]))
    endpoint.script = described
    return curator


def test_an_image_is_described_once_for_all_tasks_and_only_if_it_is_a_candidate(orchard, endpoint):
    orchard.set_tasks(task(quota=5, pool=FRUIT), task("move", 8, pool=FRUIT | {"needs": ["several-objects"]}))
    assert orchard.run("collect")["usage"]["calls"] == 8
    assert sorted(picked(orchard)) == [1, 3, 5, 7] and len(picked(orchard, "move")) == 8
    orchard.run("collect")
    assert sorted(call.photo for call in endpoint.calls) == list(range(1, 9))
    assert '"alike": 1' in orchard.why("photo-2.jpg")


def test_why_names_the_need_that_an_image_failed(orchard):
    orchard.set_tasks(task(quota=5, pool=FRUIT))
    orchard.run("collect")
    assert "passed over for recolour: the model sees no group of 2 to 8" in orchard.why("photo-2.jpg")


def test_the_likeliest_are_described_first_and_no_more_than_are_needed(curator, endpoint):
    plant(curator, showing("fruit", [2, 4, 6, 8], 0.05) | showing("fruit", [1, 3]))
    endpoint.script = described
    curator.set_tasks(task(quota=1, pool=FRUIT | {"min_fit": 0}))
    curator.run("collect")
    assert sorted(call.photo for call in endpoint.calls) == [1, 3]


def test_a_spent_allowance_leaves_the_task_short_and_says_how_to_go_on(orchard, endpoint):
    endpoint.script = lambda call: described(call, alike=0)
    orchard.set(collect={"describe_factor": 2})
    orchard.set_tasks(task(quota=2, pool=FRUIT))
    for _ in range(2):
        assert "`describe_factor`" in orchard.run("collect")["tasks"][0]["advice"][0]
    assert len(endpoint.calls) == 4 and picked(orchard) == []


def test_a_budget_stops_describing_and_the_next_run_goes_on(orchard, endpoint):
    orchard.set_tasks(task(quota=4, pool=FRUIT))
    assert orchard.run("collect", "--budget", 3)["short"] and len(endpoint.calls) == 3
    assert orchard.run("collect")["short"] == {} and len(endpoint.calls) == 8


@pytest.mark.parametrize("reply", [says("A lovely picture."), says("", refusal="No.")], ids=["prose", "refusal"])
def test_an_image_with_no_valid_description_is_picked_after_the_confirmed_ones(orchard, endpoint, reply):
    endpoint.script = lambda call: reply if call.photo == 2 else described(call)
    for quota, expected in ((4, [1, 3, 5, 7]), (6, [1, 2, 3, 5, 7])):
        orchard.set_tasks(task(quota=quota, pool=FRUIT))
        orchard.run("collect")
        assert sorted(picked(orchard)) == expected
    assert "described by" not in orchard.why("photo-2.jpg")


def test_with_a_broken_endpoint_or_none_the_queries_decide_and_it_is_said(orchard, endpoint):
    endpoint.script = lambda call: fails(401, "bad key")
    orchard.set_tasks(task(quota=2, pool=FRUIT))
    assert "go unchecked" in orchard.attempt("collect").err and len(picked(orchard)) == 2
    orchard.set(vlm={"url": ""})
    assert "go unchecked" in orchard.attempt("collect").err


def test_picks_with_no_valid_description_are_named_and_a_redo_asks_again(orchard, endpoint):
    endpoint.script = lambda call: says("not json")
    orchard.set_tasks(task(quota=2, pool=FRUIT))
    assert "not confirmed the `needs` of 2 picks" in orchard.run("collect")["tasks"][0]["advice"][0]
    endpoint.script = described
    assert orchard.run("picks", "redo", "recolour")["tasks"][0]["advice"] == []
    assert [number % 2 for number in picked(orchard)] == [1, 1]
