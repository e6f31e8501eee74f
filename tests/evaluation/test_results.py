import csv
import shutil
import subprocess

import polars as pl

from support.curator import COMMAND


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
    assert "| =a\\|\\<b\\> | 100.0 | 61.0 to 100.0 | 5.00 |" in (consumer.out / "leaderboard.md").read_text()


def test_newer_or_changed_results_are_refused(consumer):
    consumer.add("model", 100)
    consumer.evaluate()
    (consumer.out / "votes.parquet").write_bytes(b"")
    assert "changed or are incomplete" in consumer.error("validate")
    (summary := consumer.out / "results.json").write_text(summary.read_text().replace('"format": 2', '"format": 3'))
    assert "has format 3" in consumer.error("validate")


def test_an_error_after_reading_parquet_ends_the_process_cleanly(consumer):
    consumer.add("model", 100)
    consumer.evaluate()
    runs = [subprocess.run([*COMMAND, "rank", consumer.out / "votes.parquet"], capture_output=True) for _ in range(3)]
    assert [run.returncode for run in runs] == [1] * 3
