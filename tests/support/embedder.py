"""A real architecture with seeded random weights, small enough to load in every test."""

import contextlib
import shutil
import tempfile
from importlib.metadata import version
from pathlib import Path

from editwright.core.formats.hashing import digest


def write_tiny_embedder(folder):
    import torch
    import transformers

    torch.manual_seed(0)
    config = transformers.Dinov2Config(
        hidden_size=32, num_hidden_layers=1, num_attention_heads=2, image_size=32, patch_size=8
    )
    transformers.Dinov2Model(config).save_pretrained(folder)
    transformers.BitImageProcessor(crop_size={"height": 32, "width": 32}).save_pretrained(folder)
    return folder


def copy_tiny_embedder(cache, folder):
    """It is kept in `cache` between runs, since loading PyTorch to write it takes longer than most test files."""
    kept = cache / digest(Path(__file__).read_text(), version("torch"), version("transformers"))[:16]
    if not kept.exists():
        with tempfile.TemporaryDirectory(dir=cache) as scratch:
            written = write_tiny_embedder(Path(scratch, "embedder"))
            with contextlib.suppress(OSError):  # Another worker was quicker.
                written.rename(kept)
    return shutil.copytree(kept, folder, dirs_exist_ok=True)
