"""Tuning a VLM as a pairwise judge with LoRA, on the very prompts that `evaluate` will send it."""

import json
import shutil
from collections.abc import Sequence
from dataclasses import asdict, dataclass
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
from .accuracy import Accuracy, accuracy_of
from .labelled import JUDGING, Labelled, LabelledSet, labellers, read_labelled
from .recipe import Recipe

FORMAT = 1
_FROZEN = ("vision", "visual", "connector", "projector", "lm_head")

Example = tuple[Request, str]


@dataclass(frozen=True)
class HeldOutScore(Accuracy):
    """How well the model does on pairs that it is not trained on."""

    loss: float  # falls as the model learns the form of an answer, too
    choice_loss: float  # over A and B alone


@dataclass(frozen=True)
class TrainedJudge:
    """A tuned adapter, and what its training.json says of it."""

    format: int
    recipe: Recipe  # with `base` pinned to a revision
    pairs: int
    labelled_by: list[str]
    steps: int
    resumed_at: int
    before: HeldOutScore | None
    after: HeldOutScore | None
    trained: bool  # False if the folder held this adapter already
    adapter: Path


def train_judge(root: Path, path: Path, out: Path, recipe: Recipe, save_every: int) -> TrainedJudge:
    """Tune on the pairs at `path`, and write the adapter to `out`. A stopped run goes on from its last checkpoint."""
    _check_ready(out)
    with open_workspace(root.absolute(), out / "work") as workspace:
        setup = ModelSetup.of(workspace, Client(model=recipe.base), JUDGING.images.max_side, Purpose("in --base"))
        labelled = read_labelled(path, Pictures(workspace, JUDGING.images))
        train = labelled.of("train")
        if not train:
            raise EditwrightError(f"{path} has no pairs to train on: all are in the split `test`. Name another set.")
        seen = {source for pair in train for source in pair.case.sources}
        held_out = [pair for pair in labelled.of("test") if seen.isdisjoint(pair.case.sources)]
        examples = _examples(labelled)
        run_hash = digest(asdict(recipe), [(request.images, request.turns, winner) for request, winner in examples])
        record_file = out / TRAINING_RECORD
        started = record_file.exists() or any((out / "work").glob("checkpoints/checkpoint-*"))
        if started and workspace.db.fact("run") != run_hash:
            raise EditwrightError(
                f"{out} holds a run with other data or settings. Repeat those, or choose another --out."
            )
        if record_file.exists():
            record = json.loads(record_file.read_bytes())
            check_format(str(record_file), record["format"], FORMAT)
            return _from_record(record, out, trained=False)
        workspace.db.set_fact("run", run_hash)
        record = _train(setup, out, recipe, save_every, labelled, examples, held_out, run_hash)
        write_atomically(record_file, json.dumps(record | {"sources": sorted(seen)}, indent=1) + "\n")
        shutil.rmtree(out / "work" / "checkpoints", ignore_errors=True)
        return _from_record(record, out, trained=True)


def _check_ready(out: Path) -> None:
    if out.is_dir() and not (out / "work" / "state.db").exists() and any(out.iterdir()):
        raise EditwrightError(f"{out} holds other files. Choose an empty folder for --out.")
    if (out / "editwright.toml").exists():
        raise EditwrightError(f"{out.resolve()} is a project. Choose a folder inside it for --out.")
    quiet_libraries()
    try:
        import peft  # noqa: F401
    except ImportError as error:
        raise EditwrightError(f"Training needs peft. {NEEDS_EXTRA}") from error


def _examples(labelled: LabelledSet) -> list[Example]:
    """One request for each training pair. Winners take the slots by turns, whichever they have in the set."""
    examples = []
    for index, pair in enumerate(labelled.of("train")):
        for sheet, winner in pair.sheets(labelled.plan, brief=True):
            if winner == "AB"[index % 2]:
                examples.append((labelled.plan.request(sheet), winner))
    return examples


def _from_record(record: dict[str, Any], out: Path, *, trained: bool) -> TrainedJudge:
    return TrainedJudge(
        format=record["format"],
        recipe=Recipe(**record["recipe"]),
        pairs=record["pairs"],
        labelled_by=record["labelled_by"],
        steps=record["steps"],
        resumed_at=record["resumed_at"],
        before=HeldOutScore(**record["before"]) if record["before"] else None,
        after=HeldOutScore(**record["after"]) if record["after"] else None,
        trained=trained,
        adapter=out,
    )


def _train(
    setup: ModelSetup,
    out: Path,
    recipe: Recipe,
    save_every: int,
    labelled: LabelledSet,
    examples: Sequence[Example],
    held_out: Sequence[Labelled],
    run_hash: str,
) -> dict[str, Any]:
    """Train and save the adapter, and return the JSON of its training record."""
    import peft
    import torch
    import transformers

    from .trainer import run_trainer

    if recipe.base == Recipe.base and not torch.cuda.is_available():
        raise EditwrightError(
            f"{recipe.base} needs a GPU, and none was found. To try things out on a CPU, add "
            "--base HuggingFaceTB/SmolVLM-256M-Instruct --learning-rate 3e-4."
        )
    pinned = pin(setup.workspace, recipe.base, setup.purpose)
    if base_of(pinned):
        raise EditwrightError(f"{recipe.base} is an adapter. Give --base a whole model.")
    local = LocalVlm(setup, pinned)
    before = setup.workspace.db.fact(f"before:{run_hash}")
    if not before:
        before = _held_out(local, labelled, held_out)
        setup.workspace.db.set_fact(f"before:{run_hash}", before)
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
    after = _held_out(local, labelled, held_out)
    saved_config = tuned.peft_config["default"]
    saved_config.base_model_name_or_path = str(pinned.local) if pinned.local else pinned.name
    saved_config.revision = None if pinned.local else pinned.revision
    scratch = out / "work" / "adapter"
    tuned.save_pretrained(scratch, save_embedding_layers=False)
    for name in ("adapter_model.safetensors", "adapter_config.json"):
        (scratch / name).replace(out / name)
    return {
        "format": FORMAT,
        "recipe": asdict(recipe) | {"base": pinned.identity},
        "pairs": len(examples),
        "labelled_by": labellers(labelled.of("train")),
        "steps": steps,
        "resumed_at": resumed,
        "before": before,
        "after": after,
    }


def _logits(local: LocalVlm, model: Any, request: Request, answer: str) -> tuple[Any, Any]:
    """The logits for each token of the answer, and those tokens. The prompt takes no part in the loss."""
    import torch

    inputs = local.inputs(request.images, request.turns)
    tokens = torch.tensor(local.answer_tokens(answer), device=inputs["input_ids"].device)
    prompt_length = inputs["input_ids"].shape[1]
    answer_so_far = tokens[None, :-1]
    for name, values in list(inputs.items()):
        if values.shape != (1, prompt_length):
            continue
        if name == "input_ids":
            tail = answer_so_far
        elif name == "attention_mask":
            tail = torch.ones_like(answer_so_far)
        else:
            tail = torch.zeros_like(answer_so_far)
        inputs[name] = torch.cat([values, tail], dim=1)
    if local.encodes_apart:
        inputs = {"inputs_embeds": local.embedded(request.images, inputs)}
    return model(**inputs, logits_to_keep=len(tokens), use_cache=False).logits[0].float(), tokens


def _held_out(local: LocalVlm, labelled: LabelledSet, pairs: Sequence[Labelled]) -> dict[str, Any] | None:
    """Score the model on these pairs, and return a `HeldOutScore` as the JSON that is stored."""
    import torch

    if not pairs:
        notice("The set has no split `test` with other source images, so nothing is held out.")
        return None
    local.model.eval()
    slots = [local.answer_tokens(slot)[0] for slot in "AB"]
    losses = []
    choice_losses = []
    hits = []
    with torch.no_grad(), progress("Scoring held-out pairs", len(pairs)) as advance:
        for pair in pairs:
            right = []
            for sheet, winner in pair.sheets(labelled.plan, brief=True):
                logits, answer = _logits(local, local.model, labelled.plan.request(sheet), winner)
                losses.append(float(torch.nn.functional.cross_entropy(logits, answer)))
                choice_losses.append(-float(logits[0, slots].log_softmax(0)["AB".index(winner)]))
                right.append("AB"[int(logits[0, slots].argmax())] == winner)
            hits.append(fmean(right))
            advance(1)
    return {"loss": fmean(losses), "choice_loss": fmean(choice_losses), **asdict(accuracy_of(pairs, hits))}
