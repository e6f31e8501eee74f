"""The settings of a training run."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Recipe:
    """How a judge is tuned with LoRA. The defaults are PVC-Judge's. The vision tower stays frozen."""

    base: str = "Qwen/Qwen3-VL-8B-Instruct"
    rank: int = 64
    alpha: int = 128
    dropout: float = 0.05
    epochs: float = 3
    learning_rate: float = 2e-6
    batch: int = 16
    steps: int | None = None  # in place of `epochs`
    seed: int = 0
