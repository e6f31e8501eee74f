"""What a recorded release wrote gives the same ids, decisions and scores today, and no reply is paid for twice."""

import contextlib
import json
import subprocess

import datasets
import pytest
from promises.comparing import PROSE, assert_kept
from promises.corrections import among_models, corrected, without_drafting, without_pairwise_points
from promises.scenario import READINGS, RECORDINGS, SEQUELS, build, columns_of_tables, contents, unpack

from editwright.core.models import prompting
from support.curator import COMMAND, bytes_in
from support.hub import FakeHub


@pytest.fixture(scope="module", params=sorted(RECORDINGS.iterdir()), ids=lambda folder: folder.name)
def recording(request):
    return request.param


@pytest.fixture(scope="module")
def expected(recording):
    return json.loads((recording / "expected.json").read_bytes())


@pytest.fixture
def old(recording, expected, tmp_path, endpoint):
    return unpack(recording / "bench.tar.xz", tmp_path, expected["url"], endpoint)


def repeat(bench, entries):
    """Each command prints every key and value that it did then, and sends the same requests."""
    for entry in entries:
        assert_kept(corrected(entry), bench.do(entry["command"]), entry["command"])


def test_every_sample_keeps_its_state_revisions_and_decisions(old, expected):
    repeat(old, expected["histories"])


@pytest.mark.parametrize("reading", READINGS)
def test_commands_give_the_same_answers_with_no_model_call(old, expected, reading, endpoint):
    releases = bytes_in(old.root / "releases")
    repeat(old, expected["readings"].get(reading, ()))
    assert not endpoint.calls
    assert bytes_in(old.root / "releases") == releases
    assert_kept(without_pairwise_points(expected["contents"]), without_pairwise_points(contents(old.root)))


def test_with_controls_the_models_get_what_they_got_without_them(old, expected):
    (recorded,) = expected["readings"]["evaluate without controls"]
    assert_kept(recorded, old.do("evaluate"))
    present = old.do("evaluate --controls")["printed"]["leaderboards"]
    assert_kept(recorded["printed"]["leaderboards"], among_models(present))


@pytest.mark.parametrize("sequel", SEQUELS)
def test_work_goes_on_from_old_results_and_asks_only_for_what_is_lacking(old, expected, sequel):
    repeat(old, map(without_drafting, expected["sequels"].get(sequel, ())))


def test_releases_and_preference_sets_load_with_datasets(old, expected, tmp_path):
    cache = str(tmp_path / "cache")
    release = datasets.load_dataset(str(old.root / "releases/v2.0.0"), split="test", cache_dir=cache)
    assert sorted(release["id"]) == sorted(row["id"] for row in expected["contents"]["release"])
    assert release[0]["source_images"][0].size == (320, 256)
    pairs = datasets.load_dataset(str(old.root / "pairs/v1.0.0"), cache_dir=cache)
    ids = [id for split in ("train", "test") for id in pairs[split]["id"]]
    assert sorted(ids) == sorted(row["id"] for row in expected["contents"]["pairs"])


def test_the_same_photos_give_the_same_requests_samples_scores_and_columns(expected, tmp_path, endpoint, monkeypatch):
    # A new release freezes reworded prompts for its judge. Given the recorded ones, it must ask just the same.
    default = prompting._default
    monkeypatch.setattr(prompting, "_default", lambda name: prompting.first_edition().get(name) or default(name))
    bench = build(tmp_path / "bench", endpoint)
    # A new manifest may hold more, and these are hashes of it.
    free = PROSE | {"hash", "rules", "conditions"}
    for entry, present in zip(expected["building"], bench.log, strict=True):
        if not entry["command"].startswith("diagnose"):  # See `without_pairwise_points`. On stored results it is held.
            assert_kept(without_drafting(corrected(entry)), present, entry["command"], free)
    assert_kept(without_pairwise_points(expected["contents"]), without_pairwise_points(contents(bench.root)))
    assert_kept(expected["tables"], columns_of_tables(bench.root))


def test_an_old_release_can_be_published(old, tmp_path):
    command = [*COMMAND, "-C", old.root, "publish", "--repo", "lab/bench", "--dry-run", "--json"]
    # The Hub's client reads its address once, when it is imported, so this takes a process of its own.
    with contextlib.closing(FakeHub()) as hub:
        done = subprocess.run(command, env=hub.environment(tmp_path / "hub"), capture_output=True, check=True)
    printed = json.loads(done.stdout)
    assert_kept({"repo": "lab/bench", "version": "v2.0.0", "private": True, "removed": [], "commit": None}, printed)
    assert sorted(printed["uploaded"]) == sorted(bytes_in(old.root / "releases/v2.0.0"))


def test_an_old_project_takes_up_a_reworded_prompt_by_copying_it(old):
    old.run("prompts", "judge-rubric")
    protocols = json.loads((old.root / old.run("release")["path"] / "manifest.json").read_bytes())["protocols"]
    assert protocols["rubric"]["prompts"]["judge-rubric"] == prompting.Prompts({}).text("judge-rubric")
    assert protocols["atomic"]["prompts"]["judge-atomic"] == prompting.first_edition()["judge-atomic"]
