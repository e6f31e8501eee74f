"""A small editor that really learns: for each verb, a map from colours to colours. Run this file to train it."""

import sys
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
    import datasets
    import torch

    weights = {
        verb: torch.tensor(matrix, dtype=torch.float32, requires_grad=True) for verb, matrix in np.load(WEIGHTS).items()
    }
    # As diffusers' train_instruct_pix2pix.py reads --train_data_dir.
    rows = datasets.load_dataset("imagefolder", data_files={"train": f"{folder}/**"}, cache_dir="cache")["train"]
    examples = [
        (
            row["edit_prompt"].split()[0],
            *(torch.tensor(_pixels(row[key].resize((8, 8), 0))) for key in ("input_image", "edited_image")),
        )
        for row in rows
    ]
    optimiser = torch.optim.Adam(weights.values(), 0.05)
    for _ in range(200):
        optimiser.zero_grad()
        sum(((source @ weights[verb] - target[..., :3]) ** 2).mean() for verb, source, target in examples).backward()
        optimiser.step()
    np.savez(WEIGHTS, **{verb: matrix.detach().numpy() for verb, matrix in weights.items()})


if __name__ == "__main__":
    train(sys.argv[1])
