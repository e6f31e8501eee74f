"""A dry run leaves every file as it was, at every moment."""

import sqlite3
from contextlib import closing

import pytest
import typer

from editwright.cli.app import app
from editwright.curation import withdrawal
from support.curator import bytes_in, task
from support.photos import write_photos

# `pilot`, `publish` and `release` have theirs beside their other tests.
TESTED = {"draft", "evaluate", "pilot", "publish", "release", "withdraw"}


def test_every_command_with_a_dry_run_is_tested():
    commands = typer.main.get_command(app).commands
    assert {name for name, command in commands.items() if "dry_run" in [p.name for p in command.params]} == TESTED


def test_draft_does_not_even_adopt_a_renamed_task(curator, endpoint):
    curator.run("collect")
    curator.set_tasks(task("tint", aliases=["recolour"]))
    before = bytes_in(curator.root)
    assert curator.run("draft", "--dry-run", "--skip-failed", "--forget-batches")["samples"] == 3
    assert bytes_in(curator.root) == before and not endpoint.calls


@pytest.mark.parametrize("undo", [False, True])
def test_withdraw_commits_nothing_at_any_moment(curator, monkeypatch, undo):
    curator.draft()
    sample = curator.sample_statuses()[0].sample.id
    if undo:
        curator.run("withdraw", sample)
    before, seen = bytes_in(curator.root), []

    def look_from_outside(*arguments):
        with closing(sqlite3.connect(curator.root / "work/state.db")) as db:
            seen.append(db.execute("SELECT count(*) FROM withdrawn").fetchone()[0])

    monkeypatch.setattr(withdrawal, "spread_withdrawals", look_from_outside)
    options = ["--undo"] if undo else []
    assert curator.run("withdraw", sample, "--dry-run", *options)["samples"] == [sample]
    assert seen == [1 if undo else 0]
    assert bytes_in(curator.root) == before


def test_withdraw_keeps_no_embedding_that_it_had_to_make(curator, tmp_path):
    curator.run("collect")
    (tmp_path / "table.csv").write_text("image,instruction,task\nnew.png,Make it blue.,recolour\n")

    write_photos(tmp_path / "new", [9])
    next((tmp_path / "new").iterdir()).rename(tmp_path / "new.png")
    curator.run("import", tmp_path / "table.csv")
    before = bytes_in(curator.root)
    assert curator.run("withdraw", tmp_path / "new.png", "--dry-run")["samples"]
    assert bytes_in(curator.root) == before


def test_evaluate_makes_no_folder_and_changes_none(consumer, endpoint):
    consumer.add("first", 80)
    assert consumer.evaluate("--dry-run")["usage"]["calls"] == 6
    assert not consumer.out.exists()
    consumer.evaluate()
    consumer.add("second", 30)
    before, calls = bytes_in(consumer.root), len(endpoint.calls)
    assert consumer.evaluate("--dry-run", "--forget-batches")["usage"]["calls"] == 6
    assert (bytes_in(consumer.root), len(endpoint.calls)) == (before, calls)
