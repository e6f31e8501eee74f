import contextlib
import threading

import pytest

from editwright.workflows.picks.server import open_board
from support.curator import task
from support.dual_encoder import write_dual_encoder
from support.photos import jpeg, photo


@pytest.fixture(scope="session")
def text_embedder(tmp_path_factory):
    return write_dual_encoder(tmp_path_factory.mktemp("dual-encoder"), "siglip")


@pytest.fixture
def set_tasks(curator):
    """A task of one image and a task of two. Embedders with random weights fit nothing, so all images count."""

    def set_tasks(quota=2, **more):
        pool = {"min_fit": 0}
        roles = [{"name": "scene"}, {"name": "thing"}]
        curator.set_tasks(
            task(quota=quota, **{"pool": pool, **more}), multi=[task("merge", 1, images=2, roles=roles, pool=pool)]
        )

    return set_tasks


@pytest.fixture
def stocked(curator, set_tasks):
    """Six usable photos, and one file of each kind that is dropped."""
    photos = curator.root / "photos"
    (photos / "z-copy.jpg").write_bytes(jpeg(1))
    (photos / "notes.txt").write_text("Not an image")
    photo(99, (64, 64)).save(photos / "tiny.png")
    curator.set(collect={"outliers": 0.0})
    set_tasks()
    return curator


@pytest.fixture
def serve():
    """Starts a board for a project, and gives its address."""
    with contextlib.ExitStack() as stack:

        def serve(curator):
            server = stack.enter_context(open_board(curator.root, 0))
            thread = threading.Thread(target=server.run)
            thread.start()
            stack.callback(thread.join)
            stack.callback(server.stop)
            return server.url

        yield serve
