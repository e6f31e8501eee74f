"""From photos to `load_dataset` with models that are downloaded from the Hugging Face Hub."""

import os
import subprocess
import sys
import time
import urllib.request
from importlib.resources import files
from pathlib import Path

import pytest
import yaml

from editwright.taxonomy.tree import preset_text
from support.curator import Curator, free_port
from support.recolouring import THINGS, recolouring_release

pytestmark = pytest.mark.real
SMALL_VLM = "HuggingFaceTB/SmolVLM-500M-Instruct"


def project_of(root, embedder, url, photos):
    curator = Curator(root, embedder, url, photos=())
    for name in photos:
        (root / "photos" / name).write_bytes((files("skimage") / "data" / name).read_bytes())
    subsets = yaml.safe_load(preset_text("starter"))["subsets"]
    tasks = [task for subset in subsets for category in subset["categories"] for task in category["tasks"]]
    curator.set_tasks(*(task for task in tasks if task["id"] == "change-style"))
    curator.set(vlm={"model": SMALL_VLM})
    return curator


def test_embedded_models_take_photos_to_a_loadable_release(tmp_path, load):
    curator = project_of(tmp_path / "real", "facebook/dinov2-small", "", ["chelsea.png", "astronaut.png"])
    assert curator.draft()["drafted"] == 1
    assert "sees a person" in curator.why("astronaut.png")
    (row,) = load(curator.release("--preview"))
    assert "cat" in row["instruction"] and row["source_images"][0].size == (451, 300)
    assert row["drafted_by"].startswith(f"template:{SMALL_VLM}@")
    assert curator.draft()["model_calls"] == 0


@pytest.fixture
def transformers_serve(tmp_path):
    port = free_port()
    command = [Path(sys.executable).with_name("transformers"), "serve", "--host", "127.0.0.1", "--port", str(port)]
    with (tmp_path / "serve.log").open("w") as log:
        server = subprocess.Popen(command, stdout=log, stderr=log, cwd=tmp_path, env=os.environ)
    try:
        for _ in range(1200):
            try:
                urllib.request.urlopen(f"http://127.0.0.1:{port}/health", timeout=5).close()
                break
            except OSError:
                assert server.poll() is None, (tmp_path / "serve.log").read_text()
                time.sleep(0.5)
        else:
            pytest.fail((tmp_path / "serve.log").read_text())
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        server.kill()
        server.wait()


def test_drafting_runs_against_transformers_serve(tmp_path, tiny_embedder, transformers_serve):
    from huggingface_hub import snapshot_download

    # The server splits each image into up to 17 tiles, and takes no option against it.
    model = tmp_path / "unsplit"
    snapshot_download(SMALL_VLM, local_dir=model, allow_patterns=["*.json", "*.txt", "model.safetensors"])
    config = model / "preprocessor_config.json"
    config.write_text(config.read_text().replace('"do_image_splitting": true', '"do_image_splitting": false'))
    curator = project_of(tmp_path / "served", tiny_embedder, transformers_serve, ["chelsea.png"])
    curator.set(vlm={"model": str(model), "max_tokens": 24, "timeout": 600}, draft={"reasks": 0})
    curator.run("collect")
    assert "no valid draft" in curator.error("draft")  # A model this small cannot write the JSON.
    curator.set(draft={"mode": "templates"})
    assert curator.run("draft")["drafted"] == 1
    assert "the cat" in curator.why("chelsea.png")
    assert str(tmp_path) not in (curator.release("--preview") / "README.md").read_text()


def test_the_embedded_judge_puts_a_true_edit_above_both_controls(tmp_path, tiny_embedder, endpoint, shared):
    things = {shared / f"corpus/photos/{name}.jpg": THINGS[name] for name in list(THINGS)[:3]}
    curator = recolouring_release(tmp_path / "bench", tiny_embedder, endpoint, things)
    summary = curator.run("evaluate", "--judge-model", SMALL_VLM, "--controls")
    best, second, _ = summary["models"]
    assert (best["model"], best["scored"]) == ("recolour", 3) and best["score"] > second["score"]
    assert summary["conditions"]["judges"][0]["name"].startswith(f"{SMALL_VLM}@")
    assert any("very small judge" in warning for warning in summary["warnings"])
