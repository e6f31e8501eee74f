import re
import sqlite3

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
