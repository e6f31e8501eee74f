"""Whether metric-labelled pairs prefer the less damaged output, beside whole-image SSIM."""

import io
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
from measuring import corpus
from PIL import Image, ImageOps
from skimage.metrics import structural_similarity

from support.damage import KINDS, box_in, damage_release, damaged, face_release, pairs_in, tinted, winner_and_loser
from support.drifting import rescaled
from support.embedder import write_tiny_embedder
from support.endpoint import FakeEndpoint

STRENGTHS = [(0, 1), (1, 2), (2, 3), (0, 2)]


def outputs(source: Image.Image, number: int) -> dict[str, Image.Image]:
    """Two, named by the strength of their damage. The better one replaces all of the middle, the worse a third."""
    made, (left, top, right, bottom) = {}, box_in(source)
    for strength, share in zip(STRENGTHS[number // 4 % 4], (1, 1 / 3), strict=True):
        edited, box = source.copy(), (left, top, left + round(share * (right - left)), bottom)
        edited.paste(tinted(ImageOps.invert(source)).crop(box), box)
        made[str(strength)] = damaged(edited, KINDS[number % 4], strength)
    return made


def with_the_better_one_drifted(source: Image.Image, number: int) -> dict[str, Image.Image]:
    """It is rescaled by 2% and resized, as FLUX Kontext does."""
    made = outputs(source, number)
    return made | {min(made): rescaled(made[min(made)])}


def whole_image_ssim_agrees(row: dict) -> bool:
    images = [Image.open(io.BytesIO(image["bytes"])) for image in row["images"]]
    source, *outputs = (np.asarray(image.resize(images[0].size)) for image in images)
    first, second = (structural_similarity(source, output, channel_axis=2) for output in outputs)
    return (first > second) == (row["model_a"] < row["model_b"])


def report(title: str, rows: list[dict]) -> None:
    ours = sum(winner < loser for winner, loser in map(winner_and_loser, rows))
    print(
        f"{title}: right in {ours} of {len(rows)} pairs; SSIM in {sum(map(whole_image_ssim_agrees, rows))}", flush=True
    )


def measure(folder: Path) -> None:
    tiny, endpoint = write_tiny_embedder(folder / "tiny"), FakeEndpoint()
    photos = sorted(corpus("photos").glob("*.jpg"))
    for name, editors in (("in place", outputs), ("drifted", with_the_better_one_drifted)):
        curator = damage_release(folder / name, tiny, endpoint, photos, editors)
        made = curator.run("pairs", "--boxes", "boxes.jsonl", "--outputs-license", "CC0-1.0", "--test-share", 0.3)
        print(f"Metrics: {made['metrics']}; without {list(made['unavailable'])}; {Counter(made['skipped'].values())}")
        rows = pairs_in(curator.root / made["path"])
        for number, kind in enumerate(KINDS):
            report(f"{name}, {kind}", [row for row in rows if int(row["instruction"].split()[5]) % 4 == number])
    people = face_release(folder / "faces", tiny, endpoint, sorted(corpus("faces").glob("identities/*/*.jpg"))[::4])
    report("face", pairs_in(people.root / people.run("pairs", "--brief", "--outputs-license", "CC0-1.0")["path"]))


with tempfile.TemporaryDirectory() as scratch:
    measure(Path(sys.argv[1] if sys.argv[1:] else scratch))
