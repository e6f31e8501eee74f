import json
import signal
import subprocess
import sys

import pytest

from support.curator import CHECKOUT, COMMAND, Curator, bytes_in, task
from support.endpoint import says

KILLS = {
    "taxonomy": [("editwright.core.workspace.database:Database.set_fact", 1)],
    "collect": [
        ("editwright.curation.screening.examining:measure", 9),
        ("editwright.curation.embedding.rows:os.fsync", 1),
        ("editwright.core.workspace.ledger:Ledger.save", 2),
    ],
    "draft": [("editwright.core.models.client:Vlm.ask", 4), ("editwright.core.workspace.ledger:Ledger.save", 5)],
    "review": [("editwright.core.workspace.ledger:Ledger.add_decision", 2)],
    "anonymize": [("editwright.core.workspace.ledger:Ledger.save_clearance", 2)],
    "release": [("editwright.release.building.build:card", 1)],
}


@pytest.mark.real
def test_a_kill_in_each_stage_changes_no_byte_and_repeats_no_call(tmp_path, tiny_embedder, endpoint):
    endpoint.script = lambda call: says("Yes") if call.photo % 3 == 0 else None

    def build(name, kills):
        curator = Curator(tmp_path / name / "bench", tiny_embedder, endpoint.url, range(1, 21))
        curator.set(vlm={"concurrency": 1})
        curator.set_tasks(task("a", 5), task("b", 3, images=2))
        endpoint.calls.clear()
        for stage in KILLS:
            if stage == "review":
                curator.run("review")
                curator.fill(*[{"verdict": "accept"}] * 8)
            for target, count in kills.get(stage, []):
                script = CHECKOUT / "tests/support/kill_at.py"
                killed = subprocess.run([sys.executable, "-P", script, target, str(count), "-C", curator.root, stage])
                assert killed.returncode == -signal.SIGKILL
                assert not list(curator.root.glob("releases/v*"))
                curator.run("collect" if stage == "draft" else "status")
            curator.run(stage)
        return bytes_in(curator.root / "releases"), sorted(json.dumps(call.body) for call in endpoint.calls)

    release, calls = build("calm", {})
    assert len(set(calls)) == len(calls) and "v1.0.0/manifest.json" in release
    assert build("killed", KILLS) == (release, calls)


def test_a_second_run_calls_no_model_and_loads_no_heavy_library(curator, endpoint):
    curator.draft()
    curator.accept_all()
    before, calls = bytes_in(curator.release().parent), len(endpoint.calls)
    for command in (*KILLS, "status", "--help"):
        profiled = [COMMAND[0], "-X", "importtime", *COMMAND[1:], "-C", curator.root, command]
        imports = subprocess.run(profiled, check=True, capture_output=True, text=True).stderr
        loaded = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
        assert not loaded & {"torch", "datasets", "openai", "transformers", "huggingface_hub", "label_studio_sdk"}
    assert (bytes_in(curator.root / "releases"), len(endpoint.calls)) == (before, calls)
