"""The commands for stage 3: draft, prompts and import."""

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..core.errors import EditwrightError
from .app import AsJson, app, count, short_line, show, table, usage_words, working
from .batch_options import Batch, BatchPause, ForgetBatches, WaitForBatches

if TYPE_CHECKING:
    from .quotas import Drafted


@app.command()
def draft(
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Estimate calls, tokens and cost, and send nothing.")
    ] = False,
    budget: Annotated[
        float | None, typer.Option(min=0, metavar="AMOUNT", help="Stop before this run costs more.")
    ] = None,
    batch: Batch = False,
    wait: WaitForBatches = False,
    every: BatchPause = 60,
    forget_batches: ForgetBatches = False,
    skip_failed: Annotated[
        bool, typer.Option("--skip-failed", help="Replace samples for which no reply came, instead of retrying.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Stage 3: write an instruction and a checklist for each sample, replacing those that drop out."""
    from ..annotation.drafting import stage as drafting
    from ..annotation.drafting.forecast import forecast
    from ..core.models import spending
    from .quotas import fill_quotas, vlm_of

    with working() as project:
        if not project.ledger.samples():
            raise EditwrightError("There are no samples to draft. Run `make stage-2` first.")
        if dry_run:
            ahead = forecast(project, vlm_of(project), batch=batch)
            lines = [
                f"{count(ahead.samples, 'sample')} to draft, in about {usage_words(ahead.usage)}.",
                "Redrafts and replacements come on top; --budget sets a limit.",
                "For the cost, set `input_price` and `output_price` under [vlm]." * (ahead.usage.cost is None),
            ]
            return show(as_json, asdict(ahead), lines)
        if skip_failed:
            drafting.skip_failed(project)
        if forget_batches:
            spending.forget_batches(project.db)
        result = fill_quotas(project, budget=spending.Budget(budget), batch=batch, pause=every if wait else None)
    show(as_json, asdict(result), drafted_lines(result))


@app.command()
def prompts(
    name: Annotated[str | None, typer.Argument(help="Copy this one into the project, to be edited.")] = None,
    as_json: AsJson = False,
) -> None:
    """List the prompts that are sent to models, or copy one to prompts/ to override it."""
    from ..core.formats.files import write_atomically
    from ..core.models.prompting import FOLDER, Prompts, built_in
    from ..core.project import open_project

    with open_project(Path(), "read") as project:
        if name and name not in built_in():
            raise EditwrightError(f'There is no prompt "{name}". Choose from: {", ".join(built_in())}.')
        if name and not (path := project.root / FOLDER / f"{name}.txt").exists():
            write_atomically(path, built_in()[name].read_bytes())
        own = Prompts.of(project.root).own
    rows = {prompt: f"{FOLDER}/{prompt}.txt" if prompt in own else None for prompt in built_in()}
    show(as_json, {"prompts": rows}, table([[prompt, file or "built in"] for prompt, file in rows.items()], 2))


@app.command("import")
def import_samples(
    source: Annotated[str, typer.Argument(help="A table, its folder, or hf:ORG/NAME.")],
    layout: Annotated[
        str | None, typer.Option(help="cpi, gedit, creval, grade or plain. Default: by its columns.")
    ] = None,
    mapping: Annotated[
        list[str] | None, typer.Option("--map", metavar="FIELD=COLUMN", help="Where a field is.")
    ] = None,
    task: Annotated[str | None, typer.Option(metavar="ID", help="The task of every row.")] = None,
    images: Annotated[Path | None, typer.Option(metavar="DIR", help="What image paths are relative to.")] = None,
    license: Annotated[str, typer.Option(metavar="ID", help="The images' licence, where no column gives it.")] = "",
    select: Annotated[bool, typer.Option("--select", help="Take only a varied set that fills each quota.")] = False,
    as_json: AsJson = False,
) -> None:
    """Bring in existing samples. They then go through review, anonymisation and release like any other."""
    from ..curation.importing.intake import Request, import_samples

    with working() as project:
        result = import_samples(project, Request(source, layout, mapping or [], task, images, license, select))
    lines = [
        f"Imported {count(result.imported, 'sample')} ({result.layout} layout); {result.known:,} were there already.",
        f"{result.passed_over:,} were not selected." * bool(result.passed_over),
        f"{result.over_quota:,} are beyond their quotas and set aside. Raise the quotas to use them."
        * bool(result.over_quota),
        f"{count(result.unlicensed, 'sample')} need a licence to be released. Run this again with --license."
        * bool(result.unlicensed),
        *result.problems[:20],
        f"{count(len(result.problems), 'row')} not imported{'; --json lists them all' * (len(result.problems) > 20)}."
        * bool(result.problems),
        f"To add their tasks, list {result.new_tasks} under `extends` in taxonomy.yaml and run this again."
        * bool(result.new_tasks),
    ]
    if result.problems and not (result.imported or result.known or result.passed_over):
        raise EditwrightError("\n".join(filter(None, lines[1:])))
    show(as_json, asdict(result), lines)


def drafted_lines(result: "Drafted") -> Iterator[str]:
    calls = usage_words(result.usage) if result.usage.input_tokens else count(result.model_calls, "model call")
    yield f"Drafted {count(result.drafted, 'sample')} and skipped {result.skipped:,}, in {calls}."
    if result.by_hand:
        yield f"Left {count(result.by_hand, 'sample')} for people to write."
    if result.over_budget:
        yield "Stopped at the budget. Replies are kept, so running this again goes on from here."
    if result.in_batches:
        yield f"{count(result.in_batches, 'request')} wait in batches. Run `draft --batch` again later, or add --wait."
    if result.failed:
        yield (
            f"No reply came for {', '.join(result.failed[:5])}{' and others' * (len(result.failed) > 5)}. "
            "`editwright why ID` gives the cause. Run this again to retry, or add --skip-failed."
        )
    if result.short and not (result.over_budget or result.in_batches):
        yield short_line(result.short)
        yield "To fill them, add photos, or raise `max_uses` or `max_picks_factor` under [collect]."
