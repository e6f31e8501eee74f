"""Tasks that name families, from stage 1 to a release."""

import json
import shutil
from collections import Counter

import pytest

import editwright
from support.curator import CHECKOUT, bytes_in, rows_of, task
from support.endpoint import says

# Quick to draw. It has twelve problems.
DOTS = """
from editwright.curation.rendering import Family, Problem

def problem(draws, difficulty):
    dots = 1 + 4 * difficulty + draws.randrange(4)
    return Problem(dots, dots + 20, [40, 41], [("Add twenty.", "加二十。")], ["More?", "Twenty?"], "Count.")

def draw(canvas, dots):
    canvas.circle(canvas.area.centre, 3 * dots, canvas.style.ink)

FAMILY = Family("dots", problem, draw)
"""


def drawn(quota, *families, id="figures"):
    return {"id": id, "name": id.title(), "quota": quota, "families": list(families or ["dots.py"])}


@pytest.fixture
def drawer(curator):
    """A curator with no photos, and models that cannot be had."""
    curator.set(sources=[], collect={"embedder": "none/such"}, vlm={"url": "", "model": "none/such"})
    (curator.root / "dots.py").write_text(DOTS)
    return curator


def ids(curator):
    return [pick["id"] for pick in curator.run("picks")["picks"]]


def test_families_fill_a_task_with_no_photo_and_no_model_through_to_a_release(drawer, load):
    drawer.set(languages=["zh", "en"], anonymize={"policy": "auto"})
    drawer.set_tasks(drawn(4, "maze", "receipt-total"))
    assert drawer.run("taxonomy")["warnings"] == []
    assert drawer.run("collect")["added"] == 4 and drawer.run("draft")["model_calls"] == 0
    picks = drawer.run("picks")["picks"]
    assert Counter(pick["family"] for pick in picks) == {"maze": 2, "receipt-total": 2}
    assert {pick["difficulty"] for pick in picks} == {"easy", "medium", "hard"}
    assert "family maze, difficulty easy" in drawer.why(picks[0]["id"])
    assert "Rendered: 4 in figures" in drawer.attempt("status").out
    drawer.run("review")
    assert "Rendered: family maze" in next(drawer.root.rglob("review*.html")).read_text()
    drawer.fill(
        *[{"verdict": "accept"}] * 3, {"verdict": "fix", "instruction_en": "Mend it.", "instruction_zh": "修好它。"}
    )
    drawer.set(review={"solo": True})
    drawer.run("review", "--reviewer", "first")
    drawer.accept_all()

    release = drawer.release()
    rows = load(release)
    assert drawer.run("verify", release)["samples"] == 4 and "Mend it." in str(rows["instructions"][:])
    for column, value in {"protocol": "exact", "license": "CC0-1.0", "anonymization": "rendered"}.items():
        assert set(rows[column]) == {value}
    assert rows[0]["source_images"][0].format == "PNG"
    assert [bool(row["readings"]) for row in rows] == [row["family"] == "receipt-total" for row in rows]
    manifest = json.loads((release / "manifest.json").read_text())
    assert manifest["format"] == 3 and list(manifest["protocols"]) == ["exact"]
    assert "| maze | exact | 1 |" in (release / "README.md").read_text()
    drawer.run("gallery")
    assert "rendered: maze, easy" in (drawer.root / "reports/gallery/index.html").read_text()
    assert drawer.run("release")["written"] is False


def test_a_release_hands_readings_and_groups_to_scoring(drawer):
    drawer.set_tasks(drawn(1, "receipt-total"))
    drawer.run("collect")
    release = drawer.release("--preview")
    (case,) = editwright.evaluate(release, controls=True, project=drawer.root)._results.plan.cases
    assert case.groups == ("family receipt-total", "difficulty easy") and case.protocol == "exact"
    assert case.readings[0].text in case.rationale


def test_a_higher_quota_keeps_ids_a_rejection_is_replaced_and_no_problem_comes_twice(drawer):
    drawer.set_tasks(drawn(2))
    drawer.run("collect")
    first = ids(drawer)
    assert drawer.run("collect")["added"] == 0
    drawer.set_tasks(drawn(5))
    assert drawer.run("draft")["drafted"] == 3 and ids(drawer)[:2] == first
    drawer.run("review")
    drawer.fill({"verdict": "reject", "reason": "unclear"})
    drawer.run("review")
    assert drawer.states() == ["in_review"] * 5 + ["rejected"]
    assert len({status.rendering.problem for status in drawer.sample_statuses()}) == 6


def test_a_family_that_runs_out_of_problems_leaves_its_task_short(drawer, monkeypatch):
    monkeypatch.setattr("editwright.curation.rendering.drawing._MOST_REPEATS", 2)
    (drawer.root / "dots.py").write_text(DOTS.replace("randrange(4)", "randrange(1)"))
    drawer.set_tasks(drawn(5))
    collected = drawer.run("collect")
    assert collected["short"] == {"figures": 2} and "no other problem" in collected["tasks"][0]["advice"][0]


def test_figures_can_be_vetoed_redone_withdrawn_and_restored_with_no_embedder(drawer):
    drawer.set_tasks(drawn(2))
    drawer.run("collect")
    (file,) = drawer.run("picks")["picks"][0]["files"]
    assert len(drawer.run("picks", "veto", file)["added"]) == 1
    assert "remove its `families`" in drawer.error("picks", "pin", "figures", file)
    assert len(drawer.run("picks", "redo", "figures")["added"]) == 2
    images = bytes_in(drawer.root / "work/images")
    shutil.rmtree(drawer.root / "work/images")
    drawer.run("collect")
    restored = bytes_in(drawer.root / "work/images")
    assert len(restored) == 4 and restored.items() <= images.items()
    assert len(drawer.run("withdraw", ids(drawer)[0])["samples"]) == 1


@pytest.mark.parametrize(
    ("edit", "review"),
    [
        ({"verdict": "accept"}, {"reviewed": 3, "spot-checked": 2}),
        ({"verdict": "reject", "reason": "wrong"}, {"reviewed": 2}),
        ({"verdict": "fix", "instruction_en": "Add a score."}, {"reviewed": 2}),
    ],
)
def test_a_reviewed_share_stands_for_its_family_unless_it_has_a_fault(drawer, edit, review):
    drawer.set(review={"rendered_share": 0.5})
    drawer.set_tasks(drawn(5))
    drawer.run("collect")
    drawer.run("review")
    assert len(drawer.sheet()) == 3 and "approved" not in drawer.states()
    drawer.fill(edit, {"verdict": "accept"}, {"verdict": "accept"})
    drawer.run("review")
    release = drawer.release()
    assert Counter(row["review"] for row in rows_of(release)) == review
    assert ("spot-checked" in (release / "README.md").read_text()) == ("spot-checked" in review)
    assert len(drawer.sheet()) == 5 - sum(review.values())


def test_held_out_figures_come_from_a_seed_that_stays_in_the_project(drawer, tmp_path):
    drawer.set_tasks(drawn(1))
    drawer.run("collect")
    guessable = ids(drawer)
    drawer.set(release={"held_out": 0.75})
    drawer.set_tasks(drawn(4))
    shutil.copytree(drawer.root, tmp_path / "guess")
    drawer.run("collect")
    public = drawer.release("--preview")
    private = drawer.root / "held-out" / public.name
    assert [row["id"] for row in rows_of(public)] == guessable and len(rows_of(private)) == 3
    seed = (drawer.root / ".env").read_text().partition("HELD_OUT_SEED=")[2].strip().encode()
    assert len(seed) == 32 and not any(seed in data for data in (bytes_in(public) | bytes_in(private)).values())
    images = bytes_in(drawer.root / "work/images")
    drawer.root = tmp_path / "guess"
    drawer.run("collect")
    assert len(images.keys() & bytes_in(drawer.root / "work/images").keys()) <= 4
    assert not {row["id"] for row in rows_of(private)} & set(ids(drawer))


def test_a_task_keeps_its_photos_when_it_takes_up_families_and_goes_back_to_photos_without(curator):
    (curator.root / "dots.py").write_text(DOTS)
    curator.draft()
    before = [status.sample for status in curator.sample_statuses()]
    curator.set_tasks(task(quota=4, families=["dots.py"]))
    assert curator.draft()["model_calls"] == 0
    assert [status.sample for status in curator.sample_statuses() if not status.rendering] == before
    rows = rows_of(curator.release("--preview"))
    assert [(row["protocol"], row["family"]) for row in rows] == [("atomic", None)] * 3 + [("exact", "dots")]
    curator.set_tasks(task(quota=4))
    curator.draft()
    assert curator.states() == ["in_review"] * 4 + ["set_aside"]


def test_another_language_is_translated_as_for_an_import(curator, endpoint):
    endpoint.script = lambda call: says(json.dumps({"de": "Bitte korrigiere die Summe auf dieser Quittung."}))
    curator.set(languages=["en", "de"])
    curator.set_tasks(drawn(1, "receipt-total"))
    curator.draft()
    (row,) = rows_of(curator.release("--preview"))
    assert [text["language"] for text in row["instructions"]] == ["en", "de"] and row["readings"]
    assert row["drafted_by"] == "render:receipt-total, completed by a model"


def test_the_example_of_a_family_is_short_and_fills_a_task(drawer):
    example = CHECKOUT / "examples/clock_hands.py"
    shutil.copy(example, drawer.root)
    drawer.set_tasks(drawn(3, "clock_hands.py"))
    drawer.run("collect")
    rows = rows_of(drawer.release("--preview"))
    assert [(row["family"], row["protocol"]) for row in rows] == [("clock-hands", "reasoning")] * 3
    assert len(example.read_text().splitlines()) <= 40


@pytest.mark.parametrize(
    ("family", "code", "command", "message"),
    [
        ("mase", "", "taxonomy", 'there is no family "mase". Did you mean `maze`'),
        ("gone.py", "", "taxonomy", "gone.py does not exist"),
        ("dots.py", "\n1 / 0", "taxonomy", "dots.py:2: ZeroDivisionError"),
        ("dots.py", "", "taxonomy", 'must end with `FAMILY = Family("dots"'),
        ("dots.py", DOTS.replace("circle", "ring"), "collect", "dots.py:9: AttributeError"),
    ],
)
def test_a_wrong_family_is_reported_with_its_place(drawer, family, code, command, message):
    (drawer.root / "dots.py").write_text(code)
    drawer.set_tasks(drawn(1, family))
    assert message in drawer.error(command)


def test_two_tasks_share_no_problem_and_no_judge_is_loaded_unasked(drawer):
    drawer.set_tasks(drawn(3), drawn(12, id="more"), drawn(1, "pie-merge", id="pies"))
    assert drawer.run("collect")["added"] == 12 + 1
    drawer.release("--preview")
    unchanged = {row["model"]: row for row in drawer.run("evaluate", "--controls")["models"]}["unchanged"]
    assert (unchanged["scored"], unchanged["unscored"]) == (12, 1)
