"""Record what a release of Editwright writes and offers, so that later code is held to it.

Run this on the released commit, with nothing changed, and add the new folder under `recordings/`:

    PYTHONPATH=tests python -P -m promises.record NAME

The tests take every folder there. Never record an old one again to make a test pass: that breaks the promise.
"""

import contextlib
import json
import sys
import tarfile
import tempfile
from pathlib import Path

from promises.interface import interface
from promises.scenario import READINGS, RECORDINGS, SEQUELS, build, columns_of_tables, contents, unpack

from support.endpoint import FakeEndpoint

# What is made again on demand, and the Makefile, which names this machine's Python.
LEFT_OUT = {"embedder", "reports", "__pycache__", ".env", "Makefile"}


def record(folder, scratch, endpoint):
    bench = build(scratch / "bench", endpoint)
    folder.mkdir(parents=True)
    archive = folder / "bench.tar.xz"
    with tarfile.open(archive, "w:xz", preset=7) as packed:
        packed.add(bench.root, "bench", filter=_anonymous)

    def read(name, commands):
        copy = unpack(archive, scratch / name, endpoint.url, endpoint)
        return [copy.do(command) for command in commands]

    expected = {
        "url": endpoint.url,
        "building": bench.log,
        "contents": contents(bench.root),
        "tables": columns_of_tables(bench.root),
        "histories": read("histories", [f"why {id}" for id in bench.sample_ids()]),
        "readings": {name: read(name, commands) for name, commands in READINGS.items()}
        | {"evaluate without controls": read("without controls", ["evaluate"])},
        "sequels": {name: read(name, commands) for name, commands in SEQUELS.items()},
    }
    _write(folder / "expected.json", expected, depth=3)
    _write(folder / "interface.json", interface(), depth=3)


def _anonymous(member):
    path = Path(member.name)
    if path.name in LEFT_OUT or path.suffix == ".html":
        return None
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


def _write(path, value, depth):
    path.write_text(_lines(value, depth) + "\n", encoding="utf-8")


def _lines(value, depth, indent=""):
    """JSON with a line for each item down to `depth`, which keeps the files short and searchable."""
    if not (depth and value and isinstance(value, dict | list)):
        return json.dumps(value, ensure_ascii=False)
    inner = indent + " "
    if isinstance(value, list):
        return "[\n" + ",\n".join(inner + _lines(item, depth - 1, inner) for item in value) + f"\n{indent}]"
    items = [f"{inner}{json.dumps(key)}: {_lines(item, depth - 1, inner)}" for key, item in value.items()]
    return "{\n" + ",\n".join(items) + f"\n{indent}}}"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, contextlib.closing(FakeEndpoint()) as endpoint:
        record(RECORDINGS / sys.argv[1], Path(scratch), endpoint)
