"""The real `huggingface_hub` client against a stand-in on loopback."""

import json
import shutil
import subprocess
import sys

import pytest

from support.curator import COMMAND, Curator, bytes_in, task
from support.hub import TOKEN, FakeHub

pytestmark = pytest.mark.real


@pytest.fixture
def hub():
    hub = FakeHub()
    yield hub
    hub.close()


@pytest.fixture
def publish(curator, hub, tmp_path):
    def run(*arguments, token=TOKEN, root=curator.root):
        command = [*COMMAND, "-C", root, "publish", "--json", "--repo", "lab/bench", *arguments]
        return json.loads(
            subprocess.run(command, env=hub.environment(tmp_path / "hf", token), capture_output=True).stdout
        )

    return run


def released(curator, quota):
    curator.set_tasks(task(quota=quota), other=[task("second", 1)])
    curator.draft()
    curator.accept_all()
    return curator.release()


def on_hub(hub, revision):
    return {name: data for name, data in hub.files(revision).items() if name != ".gitattributes"}


def test_each_tag_gives_exactly_its_release_after_failures_and_later_versions(curator, hub, publish, tmp_path):
    curator.set(release={"held_out": 0.3}, collect={"max_uses": 1})
    first = released(curator, 3)
    assert publish("--dry-run")["commit"] is None and not any(entry.startswith(("POST", "PUT")) for entry in hub.log)
    hub.fail, hub.allow = "PUT", 1
    assert "Run this again" in publish()["error"] and list(hub.refs) == ["main"]
    hub.fail, hub.allow = "/tag/", 0
    assert "Run this again" in publish()["error"]
    hub.fail = None
    assert publish()["private"] is hub.private is True and sum(entry.startswith("PUT") for entry in hub.log) == 2
    assert publish()["uploaded"] == []

    second = released(curator, 5)
    assert [name[:9] for name in publish()["removed"]] == ["data/main"]
    assert (on_hub(hub, "v1.0.0"), on_hub(hub, "v1.1.0"), on_hub(hub, "main")) == (
        bytes_in(first),
        *[bytes_in(second)] * 2,
    )
    assert "never published" in publish("held-out/v1.1.0")["error"]
    ids_of = "datasets.load_dataset('lab/bench', revision=v, split='test')['id'][:]"
    script = f"import datasets, json; print(json.dumps([{ids_of} for v in ('v1.0.0', 'v1.1.0')]))"
    loaded = subprocess.run(
        [sys.executable, "-P", "-c", script], env=hub.environment(tmp_path / "reader"), capture_output=True, text=True
    )
    ids = [
        [sample["id"] for sample in json.loads((release / "manifest.json").read_text())["samples"]]
        for release in (first, second)
    ]
    assert loaded.returncode == 0 and json.loads(loaded.stdout) == ids, loaded.stderr


def test_what_must_not_be_published_is_refused(curator, hub, publish, tmp_path, tiny_embedder, endpoint):
    release = released(curator, 2)
    (shutil.copytree(release, tmp_path / "damaged") / "README.md").write_text("Edited.")
    assert "not as it was released" in publish(tmp_path / "damaged")["error"] and not hub.log
    assert "HF_TOKEN" in publish(token="wrong")["error"]
    assert publish("--public")["private"] is False and "Add --public" in publish()["error"]
    rival, tagged = Curator(tmp_path / "rival", tiny_embedder, endpoint.url), dict(hub.refs)
    released(rival, 3)
    assert "never moved" in publish("--public", root=rival.root)["error"] and hub.refs == tagged
    curator.run("withdraw", curator.sample_statuses()[0].sample.id)
    assert "withdrawn images" in publish("--public")["error"]


def test_a_release_is_refused_once_its_declaration_has_changed(curator, publish):
    source = {"path": "photos", "license": "CC0-1.0", "people": "synthetic", "evidence": "SFHQ"}
    curator.set(sources=[source])
    released(curator, 1)
    assert "error" not in publish("--dry-run")
    curator.set(sources=[source | {"people": "consented"}])
    assert "declaration that has changed" in publish("--dry-run")["error"]
