import pytest

from support.curator import task
from support.imports import import_rows


def card_of(curator):
    return (curator.release("--preview") / "README.md").read_text()


@pytest.mark.parametrize("protocol", ["viescore", "imgedit", "kris", "rise"])
def test_a_task_under_a_published_protocol_reaches_a_card_that_names_its_judge(curator, protocol):
    curator.set_tasks(task(quota=1, protocol=protocol))
    curator.draft()
    card = card_of(curator)
    assert f"- `{protocol}`: " in card and "The intended judge is stand-in." in card


@pytest.mark.parametrize("protocol", ["similarity", "iou"])
def test_a_release_that_needs_no_judge_names_none_and_counts_samples_with_no_target(curator, protocol):
    curator.set_tasks(task(protocol=protocol))
    import_rows(curator, {1: "a", 2: "b"}, targets=True)
    card = card_of(curator)
    assert "asks no judge" in card
    assert not any(words in card for words in ("--judge-url", "intended judge", "yes/no", "no target image"))
    curator.run("gallery")
    assert len(list((curator.root / "reports/gallery/images").iterdir())) == 4

    import_rows(curator, {3: "c"})
    assert "no target image for 1 of its samples" in card_of(curator)


def test_a_release_that_is_judged_in_part_names_its_judge(curator):
    curator.set_tasks(task(), task("exact", protocol="iou"))
    import_rows(curator, {1: "a"})
    import_rows(curator, {2: "b"}, "exact", targets=True)
    assert "The intended judge is stand-in." in card_of(curator)
