import json
import re
import shlex
import sys

import numpy as np
import pytest
from PIL import Image

from support import tiny_editor
from support.curator import Curator, rows_of, task
from support.endpoint import CHECKLIST, draft_json, says
from support.photos import number_of, photo
from support.scoring import answering, source_of

EDITOR, TEACHER = (f"support.tiny_editor:{name}" for name in ("edit", "teacher"))
TRAIN = f"{shlex.quote(sys.executable)} -P {shlex.quote(tiny_editor.__file__)} {{data}}"


def drafter_and_judge(call):
    """The judge compares each output with the right answer."""
    if call.kind == "propose":
        verb = re.search(r"Task: (\w+)", call.prompt)[1]
        return says(draft_json(call.photo).replace("Paint", verb))
    if call.kind == "checklist":
        verb = re.search(r"Task: (\w+)", call.prompt)[1].lower()
        return says(
            json.dumps({"checklist": [CHECKLIST[0] | {"question": f"Did it {verb} the picture?"}, *CHECKLIST[1:]]})
        )
    if "earliest step" in call.prompt:
        return says(
            json.dumps({"evidence": "It kept the colours.", "kind": "Knowledge" if call.photo % 2 else "generation"})
        )
    if "deduction" not in call.prompt:
        return None
    source, output = call.images
    right = tiny_editor.teacher([source], re.search(r"was told: (.*)", call.prompt)[1])
    wrong = float(abs(np.asarray(right, float) - np.asarray(output)).mean()) > 12
    return answering(call, lambda id, text: 2 * (wrong and id == "q1"))


@pytest.fixture
def lab(tmp_path, tiny_embedder, endpoint):
    """A model that can darken and cannot invert, scored on a release of both."""
    curator = Curator(tmp_path / "bench", tiny_embedder, endpoint.url, range(1, 31))
    curator.set_tasks(task("darken", 7), task("invert", 7))
    curator.set(collect={"near_duplicates": False}, release={"held_out": 0.1})
    endpoint.script = drafter_and_judge
    curator.draft()
    curator.rows = rows_of(curator.release("--preview"))
    np.savez(curator.root / "weights.npz", Darken=tiny_editor.TRUTH["Darken"], Invert=np.eye(4, 3))
    curator.run("generate", "--editor", EDITOR, "--name", "tiny")
    curator.run("evaluate")
    return curator


def test_diagnose_names_the_bad_task_its_requirement_and_the_kinds_of_failure(lab):
    found, inverting = lab.run("diagnose"), [row for row in lab.rows if row["task"] == "invert"]
    worst, best = found["tasks"]
    assert (worst["task"], best["score"], len(worst["failed"])) == ("invert", 100, len(inverting))
    assert worst["low"] < worst["score"] < worst["high"] and worst["examples"][0]["instruction"].startswith("Invert")
    (requirement,) = found["requirements"]
    assert (requirement["question"], requirement["failed"]) == ("Did it invert the picture?", len(inverting))
    kinds, odd = (
        {kind["kind"]: kind["failures"] for kind in found["kinds"]},
        sum(number_of(source_of(row)) % 2 for row in inverting),
    )
    assert kinds == {"knowledge": odd, "generation": len(inverting) - odd, "perception": 0, "reasoning": 0}
    assert "Did you mean `tiny`?" in lab.error("diagnose", "--model", "tinny")
    assert "model-labelled" in lab.attempt("diagnose").out


def test_one_round_raises_the_bad_task_and_trains_on_no_benchmark_image(lab, endpoint):
    with lab.open() as project:
        used = {number_of(project.assets.open(sample.sources[0].asset)) for sample in project.ledger.samples()}
    assert used > {number_of(source_of(row)) for row in lab.rows}  # Some are held out.
    for number in used:
        photo(number).resize((400, 320), Image.NEAREST).save(lab.root / f"photos/copy-{number}.png")
    lab.run("collect")
    command = "improve", "--teacher", TEACHER, "--editor", EDITOR, "--size", 8
    assert "failed with status 3" in lab.error(*command, "--train", "exit 3")
    assert "Did it invert the picture? (should be yes)" in [call for call in endpoint.calls if call.is_draft][-1].prompt
    drafts = sum(call.is_draft for call in endpoint.calls)
    done = lab.run(*command, "--train", TRAIN)
    assert sum(call.is_draft for call in endpoint.calls) == drafts
    assert done["examples"] == {"invert": 8} and done["dropped"]["a near-duplicate of a benchmark image"] >= 7
    assert done["targeted"]["before"] < 50 and done["targeted"]["after"] == 100 and done["targeted"]["real"]
    assert (done["others"]["before"], done["others"]["difference"], done["others"]["real"]) == (100, 0, False)
    folder = lab.root / done["folder"] / "train"
    rows = [json.loads(line) for line in (folder / "metadata.jsonl").open()]
    assert used.isdisjoint(number_of(Image.open(folder / row["input_image_file_name"])) for row in rows)
    calls = len(endpoint.calls)
    assert lab.run(*command, "--train", TRAIN) == done
    assert [model["model"] for model in lab.run("evaluate")["models"]] == ["tiny-improved", "tiny"]
    assert len(endpoint.calls) == calls and len(lab.sample_statuses()) == 14
    lab.set_tasks(task("darken", 7), task("invert", 40))
    lab.run("collect")
    with lab.open() as project:
        picked = {number_of(project.assets.open(sample.sources[0].asset)) for sample in project.ledger.samples()}
    assert picked > used and picked.isdisjoint(number_of(Image.open(folder / r["input_image_file_name"])) for r in rows)


def test_targets_that_the_judge_does_not_pass_are_left_out(lab):
    assert "the judge did not pass the teacher's edit" in lab.error("improve", "--teacher", EDITOR, "--size", 3)
    assert "both --train and --editor" in lab.error("improve", "--teacher", TEACHER, "--train", "true")
    assert lab.run("improve", "--teacher", TEACHER, "--size", 3)["targeted"] is None
