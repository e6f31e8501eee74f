import pytest

from editwright.taxonomy.tree import presets
from editwright.workflows.curating.taxonomy import check_taxonomy
from support.curator import task
from support.imports import import_rows

RUBRIC = {"knowledge": "It is true to life."}


def warnings_of(curator):
    return " ".join(warning for warning in check_taxonomy(curator.root).warnings if "is scored by" in warning)


@pytest.mark.parametrize(
    ("keys", "warning"),
    [
        ({"protocol": "iou"}, "Set `target: required`"),
        ({"protocol": "similarity", "target": "none"}, "Set `target: required`"),
        ({"protocol": "viescore", "rubric": RUBRIC}, 'ignores "knowledge"'),
        ({"protocol": "rise", "rubric": {"reasoning": "It is right."}}, 'ignores "reasoning"'),
        ({"protocol": "kris", "rubric": RUBRIC | {"style": "It is pretty."}}, 'ignores "style"'),
        ({"protocol": "imgedit", "rubric": RUBRIC, "rubric_weights": {"knowledge": 2}}, "ignores its `rubric_weights`"),
    ],
)
def test_stage_1_warns_of_a_task_that_does_not_suit_its_protocol(curator, keys, warning):
    curator.set_tasks(task(**keys))
    assert warning in warnings_of(curator)


def test_stage_1_passes_tasks_that_suit_their_protocols(curator):
    curator.set_tasks(
        *(task(name, protocol=name) for name in ("viescore", "rise")),
        *(task(name, protocol=name, rubric=RUBRIC) for name in ("imgedit", "kris")),
        *(task(name, protocol=name, target="required") for name in ("similarity", "iou")),
    )
    assert not warnings_of(curator)


@pytest.mark.parametrize("preset", presets())
def test_presets_suit_their_protocols(curator, preset):
    (curator.root / "taxonomy.yaml").write_text(f"format: 1\nextends: [{preset}]\n")
    assert not warnings_of(curator)


def test_an_imported_task_is_warned_of_only_once_a_sample_lacks_its_target(curator):
    curator.set_tasks(task(protocol="iou"))
    import_rows(curator, {1: "a"}, targets=True)
    assert not warnings_of(curator)
    import_rows(curator, {2: "b"})
    assert "Import them with a `target`" in warnings_of(curator)
