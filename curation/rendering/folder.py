"""Writing rendered samples as a benchmark of their own."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from PIL import Image

from ...core.errors import EditwrightError
from ...core.formats.files import write_atomically
from ...core.formats.hashing import digest
from ...core.progress import cores, gathered
from .family import Family
from .samples import render_sample

TABLE = "samples.jsonl"


def write_benchmark(folder: Path, families: Sequence[Family[Any]], count: int, seed: int) -> int:
    """Return the number of samples. Running it again with more families or a higher count keeps every id."""
    by_name = {family.name: family for family in families}
    jobs = [(name, number) for name in by_name for number in range(count)]
    _check_nothing_is_lost(folder, {_id_of(name, number, seed) for name, number in jobs})
    rows = gathered("Rendering", lambda job: _written(folder, by_name[job[0]], job[1], seed), jobs, min(cores(), 8))
    write_atomically(folder / TABLE, "".join(json.dumps(rows[job], ensure_ascii=False) + "\n" for job in jobs))
    return len(jobs)


def _id_of(family: str, number: int, seed: int) -> str:
    """It differs from seed to seed, so that one's outputs are never taken for another's."""
    return f"{family}-{number:03}-{digest(seed, family, number)[:6]}"


def _check_nothing_is_lost(folder: Path, ids: set[str]) -> None:
    if not (folder / TABLE).exists():
        return
    try:
        present = {json.loads(line)["id"] for line in (folder / TABLE).read_bytes().splitlines()}
    except (ValueError, KeyError, TypeError):
        present = {None}
    if not present <= ids:
        raise EditwrightError(f"{folder / TABLE} has samples that this would replace. Choose another folder.")


def _written(folder: Path, family: Family[Any], number: int, seed: int) -> dict[str, object]:
    sample = render_sample(family, seed, number)
    id = _id_of(family.name, number, seed)

    def saved(image: Image.Image, path: str) -> str:
        # On flat colours, OpenCV's PNG is several times quicker than Pillow's.
        write_atomically(folder / path, cv2.imencode(".png", np.asarray(image)[..., ::-1])[1].tobytes())
        return path

    source, *reference = sample.sources
    return {
        "id": id,
        "task": family.name,
        "difficulty": sample.difficulty,
        "protocol": sample.protocol,
        "instruction": sample.instructions["en"],
        "instruction_zh": sample.instructions["zh"],
        "explicit_en": sample.explicit.get("en"),
        "explicit_zh": sample.explicit.get("zh"),
        "rationale": sample.rationale,
        "checklist": [question.model_dump() for question in sample.checklist],
        "image": saved(source, f"images/{id}.png"),
        "reference_image": saved(reference[0], f"images/{id}-2.png") if reference else None,
        "target": saved(sample.target, f"answers/{id}.png"),
        "near_misses": [saved(image, f"answers/{id}-wrong-{n}.png") for n, image in enumerate(sample.near_misses, 1)],
        "readings": [reading.model_dump() for reading in sample.readings],
        "license": "CC0-1.0",
    }
