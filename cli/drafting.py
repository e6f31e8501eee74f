"""The commands for stage 3: draft, prompts and import."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from ..core.formats.words import count
from .app import HERE, app
from .options import (
    AsJson,
    Batch,
    BatchPause,
    Budget,
    Config,
    ForgetBatches,
    Images,
    Layout,
    Mapping,
    Split,
    WaitForBatches,
)
from .printing import short_line, show, table, usage_words

if TYPE_CHECKING:
    from ..annotation.drafting.forecast import Forecast
    from ..curation.importing.intake import Imported
    from ..workflows.curating.drafting import Drafted


@app.command()
def draft(
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Estimate calls, tokens and cost, and send nothing.")
    ] = False,
    budget: Budget = None,
    batch: Batch = False,
    wait: WaitForBatches = False,
    every: BatchPause = 60,
    forget_batches: ForgetBatches = False,
    skip_failed: Annotated[
        bool, typer.Option("--skip-failed", help="Give up on failed samples, instead of retrying.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Stage 3: write an instruction and a checklist for each sample, replacing those that drop out."""
    from ..workflows.curating.drafting import draft, forecast_draft

    if dry_run:
        forecast = forecast_draft(HERE, batch=batch)
        show(as_json, forecast, _forecast_lines(forecast))
        return
    pause = every if wait else None
    result = draft(
        HERE, budget=budget, batch=batch, pause=pause, forget_batches=forget_batches, skip_failed=skip_failed
    )
    show(as_json, result, drafted_lines(result))


@app.command()
def prompts(
    name: Annotated[str | None, typer.Argument(help="Copy this one into the project, to be edited.")] = None,
    as_json: AsJson = False,
) -> None:
    """List the prompts that are sent to models, or copy one to prompts/ to override it."""
    from ..workflows.curating.prompts import list_prompts

    files = list_prompts(HERE, copy=name)
    show(as_json, {"prompts": files}, table([[prompt, file or "built in"] for prompt, file in files.items()], 2))


@app.command("import")
def import_samples(
    source: Annotated[str, typer.Argument(help="A table, its folder, or hf:ORG/NAME.")],
    config: Config = None,
    split: Split = None,
    layout: Layout = None,
    mapping: Mapping = None,
    task: Annotated[str | None, typer.Option(metavar="ID", help="The task of every row.")] = None,
    images: Images = None,
    license: Annotated[str, typer.Option(metavar="ID", help="The images' licence, where no column gives it.")] = "",
    select: Annotated[bool, typer.Option("--select", help="Take only a varied set that fills each quota.")] = False,
    as_json: AsJson = False,
) -> None:
    """Bring in existing samples. They then go through review, anonymisation and release like any other."""
    from ..curation.importing.intake import ImportOptions
    from ..curation.importing.locating import TableOptions
    from ..workflows.curating.collecting import import_problems, import_samples

    options = TableOptions(source, config, split, layout, mapping or [], images)
    result = import_samples(HERE, ImportOptions(options, task, license, select))
    show(as_json, result, [*_imported_lines(result), *import_problems(result)])


def drafted_lines(result: "Drafted") -> Iterator[str]:
    calls = usage_words(result.usage) if result.usage.input_tokens else count(result.model_calls, "model call")
    rewritten = f"{count(result.rewritten, 'sample')} after reviewers' fixes and wishes"
    drafted = f"Drafted {count(result.drafted, 'sample')} and skipped {result.skipped:,}"
    if not result.rewritten:
        yield f"{drafted}, in {calls}."
    elif result.drafted or result.skipped:
        yield f"{drafted}, and rewrote {rewritten}, in {calls}."
    else:
        yield f"Rewrote {rewritten}, in {calls}."
    if result.by_hand:
        yield f"Left {count(result.by_hand, 'sample')} for people to write."
    if result.over_budget:
        yield "Stopped at the budget. Replies are kept, so running this again goes on from here."
    if result.in_batches:
        yield f"{count(result.in_batches, 'request')} wait in batches. Run `draft --batch` again later, or add --wait."
    if result.failed:
        others = " and others" if len(result.failed) > 5 else ""
        yield (
            f"No usable reply came for {', '.join(result.failed[:5])}{others}. "
            "`editwright why ID` gives the cause. Run this again to retry, or add --skip-failed."
        )
    if result.short and not (result.over_budget or result.in_batches):
        yield short_line(result.short)
        yield "`editwright picks` says why, and what images to add."


def _forecast_lines(forecast: "Forecast") -> Iterator[str]:
    yield f"{count(forecast.samples, 'sample')} to draft, in about {usage_words(forecast.usage)}."
    if forecast.most_replacements:
        yield _replacements_line(forecast)
    yield "Redrafts come on top; --budget sets a limit."
    if forecast.usage.cost is None:
        yield "For the cost, set `input_price` and `output_price` under [vlm]."


def _replacements_line(forecast: "Forecast") -> str:
    most = forecast.most_replacements
    if forecast.replacements is None:
        return f"Picks that do not suit are replaced, {most:,} at most. With no fit to go by, expect many."
    if not forecast.replacements:
        return f"Picks that do not suit are replaced: probably none, and {most:,} at most."
    more = f" ({forecast.replacements / forecast.samples:.0%} more calls)" if forecast.samples else ""
    return f"Picks that do not suit are replaced: about {forecast.replacements:,}{more}, and {most:,} at most."


def _imported_lines(result: "Imported") -> Iterator[str]:
    yield f"Imported {count(result.imported, 'sample')} ({result.layout} layout); {result.known:,} were there already."
    if result.to_draft:
        yield f"{result.to_draft:,} have no instruction, which `make stage-3` writes."
    if result.passed_over:
        yield f"{result.passed_over:,} were not selected."
    if result.over_quota:
        yield f"{result.over_quota:,} are beyond their quotas and set aside. Raise the quotas to use them."
    if result.unlicensed:
        yield f"{count(result.unlicensed, 'sample')} need a licence to be released. Run this again with --license."
