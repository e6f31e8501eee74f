"""Whether metric-labelled pairs prefer the less damaged output, beside whole-image SSIM."""

import io
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
from measuring import corpus
from PIL import Image
from skimage.metrics import structural_similarity

from support.damage import KINDS, damage_release, face_release, graded, pairs_in, winner_and_loser
from support.embedder import write_tiny_embedder
from support.endpoint import FakeEndpoint


def whole_image_ssim_agrees(row: dict) -> bool:
    source, *outputs = (np.asarray(Image.open(io.BytesIO(image["bytes"]))) for image in row["images"])
    first, second = (structural_similarity(source, output, channel_axis=2) for output in outputs)
    return (first > second) == (row["model_a"] < row["model_b"])


def measure(folder: Path) -> None:
    tiny, endpoint, groups = write_tiny_embedder(folder / "tiny"), FakeEndpoint(), defaultdict(list)
    photos = sorted(corpus("photos").glob("*.jpg"))[:56]
    curator = damage_release(folder / "objects", tiny, endpoint, photos, graded)
    made = curator.run("pairs", "--boxes", "boxes.jsonl", "--outputs-license", "CC0-1.0", "--test-share", 0.3)
    print(f"Metrics: {made['metrics']}; without {list(made['unavailable'])}; {len(made['skipped'])} photos skipped")
    for row in pairs_in(curator.root / made["path"]):
        groups[KINDS[int(row["instruction"].split()[5]) % 4]].append(row)
    people = face_release(folder / "faces", tiny, endpoint, sorted(corpus("donors").glob("*.png"))[:12])
    groups["face"] = pairs_in(people.root / people.run("pairs", "--brief", "--outputs-license", "CC0-1.0")["path"])
    groups["all"] = [row for rows in groups.values() for row in rows]
    for kind, rows in groups.items():
        ours = sum(winner < loser for winner, loser in map(winner_and_loser, rows))
        print(
            f"{kind}: right in {ours} of {len(rows)} pairs; SSIM in {sum(map(whole_image_ssim_agrees, rows))}",
            flush=True,
        )


with tempfile.TemporaryDirectory() as scratch:
    measure(Path(sys.argv[1] if sys.argv[1:] else scratch))
