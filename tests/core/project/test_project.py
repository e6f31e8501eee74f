import re
import shutil
import sqlite3
import tomllib

import pytest

from editwright.core.settings import Settings, load_settings
from support.curator import CHECKOUT

TEMPLATE = CHECKOUT / "cli/templates/editwright.toml"


def test_the_settings_template_shows_the_defaults():
    assert load_settings(TEMPLATE) == Settings(format=1, name="benchmark", sources=[{"path": "photos"}])


def test_every_setting_is_documented():
    schema = Settings.model_json_schema()
    keys = {key for model in [schema, *schema["$defs"].values()] for key in model["properties"]}
    tables = {key for key, value in tomllib.loads(TEMPLATE.read_text()).items() if isinstance(value, dict)}
    assert keys - tables - set(re.findall(r"\w+", (CHECKOUT / "docs/settings.md").read_text())) == set()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("min_side =", "min_size =", "Did you mean `min_side`?"),
        ("quorum = 2", "quorum = 0", "greater than or equal to 1"),
        ('url = ""', 'url = "localhost:8000"', "http://"),
        ('license = ""', 'license = "mine"', "SPDX"),
        ("seed = 0", "seed = zero", "not valid TOML"),
    ],
)
def test_a_wrong_setting_is_reported_with_its_line(curator, old, new, message):
    text = TEMPLATE.read_text()
    (curator.root / "editwright.toml").write_text(text.replace(old, new, 1))
    line = text[: text.index(old)].count("\n") + 1
    assert re.search(rf"editwright.toml:{line}: .*{re.escape(message)}", curator.error("status"))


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


def test_a_model_that_changed_under_a_project_is_refused(curator, tiny_embedder):
    shutil.copytree(tiny_embedder, curator.root / "model")
    curator.set(collect={"embedder": "model"})
    curator.run("collect")
    (curator.root / "model/config.json").touch()
    curator.run("collect")
    (curator.root / "model/config.json").write_text("{}")
    assert "has changed since this project first used it" in curator.error("collect")
