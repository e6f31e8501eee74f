"""The command that runs an editor over a benchmark."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .app import app
from .options import AsJson, Benchmark, Config, Images, Layout, Mapping, Only, Split
from .printing import show

if TYPE_CHECKING:
    from ..evaluation.editing.generate import Generated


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
