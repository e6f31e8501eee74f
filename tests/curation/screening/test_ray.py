"""A real Ray cluster of two nodes, on loopback."""

import contextlib

import psutil
import pytest

from editwright.curation.screening import executors
from support.curator import Curator, task

pytestmark = pytest.mark.real


@pytest.fixture
def cluster(monkeypatch):
    monkeypatch.delenv("RAY_ADDRESS", raising=False)
    with executors.quiet_ray() as ray:
        from ray.cluster_utils import Cluster

        node = {"num_cpus": 1, "object_store_memory": 150 * 2**20}
        cluster = Cluster(initialize_head=True, head_node_args=node | {"include_dashboard": False})
        cluster.add_node(**node)
    monkeypatch.setenv("RAY_ADDRESS", cluster.address)
    yield cluster
    ray.shutdown()
    cluster.shutdown()


def test_ray_gives_the_same_picks_also_when_a_worker_is_killed(tmp_path, tiny_embedder, cluster, monkeypatch):
    def collected(name, *options):
        curator = Curator(tmp_path / name, tiny_embedder, "", range(1, 241))
        (curator.root / "photos/empty.jpg").touch()
        curator.set_tasks(task("a", 12), task("b", 4, images=2))
        curator.run("collect", *options)
        with curator.open() as project:
            return project.ledger.samples(), [(file.path, file.image, file.reason) for file in project.catalog.files()]

    def killing(*arguments):
        for result in mapped(*arguments):
            for process in psutil.Process().children(recursive=True):
                with contextlib.suppress(psutil.NoSuchProcess):  # Ray's processes come and go.
                    if not killed and "MapWorker" in " ".join(process.cmdline()):
                        process.kill()
                        killed.append(process)
            yield result

    mapped, killed = executors._mapped, []
    monkeypatch.setattr(executors, "_mapped", killing)
    monkeypatch.setattr(executors, "_RAY_CHUNK", 8)
    assert cluster.address.startswith("127.0.0.1:")
    assert collected("ray", "--executor", "ray") == collected("local") and killed
