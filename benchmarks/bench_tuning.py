"""A LoRA run on SmolVLM-256M with metric-labelled pairs, and the adapter as a judge beside its base model."""

import sys
import tempfile
from pathlib import Path

from measuring import corpus

from support.damage import damage_release, damaged, tinted
from support.embedder import write_tiny_embedder
from support.endpoint import FakeEndpoint

BASE = "HuggingFaceTB/SmolVLM-256M-Instruct"


def outputs(source: object, number: int) -> dict[str, object]:
    """A clean edit and a damaged one, which edit alike, so that only the damage tells them apart."""
    return {"clean": tinted(source), "damaged": damaged(tinted(source), ("noise", "cast", "object")[number % 3], 3)}


def measure(folder: Path) -> None:
    photos = sorted(corpus("photos").glob("*.jpg"))[:90]
    curator = damage_release(folder / "bench", write_tiny_embedder(folder / "tiny"), FakeEndpoint(), photos, outputs)
    curator.set(anonymize={"policy": "exclude"})
    commands = (
        ["pairs", "--boxes", "boxes.jsonl", "--outputs-license", "CC0-1.0", "--test-share", 0.3, "--dino", "none"],
        [
            "train-judge",
            "--base",
            BASE,
            "--rank",
            16,
            "--alpha",
            32,
            "--learning-rate",
            3e-4,
            "--batch",
            4,
            "--epochs",
            5,
        ],
        ["score-judge", "--judge-model", "judge"],
    )
    for command in commands:
        result = curator.attempt(*command)
        print(result.out if result.code == 0 else result.err, flush=True)


with tempfile.TemporaryDirectory() as scratch:
    measure(Path(sys.argv[1] if sys.argv[1:] else scratch))
