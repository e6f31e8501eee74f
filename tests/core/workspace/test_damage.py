"""What a user is told, and can still do, when the workspace or its disk is in trouble."""

import shutil
import sqlite3
from contextlib import closing

import pytest
from PIL import JpegImagePlugin, PngImagePlugin

from editwright.core.errors import EditwrightError
from support.photos import write_photos


@pytest.fixture
def unwritable_disk(monkeypatch):
    """As SQLite meets it: a connection that needs to make the shared index file fails."""
    connect = sqlite3.dbapi2.connect

    def only_without_writing(address, **options):
        if "?" not in address and address != ":memory:":
            return connect("/nonexistent/state.db")
        return connect(address, **options)

    return lambda: monkeypatch.setattr(sqlite3, "connect", only_without_writing)


def test_reading_works_on_a_disk_that_cannot_be_written(curator, unwritable_disk):
    curator.draft()
    before = curator.run("status")
    unwritable_disk()
    assert curator.run("status") == before
    said = curator.error("review")
    assert "Make its folder writable" in said and "backup" not in said


def test_it_also_sees_what_a_killed_run_left_in_the_log(curator, tmp_path, unwritable_disk):
    curator.draft()
    with closing(sqlite3.connect(curator.root / "work/state.db", isolation_level=None)) as db:
        db.execute("INSERT INTO replies VALUES ('k', 'm', '', '', 1, 1, 0)")
        calls = db.execute("SELECT count(*) FROM replies").fetchone()[0]
        curator.root = shutil.copytree(curator.root, tmp_path / "killed", ignore=shutil.ignore_patterns("*-shm"))
    unwritable_disk()
    assert curator.run("status")["usage"]["calls"] == calls


def test_a_full_disk_is_named(curator):
    with curator.open(write=True) as project, pytest.raises(EditwrightError, match="The disk is full"):
        project.db.run("PRAGMA max_page_count = 1")
        project.db.set_fact("large", "x" * 100_000)


@pytest.mark.parametrize("start", [0, 8192])
def test_a_damaged_database_is_named_as_such(curator, start):
    curator.draft()
    state = curator.root / "work/state.db"
    data = state.read_bytes()
    state.write_bytes(data[:start] + b"\x07" * (len(data) - start))
    for command in ("status", "draft"):
        assert "state.db is damaged" in curator.error(command)


@pytest.mark.parametrize("lose", [lambda path: path.unlink(), lambda path: path.write_bytes(b"")])
def test_a_lost_database_is_warned_of(curator, lose):
    assert "is gone" not in curator.attempt("collect").err
    lose(curator.root / "work/state.db")
    for command in ("status", "collect"):
        assert "state.db is gone" in curator.attempt(command).err


def test_a_photo_is_not_rejected_for_our_lack_of_memory(curator, monkeypatch):
    def load(image):
        raise MemoryError

    with monkeypatch.context() as patch:
        patch.setattr(JpegImagePlugin.JpegImageFile, "load", load)
        patch.setattr(PngImagePlugin.PngImageFile, "load", load)
        assert "Not enough memory" in curator.error("collect")
    assert curator.run("collect")["files"]["ok"] == 6


def test_a_photo_that_was_once_rejected_for_it_is_examined_again(curator):
    curator.run("collect")
    with curator.open(write=True) as project:
        project.db.run("UPDATE images SET measures = NULL, error = 'the image data is damaged ()'")
    assert curator.run("collect")["files"]["ok"] == 6


def test_a_project_of_imports_restores_its_copies_and_is_never_sent_to_stage_2(curator, tmp_path):
    shutil.rmtree(curator.root / "photos")
    write_photos(tmp_path / "made", [7])
    (photo,) = (tmp_path / "made").iterdir()
    (tmp_path / "made/table.csv").write_text(f"image,instruction,task\n{photo.name},Make it blue.,recolour\n")
    curator.run("import", tmp_path / "made/table.csv")
    shutil.rmtree(curator.root / "work/images")
    curator.run("draft")
    curator.accept_all()
    curator.run("anonymize")
    advice = [curator.run("status")["next"], curator.error("release")]
    assert all("licence unknown" in text and "import" in text for text in advice)
    (curator.root / "taxonomy.yaml").write_text((curator.root / "taxonomy.yaml").read_text().replace("3", "4"))
    assert "stage-2" not in curator.run("status")["next"]
