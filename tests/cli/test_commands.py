import inspect
import json
import os
import stat
import subprocess

from editwright.cli import training
from editwright.core.samples.tasks import Edit
from editwright.core.settings import DEFAULT_EMBEDDER, FALLBACK_EMBEDDER, load_settings
from editwright.training.judge.recipe import Recipe
from support.curator import COMMAND, editwright


def make(curator, *targets):
    return subprocess.check_output(["make", "-s", *targets], cwd=curator.root, text=True)


def test_a_projects_makefile_takes_it_to_a_full_release(curator):
    assert "No release yet: 3 samples in review" in make(curator, "all")
    assert "make stage-4" in curator.run("status")["next"]
    curator.fill(*[{"verdict": "accept"}] * 3)
    assert "Released v1.0.0" in make(curator, "stage-4", "stage-6")  # `all` has run the others.
    assert "nothing is due" in make(curator, "status")


def test_init_keeps_secrets_private_and_overwrites_nothing(curator, tmp_path):
    assert stat.S_IMODE((curator.root / ".env").stat().st_mode) == 0o600
    assert ".env" in (curator.root / ".gitignore").read_text().split()
    assert "is a project already" in editwright("init", curator.root).err
    (tmp_path / "Makefile").write_text("mine")
    assert "would be overwritten" in editwright("init", tmp_path).err
    assert (tmp_path / "Makefile").read_text() == "mine"


def test_init_says_when_it_falls_back_and_writes_the_choice_down(tmp_path, monkeypatch):
    monkeypatch.setattr(
        "editwright.workflows.curating.scaffold.can_download", lambda name, file: name != DEFAULT_EMBEDDER
    )
    assert FALLBACK_EMBEDDER in editwright("init", tmp_path).err
    assert load_settings(tmp_path / "editwright.toml").collect.embedder == FALLBACK_EMBEDDER


def test_mistakes_get_a_message_and_the_right_exit_status(curator, tmp_path):
    for arguments, message in (
        (["-C", tmp_path, "status"], "is not a project"),
        (["init", tmp_path / "new", "--preset", "nope"], "Choose from: cpi, creval"),
        (["init", tmp_path / "new", "--images", tmp_path / "nope"], "is not a folder"),
        (["demo", tmp_path / "new", "--images", curator.root / "photos"], "need a licence"),
        (["demo", curator.root], "other photos"),
        (["-C", curator.root, "draft"], "make stage-2"),
        (["-C", curator.root, "review"], "make stage-3"),
        (["-C", curator.root, "why", "nope"], "neither a sample id nor a file"),
        (["verify", tmp_path], "has no manifest.json"),
    ):
        result = editwright(*arguments, "--json")
        assert result.code == 1 and message in result.err and message in json.loads(result.out)["error"]
    assert editwright("status", "--nope").code == 2
    assert not (tmp_path / "new").exists()


def test_a_fault_of_ours_goes_to_a_log_and_not_to_the_screen(curator, monkeypatch):
    monkeypatch.setattr("editwright.workflows.curating.status.project_status", lambda project: 1 / 0)
    result = curator.attempt("status")
    assert result.code == 1 and "ZeroDivisionError" in result.err and "Traceback" not in result.err


def test_a_terminal_that_lacks_a_names_letters_gets_escapes(tmp_path):
    (tmp_path / "风景.jpg").touch()
    result = subprocess.run(
        [*COMMAND, "scan", tmp_path], env=os.environ | {"PYTHONIOENCODING": "ascii"}, capture_output=True
    )
    assert rb"\u98ce\u666f.jpg: rejected: the file is empty" in result.stdout


def test_what_the_commands_repeat_for_a_quick_start_agrees_with_its_source():
    assert training.Edit == Edit
    options = inspect.signature(training.train_judge).parameters
    assert Recipe(**{name: options[name].default for name in Recipe.__annotations__}) == Recipe()
