"""Tuning a VLM as a pairwise judge with LoRA, on the very prompts that `evaluate` will send it."""

import json
import shutil
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from statistics import fmean
from typing import Any

from ...core.errors import EditwrightError, check_format
from ...core.formats.files import write_atomically
from ...core.formats.hashing import digest
from ...core.models import Request
from ...core.models.hub import pin, quiet_libraries
from ...core.models.setup import ModelSetup, Purpose
from ...core.models.weights import NEEDS_EXTRA, TRAINING_RECORD, LocalVlm, base_of
from ...core.progress import notice, progress
from ...core.settings import Client
from ...core.workspace.folder import open_workspace
from ...evaluation.benchmarks.pictures import Pictures
from .accuracy import accuracy_of
from .labelled import JUDGING, Labelled, LabelledSet, labellers, read_labelled
from .recipe import Recipe

FORMAT = 1
_FROZEN = ("vision", "visual", "connector", "projector", "lm_head")

Example = tuple[Request, str]


def train_judge(place: Path, out: Path, recipe: Recipe, save_every: int) -> dict[str, Any]:
    """Writes the adapter to `out`. A run that was stopped goes on from its last checkpoint."""
    if out.is_dir() and not (out / "work" / "state.db").exists() and any(out.iterdir()):
        raise EditwrightError(f"{out} holds other files. Choose an empty folder for --out.")
    if (out / "editwright.toml").exists():
        raise EditwrightError(f"{out.resolve()} is a project. Choose a folder inside it for --out.")
    quiet_libraries()
    try:
        import peft  # noqa: F401
    except ImportError as error:
        raise EditwrightError(f"Training needs peft. {NEEDS_EXTRA}") from error
    with open_workspace(Path.cwd(), out / "work") as workspace:
        setup = ModelSetup.of(workspace, Client(model=recipe.base), JUDGING.images.max_side, Purpose("in --base"))
        found = read_labelled(place, Pictures(workspace, JUDGING.images))
        if not (train := found.of("train")):
            raise EditwrightError(f"{place} has no pairs to train on: all are in the split `test`. Name another set.")
        seen = {source for pair in train for source in pair.case.sources}
        held_out = [pair for pair in found.of("test") if seen.isdisjoint(pair.case.sources)]
        # Winners take the slots by turns, whichever they have in the set.
        examples = [
            (found.plan.request(sheet), winner)
            for place, pair in enumerate(train)
            for sheet, winner in pair.sheets(found.plan, brief=True)
            if winner == "AB"[place % 2]
        ]
        mark = digest(asdict(recipe), [(request.images, request.turns, winner) for request, winner in examples])
        if (out / TRAINING_RECORD).exists() or any((out / "work").glob("checkpoints/checkpoint-*")):
            if workspace.db.fact("run") != mark:
                raise EditwrightError(
                    f"{out} holds a run with other data or settings. Repeat those, or choose another --out."
                )
            if (out / TRAINING_RECORD).exists():
                record = json.loads((out / TRAINING_RECORD).read_bytes())
                check_format(str(out / TRAINING_RECORD), record["format"], FORMAT)
                return {key: value for key, value in record.items() if key != "sources"} | {"trained": False}
        workspace.db.set_fact("run", mark)
        record = _train(setup, out, recipe, save_every, found, examples, held_out, mark)
        write_atomically(out / TRAINING_RECORD, json.dumps(record | {"sources": sorted(seen)}, indent=1) + "\n")
        shutil.rmtree(out / "work" / "checkpoints", ignore_errors=True)
        return record | {"trained": True}


def _train(
    setup: ModelSetup,
    out: Path,
    recipe: Recipe,
    save_every: int,
    found: LabelledSet,
    examples: Sequence[Example],
    held_out: Sequence[Labelled],
    mark: str,
) -> dict[str, Any]:
    import peft
    import torch
    import transformers

    from .trainer import run_trainer

    if recipe.base == Recipe.base and not torch.cuda.is_available():
        raise EditwrightError(
            f"{recipe.base} needs a GPU, and none was found. To try things out on a CPU, add "
            "--base HuggingFaceTB/SmolVLM-256M-Instruct --learning-rate 3e-4."
        )
    if base_of(pinned := pin(setup.workspace, recipe.base, setup.purpose)):
        raise EditwrightError(f"{recipe.base} is an adapter. Give --base a whole model.")
    local = LocalVlm(setup, pinned)
    if not (before := setup.workspace.db.fact(f"before:{mark}")):
        setup.workspace.db.set_fact(f"before:{mark}", before := _held_out(local, found, held_out))
    layers = [
        name
        for name, layer in local.model.named_modules()
        if isinstance(layer, torch.nn.Linear) and not any(word in name for word in _FROZEN)
    ]
    transformers.set_seed(recipe.seed)
    config = peft.LoraConfig(r=recipe.rank, lora_alpha=recipe.alpha, lora_dropout=recipe.dropout, target_modules=layers)
    tuned: Any = peft.get_peft_model(local.model, config)

    def loss(model: Any, index: int) -> Any:
        request, winner = examples[index]
        logits, answer = _logits(local, model, request, winner)
        return torch.nn.functional.cross_entropy(logits, answer)

    steps, resumed = run_trainer(tuned, loss, len(examples), recipe, out / "work" / "checkpoints", save_every)
    after = _held_out(local, found, held_out)
    own = tuned.peft_config["default"]
    own.base_model_name_or_path, own.revision = (
        (str(pinned.local), None) if pinned.local else (pinned.name, pinned.revision)
    )
    tuned.save_pretrained(scratch := out / "work" / "adapter", save_embedding_layers=False)
    for name in ("adapter_model.safetensors", "adapter_config.json"):
        (scratch / name).replace(out / name)
    return {
        "format": FORMAT,
        "recipe": asdict(recipe) | {"base": pinned.identity},
        "pairs": len(examples),
        "labelled_by": labellers(found.of("train")),
        "steps": steps,
        "resumed_at": resumed,
        "before": before,
        "after": after,
    }


def _logits(local: LocalVlm, model: Any, request: Request, answer: str) -> tuple[Any, Any]:
    """For each token of the answer, with those tokens. The prompt takes no part in the loss."""
    import torch

    inputs = local.inputs(request.images, request.turns)
    tokens = torch.tensor(local.answer_tokens(answer), device=inputs["input_ids"].device)
    length, given = inputs["input_ids"].shape[1], tokens[None, :-1]
    for name, values in list(inputs.items()):
        if values.shape == (1, length):
            more = given if name == "input_ids" else torch.full_like(given, int(name == "attention_mask"))
            inputs[name] = torch.cat([values, more], dim=1)
    if local.encodes_apart:
        inputs = {"inputs_embeds": local.embedded(request.images, inputs)}
    return model(**inputs, logits_to_keep=len(tokens), use_cache=False).logits[0].float(), tokens


def _held_out(local: LocalVlm, found: LabelledSet, pairs: Sequence[Labelled]) -> dict[str, Any] | None:
    """`loss` falls as the model learns the form of an answer too. `choice_loss` is over A and B alone."""
    import torch

    if not pairs:
        return notice("The set has no split `test` with other source images, so nothing is held out.")
    local.model.eval()
    slots = [local.answer_tokens(slot)[0] for slot in "AB"]
    losses, choice_losses, hits = [], [], []
    with torch.no_grad(), progress("Scoring held-out pairs", len(pairs)) as advance:
        for pair in pairs:
            right = []
            for sheet, winner in pair.sheets(found.plan, brief=True):
                logits, answer = _logits(local, local.model, found.plan.request(sheet), winner)
                losses.append(float(torch.nn.functional.cross_entropy(logits, answer)))
                choice_losses.append(-float(logits[0, slots].log_softmax(0)["AB".index(winner)]))
                right.append("AB"[int(logits[0, slots].argmax())] == winner)
            hits.append(fmean(right))
            advance(1)
    return {"loss": fmean(losses), "choice_loss": fmean(choice_losses), **asdict(accuracy_of(pairs, hits))}
