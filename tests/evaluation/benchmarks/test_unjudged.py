"""The benchmarks that need no judge, from their own layouts to their figures."""

import io
import json
import shutil

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from PIL import Image

from editwright import evaluate
from editwright.core.errors import EditwrightError
from editwright.evaluation.measures import likeness, pinned
from support.curator import editwright
from support.drifting import rescaled
from support.dual_encoder import write_dual_encoder
from support.figures import figure
from support.photos import photo

RED = (200, 0, 0)


def save(image, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    image.save(path)


def canvas(*boxes):
    image = Image.new("RGB", (40, 20), "white")
    for box, colour in boxes:
        image.paste(colour, box)
    return image


def rows_of(result):
    return {row.model: row for row in result.summary.leaderboards[0].models}


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def networks(tmp_path_factory):
    folder = str(write_dual_encoder(tmp_path_factory.mktemp("clip"), "clip"))
    return {"clip": folder, "dino": folder}


@pytest.fixture
def paintbench(tmp_path):
    square = (0, 0, 10, 10)
    for task, number in (("recolor", 0), ("recolor", 1), ("recolor", 2), ("removal", 0), ("preservation", 0)):
        stem = tmp_path / "PaintBench" / task / f"{number:03}"
        save(canvas(), stem.with_name(f"{stem.name}_input.png"))
        save(canvas((square, RED)), stem.with_name(f"{stem.name}_answer.png"))
        about = {"instruction": "Paint it.", "task": task, "mode": "default", "problem_id": number}
        stem.with_suffix(".json").write_text(json.dumps(about))
    outputs = tmp_path / "outputs/model/PaintBench"
    # Right at twice the size, with as many pixels spoilt: 1/2. One level off: right at 10 of 11 tolerances. Missing: 0.
    spoilt = canvas((square, RED), ((20, 0, 30, 10), "black"))
    save(spoilt.resize((80, 40), Image.Resampling.NEAREST), outputs / "recolor/0000_output.png")
    save(canvas((square, (201, 0, 0))), outputs / "recolor/0001_output.png")
    save(canvas((square, RED)), outputs / "removal/0000_output.png")
    save(canvas(), outputs / "preservation/0000_output.png")
    return outputs


def test_paintbench_averages_iou_over_tolerances_then_problems_then_tasks(paintbench):
    rows = rows_of(evaluate("PaintBench", "outputs", controls=True))
    assert rows["model"].score == pytest.approx(100 * ((1 / 2 + 10 / 11 + 0) / 3 + 1) / 2)
    assert (rows["model"].scored, rows["model"].missing) == (3, 1)
    assert rows["unchanged"].score == 0


def test_paintbench_has_the_exact_score_beside_its_iou_and_the_other_way_round(paintbench):
    by_iou = rows_of(evaluate("PaintBench", "outputs"))["model"]
    by_exact = rows_of(evaluate("PaintBench", "outputs", protocol="exact"))["model"]
    assert by_iou.effective == pytest.approx(by_exact.score)
    assert by_iou.success == by_exact.success == pytest.approx((1 / 3 + 1) / 2)
    assert by_exact.score > by_iou.score and by_exact.dimensions["IoU"] > 0


def test_a_second_run_measures_only_what_changed(paintbench, monkeypatch):
    evaluate("PaintBench", "outputs")
    measured = []
    real = pinned.overlaps
    monkeypatch.setattr(pinned, "overlaps", lambda sample, *more: measured.append(sample.id) or real(sample, *more))
    save(canvas(((0, 0, 10, 10), RED)).convert("RGBA"), paintbench / "recolor/0001_output.png")
    assert rows_of(evaluate("PaintBench", "outputs"))["model"].score == pytest.approx(75)
    assert measured == ["recolor/0001"]


@pytest.fixture
def magicbrush(tmp_path):
    """One session of two turns. The model gets the first right, and is 51 levels off in the second."""
    images = tmp_path / "test/images/7"
    save(photo(1), images / "7-input.png")
    save(photo(2), images / "7-output1.png")
    save(Image.new("RGB", (64, 64), (100,) * 3), images / "7-output2.png")
    turns = [
        {"input": "7-input.png", "mask": "7-mask1.png", "output": "7-output1.png", "instruction": "Add a dog."},
        {"input": "7-output1.png", "mask": "7-mask2.png", "output": "7-output2.png", "instruction": "Paint it grey."},
    ]
    (tmp_path / "test/edit_sessions.json").write_text(json.dumps({"7": turns}))
    captions = {"7": {"7-output1.png": "a dog", "7-output2.png": "a chart"}}
    (tmp_path / "test/local_captions.json").write_text(json.dumps(captions))
    save(photo(2), tmp_path / "outputs/model/7/7_1.png")
    save(Image.new("RGB", (32, 32), (151,) * 3), tmp_path / "outputs/model/7/7_inde_2.png")
    save(photo(3), tmp_path / "outputs/model/7/7_iter_2.png")


def test_magicbrush_compares_each_turn_with_its_target(magicbrush, networks, monkeypatch):
    result = evaluate("test", "outputs", similarity_models=networks)
    row = rows_of(result)["model"]
    assert row.dimensions["L1 to target ↓"] == pytest.approx(0.2 / 2)
    assert row.dimensions["L2 to target ↓"] == pytest.approx(0.04 / 2)
    assert row.tasks["turn 1"] == pytest.approx(1, abs=1e-5)
    assert row.score == pytest.approx(row.dimensions["DINO to target"])
    assert row.score < 0.9999 and "CLIP to caption" in row.dimensions and not result.stray
    assert "| 0.1000 | 0.0200 |" in (result.report.parent / "leaderboard.md").read_text()

    monkeypatch.setattr(likeness, "Network", None)  # The figures are stored, so no network is loaded.
    options = [f"--similarity-model={role}={name}" for role, name in networks.items()]
    again = editwright("evaluate", "test", "outputs", *options)
    assert again.code == 0 and "L1 to target ↓" in again.out and "0.1000" in again.out


def test_emu_edit_ranks_by_clip_direction_so_doing_nothing_earns_nothing(tmp_path, networks):
    rows = []
    for index, after in enumerate(["a red dog", "a chart", "a dog"]):
        stream = io.BytesIO()
        photo(index + 1).save(stream, "PNG")
        captions = {"input_caption": "a dog", "output_caption": after}
        image = {"bytes": stream.getvalue(), "path": None}
        rows.append({"idx": index, "instruction": "Change it.", "task": "local", "image": image, **captions})
        save(photo(index + 1), tmp_path / f"outputs/idle/{index}.png")
        save(photo(index + 5), tmp_path / f"outputs/busy/{index}.png")
    pq.write_table(pa.Table.from_pylist(rows), "test.parquet")
    result = evaluate("test.parquet", "outputs", similarity_models=networks)
    idle, busy = (rows_of(result)[name] for name in ("idle", "busy"))
    assert (idle.score, idle.dimensions["L1 to source ↓"]) == (0, 0)
    assert idle.dimensions["CLIP to source"] == pytest.approx(1, abs=1e-5)
    assert busy.score == pytest.approx(busy.dimensions["CLIP direction"]) and busy.score != 0
    assert (busy.scored, busy.unscored) == (2, 1)  # Equal captions have no direction.


def test_similarity_gives_the_published_distances_and_the_registered_ones(tmp_path, networks):
    source = figure("bars", 0).source
    save(source, tmp_path / "a.png")
    save(rescaled(source), tmp_path / "outputs/model/a.png")
    (tmp_path / "samples.csv").write_text("id,image,instruction\na,a.png,Change it.\n")
    result = evaluate("samples.csv", "outputs", protocol="similarity", similarity_models=networks)
    row = rows_of(result)["model"]
    assert row.dimensions["registered L1 ↓"] < row.dimensions["L1 to source ↓"] / 5
    assert row.effective is None and result.summary.leaderboards[0].ranked_by == "score"


def test_against_a_source_alone_the_results_say_that_doing_nothing_wins(tmp_path, networks):
    save(photo(1), tmp_path / "a.png")
    save(photo(2), tmp_path / "outputs/model/a.png")
    (tmp_path / "samples.csv").write_text("id,image,instruction\na,a.png,Change it.\n")
    result = evaluate("samples.csv", "outputs", protocol="similarity", similarity_models=networks)
    assert any("making no edit scores best" in warning for warning in result.summary.warnings)
    other = {**networks, "dino": str(shutil.copytree(networks["dino"], tmp_path / "other"))}
    again = evaluate("samples.csv", "outputs", protocol="similarity", similarity_models=other)
    assert again.summary.conditions.rules != result.summary.conditions.rules
    with pytest.raises(EditwrightError, match="Write clip=NAME or dino=NAME"):
        evaluate("samples.csv", "outputs", protocol="similarity", similarity_models={"lpips": "alex"})


@pytest.mark.real
def test_real_networks_prefer_the_edit_that_the_caption_asks_for(tmp_path):
    save(Image.new("RGB", (256, 256), "blue"), tmp_path / "a.png")
    for colour in ("red", "green"):
        save(Image.new("RGB", (256, 256), colour), tmp_path / f"outputs/{colour}/a.png")
    (tmp_path / "samples.csv").write_text(
        "id,image,instruction,source_caption,target_caption\na,a.png,Make it red.,a blue picture,a red picture\n"
    )
    models = {"clip": "google/siglip2-base-patch16-224", "dino": "facebook/dinov2-small"}
    rows = rows_of(evaluate("samples.csv", "outputs", protocol="similarity", similarity_models=models))
    assert rows["red"].score > max(rows["green"].score, 0)
    assert rows["red"].dimensions["CLIP to caption"] > rows["green"].dimensions["CLIP to caption"]
