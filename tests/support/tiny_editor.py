"""A small editor that really learns: for each verb, a map from colours to colours. Run this file to train it."""

import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
from PIL import Image

WEIGHTS = Path("weights.npz")
TRUTH = {"Darken": np.eye(4, 3) / 2, "Invert": np.vstack([-np.eye(3), np.ones(3)])}


def _pixels(image):
    colours = np.asarray(image.convert("RGB"), np.float32) / 255
    return np.concatenate([colours, np.ones_like(colours[..., :1])], axis=2)


def _apply(image, matrix):
    return Image.fromarray((255 * (_pixels(image) @ matrix).clip(0, 1)).round().astype(np.uint8))


def teacher(images, instruction):
    return _apply(images[0], TRUTH[instruction.split()[0]])


def edit(images, instruction):
    return _apply(images[0], np.load(WEIGHTS)[instruction.split()[0]])


def train(folder):
    """Fit each verb's matrix to its examples by least squares."""
    import datasets

    weights = dict(np.load(WEIGHTS))
    # As diffusers' train_instruct_pix2pix.py reads --train_data_dir.
    rows = datasets.load_dataset("imagefolder", data_files={"train": f"{folder}/**"}, cache_dir="cache")["train"]
    examples = defaultdict(list)
    for row in rows:
        pair = [_pixels(row[key].resize((8, 8), 0)).reshape(-1, 4) for key in ("input_image", "edited_image")]
        examples[row["edit_prompt"].split()[0]].append(pair)
    for verb, pairs in examples.items():
        sources, targets = np.concatenate(pairs, axis=1)
        weights[verb] = np.linalg.lstsq(sources, targets[:, :3])[0]
    np.savez(WEIGHTS, **weights)


if __name__ == "__main__":
    train(sys.argv[1])
