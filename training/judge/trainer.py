"""transformers' Trainer, fed one pair at a time."""

import math
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
import transformers

from ...core.progress import notice, progress
from .recipe import Recipe

_WHOLE = ".whole"  # marks a checkpoint that was written to its end


def run_trainer(
    model: Any, loss: Callable[[Any, int], Any], examples: int, recipe: Recipe, folder: Path, save_every: int
) -> tuple[int, int]:
    """Train, and return the number of steps and the one from which it resumed.

    A batch is accumulated, so it needs the memory of one pair only.
    """
    resumed = _last_whole_checkpoint(folder)
    gpu = torch.cuda.is_available()
    arguments: Any = transformers.TrainingArguments(
        output_dir=str(folder),
        per_device_train_batch_size=1,
        gradient_accumulation_steps=recipe.batch,
        num_train_epochs=recipe.epochs,
        max_steps=recipe.steps or -1,
        learning_rate=recipe.learning_rate,
        lr_scheduler_type="cosine",
        activation_checkpointing=gpu,
        activation_checkpointing_kwargs={"use_reentrant": False},
        save_steps=save_every,
        save_total_limit=2,
        seed=recipe.seed,
        use_cpu=not gpu,
        report_to="none",
        logging_strategy="no",
        disable_tqdm=True,
        remove_unused_columns=False,
        dataloader_pin_memory=False,
    )
    arguments._n_gpu = min(arguments.n_gpu, 1)  # One pair cannot be spread over several.

    class OnPairs(transformers.Trainer):
        """A trainer whose batches hold only the index of an example."""

        def compute_loss(self, model: Any, inputs: Any, *_: Any, **__: Any) -> Any:  # pyright: ignore[reportIncompatibleMethodOverride]
            return loss(model, inputs["index"])

    steps = recipe.steps or math.ceil(recipe.epochs * math.ceil(examples / recipe.batch))
    if resumed:
        notice(f"Going on from step {resumed:,} of {steps:,}.")
    with progress("Training", steps - resumed) as advance:

        class Watching(transformers.TrainerCallback):
            """Advances the progress bar, and marks each checkpoint once it is whole."""

            def on_step_end(self, *_: Any, **__: Any) -> None:
                advance(1)

            def on_save(self, args: Any, state: Any, *_: Any, **__: Any) -> None:  # pyright: ignore[reportIncompatibleMethodOverride]
                (folder / f"checkpoint-{state.global_step}" / _WHOLE).touch()

        indexes: Any = list(range(examples))
        trainer = OnPairs(model, arguments, lambda batch: {"index": batch[0]}, indexes, callbacks=[Watching()])
        trainer.remove_callback(transformers.PrinterCallback)
        trainer.train(resume_from_checkpoint=str(folder / f"checkpoint-{resumed}") if resumed else None)
    return trainer.state.global_step, resumed


def _last_whole_checkpoint(folder: Path) -> int:
    """Remove checkpoints that were cut short, and return the step of the last that is left, or 0."""
    steps = []
    for path in sorted(folder.glob("checkpoint-*")):
        if (path / _WHOLE).exists():
            steps.append(int(path.name.rpartition("-")[2]))
        else:
            shutil.rmtree(path)
    return max(steps, default=0)
