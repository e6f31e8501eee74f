"""The docs and the examples work as they are written."""

import csv
import logging
import os
import re
import runpy
import shutil
import subprocess
import sys
import zipfile

import pytest
import tomlkit
import typer

import editwright
from editwright.cli.app import app
from editwright.cli.overview import JOBS
from editwright.curation.fitting.kinds import headings
from support import curator
from support.curator import CHECKOUT
from support.endpoint import says
from support.scoring import answering

DOCS = CHECKOUT / "docs"
STEP = re.compile(r'^```(\w+)(?: title="(.*?)")?\n(.*?)^```$|^<!-- The test of this page (.*?) -->$', re.M | re.S)


def test_help_lists_every_command_by_job_on_one_whole_line():
    lines = [" ".join(line.split()) for line in curator.editwright("--help").out.splitlines()]
    listed = {name: summary for commands in JOBS.values() for name, summary in commands.items()}
    assert listed.keys() == typer.main.get_command(app).commands.keys()
    assert all(f"{name} {summary}" in lines for name, summary in listed.items())


def test_the_reference_of_commands_is_current():
    writer = runpy.run_path(DOCS / "reference/write_commands.py")
    assert writer["page"]() == writer["PAGE"].read_text(), "Run `make docs`."


def test_the_reference_of_the_api_has_every_public_name():
    documented = re.findall(r"^::: .*\.(\w+)$", (DOCS / "reference/api.md").read_text(), re.M)
    assert set(editwright.__all__) - set(documented) == {"__version__"}


def test_the_example_of_ranking_finds_the_planted_ratings(capsys):
    example = runpy.run_path(CHECKOUT / "examples/rank_votes.py")
    for model, _, low, high in example["ranked"].models.rows():
        assert low < example["TRUE_ELO"][model] < high
    assert "large" in capsys.readouterr().out


def test_the_example_of_a_reward_finds_the_right_height():
    assert runpy.run_path(CHECKOUT / "examples/reward.py")["height"] == pytest.approx(320, abs=5)


def test_the_example_goes_from_photos_to_a_leaderboard(tmp_path, tiny_embedder, endpoint, monkeypatch):
    """With quick models. The tutorial's test has the real ones."""
    create = editwright.Project.create

    def create_with_stand_ins(folder):
        create(folder)
        settings = tomlkit.parse((folder / "editwright.toml").read_text()).unwrap()
        settings["collect"] |= {"embedder": str(tiny_embedder), "duplicate_cosine": 1.0}
        settings["vlm"] |= {"url": endpoint.url, "model": "stand-in"}
        settings |= {"draft": {"mode": "templates"}, "anonymize": {"policy": "exclude"}}
        (folder / "editwright.toml").write_text(tomlkit.dumps(settings))

    def reply(call):
        if "You are checking" in call.prompt:
            return answering(call, "yes")
        return says("Thing." if "main object" in call.prompt else "No.")

    endpoint.script = reply
    monkeypatch.setattr("editwright.workflows.curating.scaffold.can_download", lambda name, file: True)
    monkeypatch.setattr(editwright.Project, "create", create_with_stand_ins)
    monkeypatch.setattr(sys, "argv", ["example", str(tmp_path / "bench")])
    monkeypatch.setattr(logging, "basicConfig", lambda **options: None)
    results = runpy.run_path(CHECKOUT / "examples/photos_to_leaderboard.py")["results"]
    assert dict(results.leaderboard.select("model", "scored").rows()) == dict.fromkeys(
        ("grey", "faded", "unchanged", "unrelated"), 4
    )
    assert (CHECKOUT / "examples/taxonomy.yaml").read_text() in (DOCS / "tutorial.md").read_text()


@pytest.mark.real
def test_the_tutorial_works_from_a_wheel_by_command_and_then_from_python(tmp_path):
    site = tmp_path / "site"
    # From a copy, since another test may be building in the checkout.
    unwanted = shutil.ignore_patterns(
        ".*", "__pycache__", "*.egg-info", "editwright-*", "build", "demo", "site", "tests"
    )
    source = shutil.copytree(CHECKOUT, tmp_path / "source", ignore=unwanted)
    build = [sys.executable, "-P", "-m", "build", "--no-isolation", "--outdir", tmp_path, source]
    subprocess.run(build, check=True, capture_output=True)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(site)
    environment = os.environ | {
        "PATH": os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"],
        "PYTHONPATH": str(site),
        "EDITWRIGHT_MODELS": str(tmp_path / "no-face-weights"),
    }

    def run(*command, cwd):
        done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    assert run("python", "-c", "import editwright; print(editwright.__file__)", cwd=tmp_path).startswith(str(site))
    project = tmp_path / "my-bench"
    for language, file, code, by_hand in STEP.findall((DOCS / "tutorial.md").read_text()):
        if file:
            (project / file).write_text(code)
        elif language == "sh":
            printed = run("bash", "-ec", code, cwd=project if project.exists() else tmp_path)
        elif by_hand:
            accept_every_row(project / "review.csv")
    assert re.search(r"\(0 to 100, 4 samples, ranked by the effective score\)\n.*\n  grey ", printed)

    blocks = [code for language, _, code, _ in STEP.findall((DOCS / "python.md").read_text()) if language == "python"]
    printed = run("python", "-c", "\n".join(blocks), cwd=tmp_path)
    assert "nothing is due" in printed and "('sepia', " in printed and "neither a sample id" in printed


def accept_every_row(sheet):
    with sheet.open(encoding="utf-8-sig", newline="") as stream:
        rows = [row | {"verdict": "accept"} for row in csv.DictReader(stream)]
    with sheet.open("w", newline="") as stream:
        writer = csv.DictWriter(stream, rows[0])
        writer.writeheader()
        writer.writerows(rows)


def test_the_prompts_that_the_page_on_picking_lists_are_headings():
    page = (DOCS / "picking.md").read_text()
    listed = re.findall(r"`(.*?)`", page[page.index("| Of | Prompts |") :].partition("\n\n")[0])
    assert listed and set(listed) <= headings().keys()
