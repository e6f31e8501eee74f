"""`editwright render`, and scoring what it writes."""

import json
import shutil
import subprocess

import pytest
from PIL import Image

import editwright
from editwright.curation.rendering.families import family_named
from editwright.curation.rendering.samples import render_sample
from editwright.evaluation.measures.exactness import PinnedEdit
from support.curator import COMMAND, bytes_in
from support.drifting import through_an_editor
from support.lettering import relettered

FAMILIES = ["chart-from-table", "pie-merge", "receipt-total"]


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    return editwright.render(tmp_path_factory.mktemp("rendered"), families=FAMILIES, count=3, seed=5).folder


def rows_in(folder):
    return [json.loads(line) for line in (folder / "samples.jsonl").read_bytes().splitlines()]


def test_another_process_writes_the_same_bytes(bench, tmp_path):
    options = ["--family", ",".join(FAMILIES), "--count", "3", "--seed", "5", "--json"]
    printed = subprocess.run([*COMMAND, "render", tmp_path, *options], capture_output=True, check=True).stdout
    assert json.loads(printed)["samples"] == 9 and bytes_in(tmp_path) == bytes_in(bench)


def test_more_samples_keep_the_earlier_ones_and_another_seed_replaces_none(bench, tmp_path):
    folder = shutil.copytree(bench, tmp_path / "more")
    editwright.render(folder, families=FAMILIES, count=4, seed=5)
    assert all(row in rows_in(folder) for row in rows_in(bench))
    with pytest.raises(editwright.EditwrightError, match="Choose another folder"):
        editwright.render(folder, families=FAMILIES, count=4, seed=6)
    with pytest.raises(editwright.EditwrightError, match="Did you mean `maze`"):
        editwright.render(tmp_path / "other", families="maez")


def test_with_no_judge_the_exact_samples_are_scored_by_family_and_difficulty_and_the_rest_are_not(bench, researcher):
    for row in rows_in(bench):
        for model, path in (("right", row["target"]), ("near", row["near_misses"][0]), ("idle", row["image"])):
            (researcher.outputs / model).mkdir(parents=True, exist_ok=True)
            shutil.copy(bench / path, researcher.outputs / model / f"{row['id']}.png")
    summary = researcher.run("evaluate", bench, "outputs")
    figures = [(model["model"], model["success"], model["scored"], model["unscored"]) for model in summary["models"]]
    assert figures == [("right", 1, 6, 3), ("near", 0, 6, 3), ("idle", 0, 6, 3)]
    best = summary["leaderboards"][0]["models"][0]
    assert best["tasks"] == {"chart-from-table": 100, "pie-merge": None, "receipt-total": 100}
    assert [best["subsets"][f"difficulty {name}"] for name in ("easy", "medium", "hard")] == [100] * 3
    assert any("needs a judge" in warning for warning in summary["warnings"])
    assert researcher.score(bench)["models"][0]["scored"] == 9


@pytest.mark.parametrize(("options", "start"), [({}, "Image 2"), ({"language": "zh", "explicit": True}, "把这些柱子")])
def test_an_editor_gets_both_images_and_the_instruction_that_was_asked_for(bench, tmp_path, options, start):
    given = []

    def editor(images, instruction):
        given.append((len(images), instruction.replace("Update the bars", "Image 2")[: len(start)]))
        return images[0]

    editwright.generate(bench, tmp_path, editor=editor, name="m", only="chart-from-table", **options)
    assert given == [(2, start)] * 3


@pytest.mark.parametrize(
    ("name", "number"), [("receipt-total", 0), ("sudoku", 1), ("replace-word", 0), ("replace-word", 1)]
)
def test_new_text_is_read_so_another_font_passes_and_another_word_fails(name, number):
    sample = render_sample(family_named(name), 0, number, near_misses=False)
    edit = PinnedEdit(sample.sources[0], sample.target, readings=sample.readings)
    texts = [reading.text for reading in sample.readings]
    right = through_an_editor(relettered(sample.target, sample.readings), 0)
    assert edit.score(right).passed and not editwright.score_exact(sample.sources[0], sample.target, right).passed
    misspelt = [texts[0][:-1] + ("7" if texts[0][-1] != "7" else "4"), *texts[1:]]
    wrong = edit.score(through_an_editor(relettered(sample.target, sample.readings, texts=misspelt), 0))
    assert not wrong.passed and wrong.missing.any() and edit.score(sample.sources[0]).score == 0


def test_the_right_text_on_another_background_fails():
    sample = render_sample(family_named("receipt-total"), 0, 0, near_misses=False)
    (reading,) = sample.readings
    box = [round(share * side) for share, side in zip(reading.box, sample.target.size * 2, strict=True)]
    output = sample.target.copy()
    output.paste(Image.blend(output.crop(box), Image.new("RGB", output.crop(box).size, "orange"), 0.5), box)
    assert not PinnedEdit(sample.sources[0], sample.target, readings=sample.readings).score(output).passed


def test_an_amount_may_have_its_sign():
    sample = render_sample(family_named("receipt-total"), 0, 0, near_misses=False)
    output = relettered(sample.target, sample.readings, texts=["$" + sample.readings[0].text])
    assert PinnedEdit(sample.sources[0], sample.target, readings=sample.readings).score(output).passed
