import json
import subprocess

from support.curator import COMMAND
from support.hub import FakeHub
from support.scoring import Consumer, coverage, fair_judge


def test_prompts_come_from_the_manifest(curator, endpoint, tmp_path):
    curator.run("prompts", "judge-atomic")
    (own := curator.root / "prompts/judge-atomic.txt").write_text("Be strict.\n" + own.read_text())
    curator.draft()
    curator.accept_all()
    (consumer := Consumer(tmp_path / "consumer", curator.release(), endpoint)).add("model", 100)
    consumer.evaluate()
    assert endpoint.calls[-1].prompt.startswith("Be strict.")
    manifest = consumer.release / "manifest.json"
    manifest.write_text(manifest.read_text().replace("Be strict", "Be kind"))
    assert "was edited" in consumer.error("evaluate", consumer.release, consumer.outputs, "--judge-url", endpoint.url)


def test_make_stage_7_scores_the_projects_outputs(curator, endpoint):
    curator.draft()
    curator.accept_all()
    release = curator.release()
    assert "outputs does not exist" in curator.error("evaluate")
    endpoint.script = fair_judge
    assert coverage(curator.run("evaluate", "--controls")) == {"unchanged": (3, 0, 0), "unrelated": (3, 0, 0)}
    assert curator.run("audit")["flags"] == []
    Consumer(curator.root, release, endpoint).add("model", 100)
    made = subprocess.run(["make", "stage-7"], cwd=curator.root, capture_output=True, text=True)
    assert "5.00" in made.stdout and (curator.root / "results/report.html").exists(), made.stderr
    assert "is a project" in curator.error("evaluate", "--out", ".")


def test_a_release_is_taken_from_the_hub_by_id_and_version(consumer, endpoint, tmp_path):
    hub = FakeHub()
    try:
        run = {"env": hub.environment(tmp_path / "home"), "cwd": consumer.root, "capture_output": True, "text": True}
        assert subprocess.run([*COMMAND, "publish", consumer.release, "--repo", "lab/bench"], **run).returncode == 0
        consumer.add("model", 100)
        done = subprocess.run([*COMMAND, "evaluate", "lab/bench@v1.0.0", "--judge-url", endpoint.url, "--json"], **run)
    finally:
        hub.close()
    assert coverage(json.loads(done.stdout)) == {"model": (6, 0, 0)}, done.stderr
