"""Use a benchmark as a reward. A toy editor learns how high to draw a bar, from its scores alone.

The samples have a target and the protocol `exact`, so no judge is needed. For other protocols, pass `judges=`.
"""

import random
import tempfile
from pathlib import Path

from PIL import Image, ImageDraw

import editwright


def chart(height: float) -> Image.Image:
    image = Image.new("RGB", (512, 512), "white")
    pen = ImageDraw.Draw(image)
    pen.rectangle((80, 300, 200, 460), "steelblue")
    pen.rectangle((300, 460 - height, 420, 460), "darkorange")
    return image


with tempfile.TemporaryDirectory() as scratch:
    folder = Path(scratch)
    chart(80).save(folder / "source.png")
    chart(320).save(folder / "target.png")
    (folder / "samples.csv").write_text(
        "id,image,target,instruction\nbar,source.png,target.png,Make the orange bar twice as high as the blue one.\n"
    )

    draws = random.Random(0)
    height = 80.0
    with editwright.Scorer(folder / "samples.csv", protocol="exact", out=folder / "scores") as scorer:
        for step in range(8):
            tries = [height] + [min(max(draws.gauss(height, 120 * 0.65**step), 0), 440) for _ in range(7)]
            results = scorer.score_batch(["bar"] * len(tries), [chart(one) for one in tries])
            # A judge can fail. Such an image has no reward, and must be left out rather than counted as 0.
            rewards = {one: got.effective for one, got in zip(tries, results, strict=True) if got.effective is not None}
            height = max(rewards, key=lambda one: rewards[one])
            print(f"Step {step}: height {height:.0f}, reward {rewards[height]:.0f}")
