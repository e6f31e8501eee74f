"""Whether the embedded judge puts a true recolouring above both controls, under each protocol."""

import sys
import tempfile
from pathlib import Path

from measuring import corpus

from editwright.core.settings import EMBEDDED_VLM
from editwright.evaluation.results import read_results
from support.embedder import write_tiny_embedder
from support.endpoint import FakeEndpoint
from support.recolouring import THINGS, recolouring_release


def measure(folder: Path) -> None:
    things = {corpus("photos") / f"{name}.jpg": own for name, own in THINGS.items()}
    curator = recolouring_release(folder / "bench", write_tiny_embedder(folder / "tiny"), FakeEndpoint(), things)
    for protocol in ("checklist", "atomic", "reasoning", "rubric", "pairwise"):
        summary = curator.run("evaluate", "--judge-model", EMBEDDED_VLM, "--protocol", protocol, "--controls")
        rows = read_results(curator.root / "results").by_model
        wins = sum(
            all(None not in (row.score, rows[name][id].score) and row.score > rows[name][id].score for name in others)
            for others in [("unchanged", "unrelated")]
            for id, row in rows["recolour"].items()
        )
        scores = ", ".join(
            f"{m['model']} {m['score'] and round(m['score'], 2)} on {m['scored']}" for m in summary["models"]
        )
        print(f"{protocol}: {scores}; the edit beats both controls on {wins} of {len(things)}", flush=True)


with tempfile.TemporaryDirectory() as scratch:
    measure(Path(sys.argv[1] if sys.argv[1:] else scratch))
