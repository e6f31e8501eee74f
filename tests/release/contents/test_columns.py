"""A column for each language, and difficulty and skills from the draft to the report."""

import json
from dataclasses import replace

import pytest

from editwright.core.samples.records import Challenge
from editwright.release.contents.manifest import read_manifest
from editwright.release.verify import _row_differences
from support.curator import rows_of, task
from support.endpoint import draft_json, says
from support.scoring import Consumer

HARD = Challenge(difficulty="hard", why="Three <b>like</b> shapes.", skills=("counting", "a|b"))
EASY = Challenge(difficulty="easy", skills=("counting",))


def rate(curator, *challenges):
    with curator.open(write=True) as project:
        drafts = [sample for sample in project.ledger.samples() if not sample.imported]
        for sample, challenge in zip(drafts, challenges, strict=True):
            revision = project.ledger.current(sample)
            content = revision.content.model_copy(update={"challenge": challenge})
            id = project.ledger.add_revision(revision.model_copy(update={"content": content}))
            project.ledger.save(replace(sample, revision=id))


@pytest.fixture
def rated(curator):
    curator.set_tasks(task(), {"id": "mazes", "name": "Mazes", "quota": 1, "families": ["maze"]})
    curator.draft()
    rate(curator, HARD, EASY, None)
    return curator.release("--preview")


def test_each_language_has_a_plain_column(curator, endpoint, load):
    curator.set(languages=["en", "zh-TW"])
    endpoint.script = lambda call: call.is_draft and says(draft_json(call.photo).replace('"zh"', '"zh-TW"'))
    curator.draft()
    release = curator.release("--preview")
    row = load(release)[0]
    assert [row["instruction_en"], row["instruction_zh_tw"]] == [item["text"] for item in row["instructions"]]
    assert all("instruction_zh_tw" in (release / name).read_text() for name in ("README.md", "croissant.json"))
    assert curator.run("verify", release)["samples"] == 3
    manifest = read_manifest(release)
    changed = rows_of(release)[0] | {"instruction_zh_tw": "七"}
    (difference,) = _row_differences(changed, manifest.samples[0], manifest.language_columns, preview=True)
    assert "another instruction" in difference


def test_difficulty_reaches_the_rows_and_the_card_and_makes_no_sample_a_rendered_one(rated, curator, load):
    rows = load(rated)
    assert list(rows["difficulty"][:3]) == ["hard", "easy", None] and rows["difficulty"][3]
    assert list(rows["family"]) == [None, None, None, "maze"]
    assert (rows[0]["skills"], rows[0]["difficulty_reason"]) == (["counting", "a|b"], HARD.why)
    card = (rated / "README.md").read_text()
    assert "A model judged the difficulty" in card and "| `recolour` | 1 | 0 | 1 |" in card
    assert "A program drew 1 of the samples" in card and "test/skills" in (rated / "croissant.json").read_text()
    assert curator.run("verify", rated)["samples"] == 4


def test_another_difficulty_is_a_patch_and_needs_no_newer_format(curator):
    curator.set(evaluate={"rank_by": "score", "jpeg_quality": 95})
    curator.draft()
    rate(curator, EASY, EASY, HARD)
    curator.accept_all()
    first = curator.release()
    assert json.loads((first / "manifest.json").read_text())["format"] == 2 and "family" not in rows_of(first)[0]
    report = curator.run("release", "--dry-run")["readiness"]
    assert report["difficulty"] == {"easy": 2, "medium": 0, "hard": 1, "unrated": 0}
    assert [finding["kind"] for finding in report["findings"]] == ["easy"]
    curator.set_tasks(task(difficulty={"easy": 3, "hard": 1}))
    curator.run("taxonomy")
    assert curator.run("release", "--dry-run")["readiness"]["findings"] == []
    rate(curator, HARD, EASY, HARD)
    curator.accept_all()
    assert curator.release().name == "v1.0.1"


def test_the_report_has_scores_by_difficulty_and_by_skill(curator, endpoint, tmp_path):
    curator.draft()
    rate(curator, HARD, EASY, None)
    consumer = Consumer(tmp_path / "consumer", curator.release("--preview"), endpoint)
    consumer.add("model", [10, 90, 90])
    consumer.evaluate()
    markdown = (consumer.out / "leaderboard.md").read_text()
    assert "| easy | 1 | 100.0 |\n| hard | 1 | 0.0 |\n" in markdown and "| counting | 2 | 50.0 |" in markdown
    page = (consumer.out / "report.html").read_text()
    assert "By difficulty" in page and "By skill" in page and "By subset" not in page


@pytest.mark.real
def test_the_gallery_shows_and_filters_by_difficulty_and_skill(rated, curator, browser):
    page = browser.new_page()
    page.goto(f"file://{curator.run('gallery')['page']}")
    page.select_option("#skill", "counting")
    assert page.inner_text("#count") == "2 of 4 samples"
    page.select_option("#difficulty", "hard")
    assert page.inner_text("#count") == "1 of 4 samples" and "rendered" not in page.inner_text(".tile")
    page.click(".tile")
    assert page.inner_text("dialog .difficulty") == f"Difficulty, as a model judged it: hard. {HARD.why}"
