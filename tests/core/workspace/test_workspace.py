import re
import sqlite3
from contextlib import closing

import pytest


def test_newer_formats_are_refused_by_name(curator):
    curator.run("taxonomy")
    with sqlite3.connect(curator.root / "work/state.db") as db:
        db.execute("PRAGMA user_version = 99")
    assert re.search("workspace .* has format 99", curator.error("status"))
    curator.set(format=99)
    assert "editwright.toml has format 99" in curator.error("status")


def test_a_second_writer_is_refused_and_a_reader_is_not(curator):
    with curator.open(write=True):
        assert "Another Editwright command is writing" in curator.error("collect")
        assert curator.run("status")["latest_release"] is None


@pytest.mark.parametrize("table", ["replies", "revisions", "decisions"])
def test_replies_and_decisions_cannot_be_deleted(curator, table):
    curator.draft()
    curator.accept_all()
    with curator.open(write=True) as project, pytest.raises(sqlite3.IntegrityError, match="append-only"):
        project.db.run(f"DELETE FROM {table}")


def test_format_1_is_read_as_it_is_and_upgraded_by_the_first_writer(curator):
    curator.draft()
    picks = curator.run("picks")["picks"]
    with closing(sqlite3.connect(curator.root / "work/state.db")) as db:
        db.executescript("DROP TABLE steers; DROP TABLE retired; DROP TABLE descriptions; PRAGMA user_version = 1")
        assert curator.run("picks")["picks"] == picks and "(recolour)" in curator.why(picks[0]["id"])
        assert db.execute("PRAGMA user_version").fetchone() == (1,)
        curator.run("picks", "veto", picks[0]["files"][0])
        assert db.execute("PRAGMA user_version").fetchone() == (2,)
    assert curator.run("picks")["picks"][:2] == picks[1:]
