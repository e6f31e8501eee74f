"""Driving a project through the command line, as a curator does."""

import atexit
import contextlib
import csv
import functools
import io
import json
import secrets
import shutil
import socket
import sys
import tempfile
import tomllib
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

import polars as pl
import tomlkit
import yaml
from promises.keys import assert_keys_kept

from editwright.cli import main
from editwright.core.project import open_project
from editwright.core.project.status import sample_statuses
from editwright.evaluation.protocols import PROTOCOLS

from .photos import write_photos

COMMAND = [sys.executable, "-P", "-m", "editwright"]
CHECKOUT = Path(__file__).parents[2]


@dataclass
class Result:
    code: int
    out: str
    err: str


def editwright(*arguments):
    out, err = io.StringIO(), io.StringIO()
    with (
        contextlib.chdir("."),
        patch.object(sys, "argv", ["editwright", *map(str, arguments)]),
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
    ):
        try:
            main()
        except SystemExit as exit:
            if "--json" in arguments and not exit.code:
                assert_keys_kept([*map(str, arguments)], json.loads(out.getvalue()))
            return Result(exit.code or 0, out.getvalue(), err.getvalue())
    raise AssertionError("the command did not exit")


def free_port():
    """Below the ports that the system hands out, so that no other test takes it before its server binds it."""
    while True:
        with socket.socket() as probe, contextlib.suppress(OSError):
            probe.bind(("127.0.0.1", port := 20_000 + secrets.randbelow(10_000)))
            return port


def task(id="recolour", quota=3, **more):
    words = {"name": id.title(), "suitable": "A shape.", "guidance": "Name a colour.", "examples": ["Make it red."]}
    return {"id": id, "quota": quota, "protocol": "atomic", **words, **more}


def bytes_in(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@functools.cache
def _new_project(name):
    """What `init` writes into a folder of this name. It is run once, and each curator gets a copy."""
    parent = tempfile.mkdtemp(prefix="editwright-init-")
    atexit.register(shutil.rmtree, parent)
    root = Path(parent, name)
    with patch("editwright.workflows.curating.scaffold.can_download", return_value=True):
        assert editwright("init", root, "--license", "CC0-1.0").code == 0
    return root


class Curator:
    def __init__(self, root, embedder, url, photos=range(1, 7)):
        self.root = root
        shutil.copytree(_new_project(root.name), root, dirs_exist_ok=True)
        write_photos(root / "photos", photos)
        self.set(
            collect={"embedder": str(embedder), "duplicate_cosine": 1.0},
            vlm={"url": url, "model": "stand-in", "retries": 1},
            anonymize={"policy": "exclude"},
        )
        self.set_tasks(task())

    def set(self, **changes):
        path = self.root / "editwright.toml"
        settings = tomllib.loads(path.read_text())
        for key, value in changes.items():
            settings[key] = settings.get(key, {}) | value if isinstance(value, dict) else value
        path.write_text(tomlkit.dumps(settings))

    def set_tasks(self, *tasks, **subsets):
        subsets = {"main": tasks, **subsets}
        tree = [{"name": name, "categories": [{"name": "All", "tasks": list(t)}]} for name, t in subsets.items()]
        (self.root / "taxonomy.yaml").write_text(yaml.safe_dump({"format": 1, "subsets": tree}))

    def attempt(self, *arguments):
        return editwright("-C", self.root, *arguments)

    def run(self, *arguments):
        result = self.attempt(*arguments, "--json")
        assert result.code == 0, result.err
        return json.loads(result.out)

    def error(self, *arguments):
        result = self.attempt(*arguments)
        assert result.code == 1, result.out
        assert "Unexpected" not in result.err
        return result.err

    def why(self, subject):
        result = self.attempt("why", subject)
        assert result.code == 0, result.err
        return result.out

    def draft(self):
        self.run("collect")
        return self.run("draft")

    def open(self, write=False):
        return open_project(self.root, "write" if write else "read", protocols=PROTOCOLS)

    def sample_statuses(self):
        with self.open() as project:
            return sample_statuses(project)

    def states(self):
        return sorted(status.state.value for status in self.sample_statuses())

    def sheet(self):
        with (self.root / "review.csv").open(encoding="utf-8-sig", newline="") as stream:
            return list(csv.DictReader(stream))

    def fill(self, *edits):
        """Type into review.csv: one dict for each of its first rows."""
        if not (rows := self.sheet()):
            return rows
        for row, edit in zip(rows, edits, strict=False):
            row.update(edit)
        with (self.root / "review.csv").open("w", encoding="utf-8-sig", newline="") as stream:
            writer = csv.DictWriter(stream, dict.fromkeys(key for row in rows for key in row))
            writer.writeheader()
            writer.writerows(rows)
        return rows

    def accept_all(self, reviewer="first"):
        self.run("review")
        self.fill(*[{"verdict": "accept"}] * len(self.sheet()))
        return self.run("review", "--reviewer", reviewer)

    def release(self, *options):
        self.run("anonymize")
        return self.root / self.run("release", *options)["path"]


def rows_of(release):
    return pl.read_parquet(sorted(release.glob("data/*.parquet"))).to_dicts()
