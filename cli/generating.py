"""The commands that run editors: over a benchmark, and over a project's drafts."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..core.formats.words import count
from .app import HERE, app
from .options import AsJson, Benchmark, Config, DryRun, Images, JudgeModel, JudgeUrl, Layout, Mapping, Only, Split
from .printing import show, span, table, usage_words

if TYPE_CHECKING:
    from ..evaluation.editing.generate import Generated
    from ..evaluation.piloting.separation import Separation
    from ..workflows.piloting.pilot import Piloted, PilotSample

_MARKS = {
    "all-pass": "that every editor passes",
    "alike": "on which all score alike",
    "all-fail": "that every editor fails. These stay: each is hard or broken, so look at the report",
    "incomplete": "with no result from an editor or a judge. Run this again to retry them",
}
_SHOWN = 5  # samples of each mark
_LONGEST = 60  # characters of an instruction


@app.command()
def generate(
    context: typer.Context,
    editor: Annotated[
        str,
        typer.Option(metavar="NAME", help="diffusers:ORG/NAME, gemini:MODEL, FILE.py:FUNCTION, or a model at --url."),
    ],
    benchmark: Benchmark = None,
    outputs: Annotated[Path | None, typer.Argument(help="Gets a folder for this editor. Default: outputs.")] = None,
    url: Annotated[str | None, typer.Option(help="An OpenAI-compatible endpoint with images/edits.")] = None,
    name: Annotated[str | None, typer.Option(help="The name on the leaderboard. Default: the editor's.")] = None,
    config: Config = None,
    split: Split = None,
    layout: Layout = None,
    mapping: Mapping = None,
    images: Images = None,
    only: Only = None,
    language: Annotated[
        str | None, typer.Option(metavar="CODE", help="Of the instructions. Default: the first.")
    ] = None,
    explicit: Annotated[bool, typer.Option("--explicit", help="Spell implicit instructions out.")] = False,
    limit: Annotated[int | None, typer.Option(min=0, metavar="N", help="Make at most N outputs in this run.")] = None,
    option: Annotated[
        list[str] | None, typer.Option(metavar="NAME=VALUE", help="For the editor, such as seed=1. Repeat it.")
    ] = None,
    budget: Annotated[
        float | None, typer.Option(min=0, metavar="AMOUNT", help="This run's limit: money with --price, else calls.")
    ] = None,
    price: Annotated[float | None, typer.Option(min=0, metavar="AMOUNT", help="What one image costs.")] = None,
    shard: Annotated[str | None, typer.Option(metavar="I/N", help="Make share I of N, counted from 1.")] = None,
    concurrency: Annotated[
        int, typer.Option(min=1, max=512, metavar="N", help="Edits at once. A function gets 1 unless you give this.")
    ] = 4,
    api_key_env: Annotated[str, typer.Option(metavar="NAME", help="The variable with the key.")] = "OPENAI_API_KEY",
    as_json: AsJson = False,
) -> None:
    """Run an editing model over a benchmark. A second run makes only what is missing."""
    from ..evaluation.editing.options import parse_options
    from ..workflows.scoring.generating import generate

    source = context.get_parameter_source("concurrency")
    is_default = source is None or source.name == "DEFAULT"
    result = generate(
        benchmark,
        outputs,
        editor=editor,
        url=url,
        name=name,
        config=config,
        split=split,
        layout=layout,
        columns={entry.partition("=")[0]: entry.partition("=")[2] for entry in mapping or ()},
        images=images,
        only=only or (),
        language=language,
        explicit=explicit,
        limit=limit,
        options=parse_options(option or ()),
        budget=budget,
        price=price,
        shard=shard,
        concurrency=None if is_default else concurrency,
        api_key_env=api_key_env,
    )
    show(as_json, result, _generated_lines(result))


@app.command()
def pilot(
    editor: Annotated[list[str], typer.Option(metavar="NAME", help="As for `generate`. Repeat it for each editor.")],
    url: Annotated[
        list[str] | None,
        typer.Option("--url", metavar="URL", help="Of the editors that are models' names, or one for each editor."),
    ] = None,
    api_key_env: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="The variable with the key for --url, or one for each.")
    ] = None,
    price: Annotated[
        list[float] | None, typer.Option(min=0, metavar="AMOUNT", help="What one image costs, or one for each editor.")
    ] = None,
    option: Annotated[
        list[str] | None, typer.Option(metavar="NAME=VALUE", help="For every editor, such as seed=1. Repeat it.")
    ] = None,
    judge_url: JudgeUrl = None,
    judge_model: JudgeModel = None,
    only: Only = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Pick others for the drafts that all pass or score alike on.")
    ] = False,
    budget: Annotated[
        float | None,
        typer.Option(min=0, metavar="AMOUNT", help="This run's limit: money if all have prices, else calls."),
    ] = None,
    dry_run: DryRun = False,
    as_json: AsJson = False,
) -> None:
    """Run editors and the judge on the drafts, and mark those that do not tell the editors apart."""
    from ..evaluation.editing.options import parse_options
    from ..workflows.piloting.editors import EditorOptions
    from ..workflows.piloting.pilot import pilot
    from ..workflows.scoring.judges import JudgeOptions

    editors = EditorOptions(editor, (), url or (), api_key_env or (), price or (), parse_options(option or ()))
    judges = JudgeOptions(judge_url or (), judge_model or ())
    result = pilot(HERE, editors, judges, only=only or (), budget=budget, replace=replace, dry_run=dry_run)
    show(as_json, result, _piloted_lines(result))


def _piloted_lines(result: "Piloted") -> Iterator[str]:
    spent = count(sum(result.edits.values()), "edit")
    if result.edit_cost:
        spent += f" costing {result.edit_cost:g}"
    spent += f" and, to judge, {usage_words(result.usage)}"
    size = f"{count(result.drafts, 'draft')} with {count(len(result.edits), 'editor')}"
    if not (result.before and result.after):
        yield f"A pilot of {size} would take about {spent}."
        return
    yield f"Piloted {size}: {spent}."
    for mark, words in _MARKS.items():
        samples = [sample for sample in result.samples if sample.mark == mark]
        if samples:
            yield f"{len(samples):,} {words}:"
        yield from map(_sample_line, samples[:_SHOWN])
        if len(samples) > _SHOWN:
            yield f"  and {len(samples) - _SHOWN:,} more, which --json lists"
    going = result.before.samples - result.after.samples
    if result.before.samples:
        yield ""
        yield from table(
            _separation_rows({"Before": result.before, "After": result.after} if going else {"Now": result.before})
        )
        yield ""
    if any(sample.replaced for sample in result.samples):
        yield f"Replaced {count(going, 'draft')}. Run `make stage-3` to draft the new picks, then pilot again."
    elif going:
        yield f'"After" leaves out the {count(going, "draft")} that --replace would replace.'
    if result.over_budget:
        yield "The budget is used up. Run this again to go on."
    yield from (f"Warning: {warning}" for warning in result.warnings)
    yield f"Open {result.report}"


def _sample_line(sample: "PilotSample") -> str:
    text = " ".join(sample.instruction.split())
    if len(text) > _LONGEST:
        text = text[: _LONGEST - 1].rstrip() + "…"
    line = f"  {sample.id} ({sample.task}): {text}"
    note = "replaced" if sample.replaced else sample.reason
    return f"{line} [{note}]" if note else line


def _separation_rows(columns: dict[str, "Separation"]) -> Iterator[list[str]]:
    def cell(value: float | None, low: float | None = None, high: float | None = None) -> str:
        if value is None:
            return "–"
        return f"{value:z.1f}" if low is None else f"{value:z.1f} ({span(low, high)})"

    def gap_cell(part: "Separation", first: str, second: str) -> str:
        for gap in part.gaps:
            if {gap.better, gap.worse} == {first, second}:
                ahead = "" if gap.better == first else f" for {second}"
                return f"{cell(gap.difference, gap.low, gap.high)}{ahead}, {'real' if gap.real else 'may be chance'}"
        return "–"

    parts = list(columns.values())
    yield ["0 to 100 (95% interval)", *columns]
    yield ["Drafts", *(f"{part.samples:,}" for part in parts)]
    for name in parts[0].scores:
        estimates = [part.scores.get(name) for part in parts]
        yield [name, *(cell(one.score, one.low, one.high) if one else "–" for one in estimates)]
    if parts[0].gaps:
        yield ["Variance", *(cell(part.variance) for part in parts)]
    for gap in parts[0].gaps:
        yield [f"{gap.better} over {gap.worse}", *(gap_cell(part, gap.better, gap.worse) for part in parts)]


def _generated_lines(result: "Generated") -> Iterator[str]:
    yield f"{result.folder}: {result.made:,} made, {result.kept:,} there already, {len(result.failed):,} failed."
    for id, reason in list(result.failed.items())[:5]:
        yield f"  {id}: {reason}"
    if result.cost:
        yield f"At the price given, they cost {result.cost:g}."
    if result.over_budget:
        yield "The budget is used up. Run this again to go on."
    if result.left:
        yield f"{result.left:,} are still to be made."
    if result.failed:
        yield "Run this again to retry them; until then they count as missing."
