import json

import pytest

from editwright.taxonomy.tree import presets
from support.curator import editwright


@pytest.fixture(autouse=True)
def outside_any_project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_presets_are_listed():
    listed = {preset["name"]: preset for preset in json.loads(editwright("presets", "--json").out)["presets"]}
    assert list(listed) == list(presets())
    assert (len(listed["gedit"]["tasks"]), listed["gedit"]["samples"]) == (23, 1200)
    assert [name for name, preset in listed.items() if not preset["needs_endpoint"]] == ["grade", "starter"]
    lines = editwright("presets").out.splitlines()
    assert [line.split()[0] for line in lines[1:-1]] == list(presets())
    assert max(map(len, lines)) <= 100


@pytest.mark.parametrize("name", presets())
def test_a_preset_shows_the_images_that_each_task_needs(name):
    shown = editwright("presets", name).out
    assert max(map(len, shown.splitlines())) <= 100
    words = " ".join(shown.split())
    for task in json.loads(editwright("presets", name, "--json").out)["tasks"]:
        needs = "No images. It draws" if task["families"] else task["suitable"]
        assert f"{task['id']} {task['quota']} {task['images']} {needs}" in words
        for number, role in enumerate(task["roles"], 1):
            needs = role["suitable"] or next(iter(role["prompts"]), "")
            assert f"{number}. {role['name']}: {needs}".removesuffix(": ") in words


def test_a_mistyped_preset_is_refused_with_the_nearest():
    result = editwright("presets", "gedti")
    assert result.code == 1 and "Did you mean `gedit`?" in result.err
