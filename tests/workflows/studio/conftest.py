"""One real Label Studio, started by the product, for all of these tests."""

from dataclasses import dataclass

import pytest
from dotenv import dotenv_values

from support.curator import Curator, free_port
from support.endpoint import FakeEndpoint
from support.studio import Account, FaultyProxy


@dataclass
class Running:
    owner: Curator
    endpoint: FakeEndpoint
    url: str
    token: str
    people: dict


@pytest.fixture(scope="package")
def server(tmp_path_factory, tiny_embedder):
    endpoint = FakeEndpoint()
    owner = Curator(tmp_path_factory.mktemp("studio") / "own", tiny_embedder, endpoint.url, range(1, 13))
    try:
        started = owner.run("studio", "start", "--port", free_port())
        people = {name: Account(started["invite"], f"{name}@example.org") for name in ("a", "b", "x", "y", "z")}
        yield Running(
            owner, endpoint, started["url"], dotenv_values(owner.root / ".env")["LABEL_STUDIO_API_KEY"], people
        )
    finally:
        owner.run("studio", "stop")
        endpoint.close()


@pytest.fixture
def proxy(server):
    proxy = FaultyProxy(server.url)
    yield proxy
    proxy.close()


@pytest.fixture
def guest(curator, server, proxy):
    """A project that uses the server as an existing one, by URL and token."""
    (curator.root / ".env").write_text(f"LABEL_STUDIO_URL={proxy.url}\nLABEL_STUDIO_API_KEY={server.token}\n")
    return curator
