import contextlib
import functools
import os
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from editwright.core.formats.hashing import digest_file
from editwright.core.models.face_weights import KITS
from support import speed
from support.curator import CHECKOUT, Curator, editwright, task
from support.embedder import copy_tiny_embedder, write_tiny_embedder
from support.endpoint import FakeEndpoint
from support.scoring import Consumer, make_release
from support.studio import chromium
from support.tables import Researcher

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
os.environ["HF_UPDATE_DOWNLOAD_COUNTS"] = "0"
# `make test ARGS=...` would hand its own options down to the makes that tests run.
for name in ("OPENAI_API_KEY", "MAKEFLAGS", "ARGS"):
    os.environ.pop(name, None)
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=60,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")
speed.share_cores()
speed.collect_garbage_less_often()


def pytest_configure(config):
    if not hasattr(config, "workerinput"):
        speed.compile_package(CHECKOUT)


def pytest_collection_finish():
    speed.keep_what_is_loaded()


@pytest.fixture(scope="session", autouse=True)
def shortcuts():
    with pytest.MonkeyPatch.context() as monkeypatch:
        speed.build_once(monkeypatch)
        speed.skip_waiting_for_the_disk(monkeypatch)
        yield


@pytest.fixture(scope="session")
def shared():
    """Other people's images and published data, which are not part of this repository."""
    if os.environ.get("EDITWRIGHT_TEST_DATA") == "none":
        pytest.skip("EDITWRIGHT_TEST_DATA is none")
    folder = Path(os.environ.get("EDITWRIGHT_TEST_DATA", CHECKOUT.parent / "shared"))
    if not (folder / "corpus").is_dir():
        reason = f"no test data in {folder}; set EDITWRIGHT_TEST_DATA"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    return folder


@pytest.fixture(scope="session")
def tiny_embedder(tmp_path_factory, pytestconfig):
    folder = tmp_path_factory.mktemp("tiny-embedder")
    if not pytestconfig.pluginmanager.has_plugin("cacheprovider"):
        return write_tiny_embedder(folder)
    return copy_tiny_embedder(pytestconfig.cache.mkdir("tiny-embedder"), folder)


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def endpoint():
    server = FakeEndpoint()
    yield server
    server.close()


@pytest.fixture
def quick_first_retry(monkeypatch):
    speed.shorten_first_backoff(monkeypatch)


@pytest.fixture
def curator(tmp_path, tiny_embedder, endpoint, quick_first_retry):
    """A project with six photos and one task with a quota of three."""
    return Curator(tmp_path / "bench", tiny_embedder, endpoint.url)


@pytest.fixture
def load(tmp_path_factory):
    import datasets

    cache = str(tmp_path_factory.mktemp("datasets-cache"))
    return lambda release, *config, **more: datasets.load_dataset(
        str(release), *config, split="test", cache_dir=cache, **more
    )


@pytest.fixture(scope="session")
def released(tmp_path_factory, tiny_embedder):
    """Full releases, each made once: six samples for every protocol that is named."""

    @functools.cache
    def release(*protocols, **evaluate):
        tasks = [task(protocol, 6, protocol=protocol) for protocol in protocols]
        with contextlib.closing(FakeEndpoint()) as endpoint:
            root = tmp_path_factory.mktemp("released") / "bench"
            return make_release(root, tiny_embedder, endpoint, *tasks, evaluate=evaluate, collect={"max_uses": 5})

    return release


@pytest.fixture
def consumer_of(tmp_path, released, endpoint, quick_first_retry):
    return lambda *protocols, **evaluate: Consumer(tmp_path / "consumer", released(*protocols, **evaluate), endpoint)


@pytest.fixture
def consumer(consumer_of):
    """With a release of six samples under the atomic protocol."""
    return consumer_of("atomic")


@pytest.fixture
def researcher(tmp_path, endpoint, quick_first_retry):
    return Researcher(tmp_path / "desk", endpoint)


@pytest.fixture
def tiny_insightface(tmp_path, monkeypatch):
    from support.tiny_insightface import write_models

    write_models(folder := tmp_path / "tiny")
    weights = tuple(replace(w, sha256=digest_file(folder / w.file)) for w in KITS["insightface"].weights)
    monkeypatch.setitem(KITS, "insightface", replace(KITS["insightface"], weights=weights))
    return folder


@pytest.fixture
def tiny_backend(tiny_insightface, tmp_path, monkeypatch):
    """The tiny models as the only installed back end."""
    monkeypatch.setenv("EDITWRIGHT_MODELS", str(tmp_path / "models"))
    assert editwright("models", "fetch", "insightface", "--from", tiny_insightface, "--accept-licence").code == 0
