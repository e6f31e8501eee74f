"""Outputs, judges, spending and stored results."""

import csv
import json
import shutil
import subprocess

import polars as pl
import pytest
from PIL import Image

from support.batch_api import BatchApi
from support.curator import COMMAND, free_port
from support.endpoint import fails, says
from support.hub import FakeHub
from support.scoring import Consumer, coverage, fair_judge, source_of


def test_missing_unreadable_and_stray_files_are_reported_before_anything_is_spent(consumer, endpoint):
    consumer.add("model", 100, consumer.rows[:4])
    folder, ids = consumer.outputs / "model", [row["id"] for row in consumer.rows]
    (folder / f"{ids[0]}.png").write_bytes((folder / f"{ids[0]}.png").read_bytes()[:200])
    Image.open(folder / f"{ids[1]}.png").save(folder / f"{ids[1].upper()}.WEBP", lossless=True)
    (folder / f"{ids[1]}.png").rename(folder / "final.png")
    for name in (".DS_Store", f"{ids[2]}.json"):
        (folder / name).write_text("{}")
    for name in ("empty", "logs"):
        (consumer.outputs / name).mkdir()
    (consumer.outputs / "logs/run.txt").write_text("Done.")
    ahead = consumer.evaluate("--dry-run")
    assert not endpoint.calls and ahead["usage"]["calls"] == 3
    assert sorted(ahead["stray"]) == ["logs/", "model/final.png", f"model/{ids[2]}.json"]
    assert "model: 3 of 6 outputs" in consumer.said and "2 missing" in consumer.said and "truncated" in consumer.said
    summary = consumer.evaluate()
    assert coverage(summary) == {"model": (3, 0, 3), "empty": (0, 0, 6)}
    assert [model["score"] for model in summary["models"]] == [3, None]


def test_two_outputs_for_one_sample_are_refused(consumer, endpoint):
    consumer.add("model", 100)
    source_of(consumer.rows[0]).save(consumer.outputs / "model" / f"{consumer.rows[0]['id']}.jpg")
    assert "two outputs" in consumer.error("evaluate", consumer.release, consumer.outputs, "--judge-url", endpoint.url)


def test_an_index_names_outputs_by_id_or_by_position(consumer, endpoint):
    consumer.add("x", 100)
    ids = [row["id"] for row in consumer.rows]
    lines = [{"sample_index": n, "result": f"x/{id}.png"} for n, id in enumerate(ids[:5])]
    lines += [{"model": "other", "id": id, "path": f"x/{id}.png"} for id in (ids[0], "unknown")]
    lines += [{"model": "other", "id": ids[1], "path": "gone.png"}]
    (index := consumer.outputs / "mine.jsonl").write_text("\n".join(map(json.dumps, lines)))
    summary = consumer.run("evaluate", consumer.release, index, "--judge-url", endpoint.url)
    assert coverage(summary) == {"mine": (5, 0, 1), "other": (1, 0, 5)} and summary["stray"] == [
        "mine.jsonl:7 (unknown)"
    ]


def test_the_judge_gets_every_image_as_the_manifest_prescribes(consumer_of, endpoint):
    (consumer := consumer_of("atomic", max_side=128)).add("model", 100, [])
    Image.new("RGBA", (900, 300)).save(consumer.outputs / "model" / f"{consumer.rows[0]['id']}.png")
    consumer.evaluate()
    source, output = endpoint.calls[0].images
    assert (source.size, output.size, output.format) == ((128, 102), (128, 43), "JPEG")
    assert output.getpixel((0, 0)) == (255, 255, 255)


def test_prompts_come_from_the_manifest(curator, endpoint, tmp_path):
    curator.run("prompts", "judge-atomic")
    (own := curator.root / "prompts/judge-atomic.txt").write_text("Be strict.\n" + own.read_text())
    curator.draft()
    curator.accept_all()
    (consumer := Consumer(tmp_path / "consumer", curator.release(), endpoint)).add("model", 100)
    consumer.evaluate()
    assert endpoint.calls[-1].prompt.startswith("Be strict.")
    manifest = consumer.release / "manifest.json"
    manifest.write_text(manifest.read_text().replace("Be strict", "Be kind"))
    assert "was edited" in consumer.error("evaluate", consumer.release, consumer.outputs, "--judge-url", endpoint.url)


def test_make_stage_7_scores_the_projects_outputs(curator, endpoint):
    curator.draft()
    curator.accept_all()
    release = curator.release()
    assert "outputs does not exist" in curator.error("evaluate")
    endpoint.script = fair_judge
    assert coverage(curator.run("evaluate", "--controls")) == {"unchanged": (3, 0, 0), "unrelated": (3, 0, 0)}
    assert curator.run("audit")["flags"] == []
    Consumer(curator.root, release, endpoint).add("model", 100)
    made = subprocess.run(["make", "stage-7"], cwd=curator.root, capture_output=True, text=True)
    assert "5.00" in made.stdout and (curator.root / "results/report.html").exists(), made.stderr
    assert "is a project" in curator.error("evaluate", "--out", ".")


def test_a_release_is_taken_from_the_hub_by_id_and_version(consumer, endpoint, tmp_path):
    hub = FakeHub()
    try:
        run = {"env": hub.environment(tmp_path / "home"), "cwd": consumer.root, "capture_output": True, "text": True}
        assert subprocess.run([*COMMAND, "publish", consumer.release, "--repo", "lab/bench"], **run).returncode == 0
        consumer.add("model", 100)
        done = subprocess.run([*COMMAND, "evaluate", "lab/bench@v1.0.0", "--judge-url", endpoint.url, "--json"], **run)
    finally:
        hub.close()
    assert coverage(json.loads(done.stdout)) == {"model": (6, 0, 0)}, done.stderr


def test_a_judge_that_cannot_be_reached_is_an_error(consumer, endpoint):
    consumer.add("model", 100)
    command = "evaluate", consumer.release, consumer.outputs
    assert "meant to be judged by stand-in" in consumer.error(*command)
    (file := consumer.root / "judges.toml").write_text(
        f'[[judges]]\nurl = "http://127.0.0.1:{free_port()}/v1"\nretries = 0'
    )
    assert "Cannot connect" in consumer.error(*command, "--judges", file)
    endpoint.script = lambda call: fails(401)
    assert "OPENAI_API_KEY" in consumer.error(*command, "--judge-url", endpoint.url)


def test_a_judge_that_keeps_failing_is_not_paid_for_long(consumer_of, endpoint):
    consumer = consumer_of("checklist")
    for quality in range(10, 100, 10):
        consumer.add(f"m{quality}", quality)
    endpoint.script = lambda call: says("Lovely.")
    summary = consumer.evaluate()
    assert summary["model_calls"] < 2 * 9 * 6 * 3 and {model["score"] for model in summary["models"]} == {None}


def test_a_budget_in_money_stops_the_run_and_the_next_goes_on(consumer, endpoint):
    consumer.add("model", 100)
    (file := consumer.root / "judges.toml").write_text(
        f'[[judges]]\nurl = "{endpoint.url}"\nmodel = "stand-in"\n'
        "input_price = 1000\noutput_price = 0\nimage_tokens = 300"
    )
    command = "evaluate", consumer.release, consumer.outputs, "--judges", file
    first = consumer.run(*command, "--budget", 2.5)
    assert (first["over_budget"], first["usage"]["cost"], coverage(first)) == (True, 2, {"model": (2, 4, 0)})
    assert consumer.run(*command)["model_calls"] == 4


def test_judging_can_go_through_batches(consumer_of, endpoint):
    api, consumer = BatchApi(endpoint), consumer_of("reasoning", "pairwise")
    consumer.add("good", 100)
    consumer.add("fair", 50)
    first = consumer.evaluate("--batch")
    assert first["in_batches"] == 36 + 36 and first["models"][0]["score"] is None
    assert consumer.evaluate("--batch")["in_batches"] == 72 and len(api.batches) == 1
    api.finish(answer=fair_judge)
    assert consumer.scores("--batch", "--wait") == pytest.approx({"good": 100, "fair": 80}) and not endpoint.calls


def test_unlike_results_are_kept_apart_and_like_ones_join(consumer):
    consumer.add("good", 100)
    consumer.evaluate("--out", "first")
    shutil.rmtree(consumer.outputs)
    consumer.add("fair", 50)
    consumer.evaluate("--out", "second")
    joint = consumer.run("report", "first", "second", "--out", "joint")
    assert [m["model"] for m in joint["models"]] == ["good", "fair"] and joint["leaderboards"][0]["comparisons"][0][
        "real"
    ]
    other = consumer.evaluate("--out", "second", "--protocol", "rubric", "--judge-model", "another")
    assert other["overrides"] == ["judged by another, not by stand-in", "every sample is scored by the rubric protocol"]
    assert "Override" in (consumer.root / "second/leaderboard.md").read_text()
    assert "differ in their judges and protocol" in consumer.error("report", "first", "second", "--out", "joint")
    (earlier,) = (consumer.root / "second/earlier").iterdir()
    assert consumer.run("report", "first", earlier, "--out", "joint")["models"] == joint["models"]


def test_tables_hold_the_leaderboard_and_names_stay_text(consumer):
    consumer.add("=a|<b>", 100)
    consumer.evaluate()
    (row,) = csv.DictReader((consumer.out / "leaderboard.csv").open())
    assert (row["model"], row["score"], row["task: atomic"], row["scored"]) == ("'=a|<b>", "5.0", "5.0", "6")
    assert pl.read_parquet(consumer.out / "leaderboard.parquet")["model", "score"].rows() == [("=a|<b>", 5)]
    assert "| =a\\|\\<b\\> | 5.00 |" in (consumer.out / "leaderboard.md").read_text()


def test_newer_or_changed_results_are_refused(consumer):
    consumer.add("model", 100)
    consumer.evaluate()
    (consumer.out / "votes.parquet").write_bytes(b"")
    assert "changed or are incomplete" in consumer.error("validate")
    (summary := consumer.out / "results.json").write_text(summary.read_text().replace('"format": 1', '"format": 2'))
    assert "has format 2" in consumer.error("validate")


def test_an_error_after_reading_parquet_ends_the_process_cleanly(consumer):
    consumer.add("model", 100)
    consumer.evaluate()
    runs = [subprocess.run([*COMMAND, "rank", consumer.out / "votes.parquet"], capture_output=True) for _ in range(3)]
    assert [run.returncode for run in runs] == [1] * 3
