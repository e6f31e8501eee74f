import json
from pathlib import Path

import pytest

from editwright import evaluate
from support.curator import editwright
from support.imagenhub import write_tables
from support.photos import photo


class Desk:
    """Eight samples in the working folder, for scores that are brought in."""

    def __init__(self):
        for number in range(8):
            photo(number + 1, (64, 64)).save(f"s{number}.png")
        self.write("samples.csv", "id,image,instruction", [(f"s{n}", f"s{n}.png", "Edit.") for n in range(8)])

    def write(self, name, header, rows):
        Path(name).write_text("\n".join([header, *(",".join(map(str, row)) for row in rows)]))

    def judge(self, out, rows, header="model,sample,score", scale=(0, 10), outputs=None, samples="samples.csv"):
        self.write("scores.csv", header, rows)
        evaluate(samples, outputs, scores="scores.csv", scale=scale, out=out)

    def validate(self, *arguments):
        ran = editwright("validate", *arguments, "--json")
        assert ran.code == 0, ran.err
        self.said, self.text = ran.err, editwright("validate", *arguments).out
        return json.loads(ran.out)

    def refusal(self, *arguments):
        ran = editwright("validate", *arguments)
        assert ran.code == 1 and "Unexpected" not in ran.err, ran
        return ran.err


@pytest.fixture
def desk(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Desk()


@pytest.fixture
def imagenhub(desk, shared, tmp_path):
    write_tables(shared, tmp_path)
    for name in ("viescore", "mean"):
        evaluate("samples.csv", scores=f"{name}.csv", scale=(0, 10), out=name)
    return desk
