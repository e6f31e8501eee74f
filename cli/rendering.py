"""The command that draws a benchmark."""

from pathlib import Path
from typing import Annotated

import typer

from ..core.formats import words
from ..evaluation.protocols import PROTOCOLS
from .app import app
from .options import AsJson
from .printing import show


@app.command()
def render(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Gets samples.jsonl and the pictures.")],
    family: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Repeat it. Default: all.")] = None,
    count: Annotated[int, typer.Option(min=1, metavar="N", help="Samples of each family.")] = 6,
    seed: Annotated[int, typer.Option(metavar="N", help="Another one gives other samples.")] = 0,
    as_json: AsJson = False,
) -> None:
    """Draw a benchmark of figures with known answers, most of which are scored with no judge."""
    from ..workflows.rendering import render

    result = render(folder, families=family or (), count=count, seed=seed)
    judged = [name for name, protocol in result.families.items() if PROTOCOLS[protocol].needs_judge]
    lines = [
        f"{folder}: {words.count(result.samples, 'sample')}, {count:,} from each of: {', '.join(result.families)}."
    ]
    if judged:
        lines.append(f"Only these need a judge: {', '.join(judged)}.")
    lines.append(
        f"Next, run `editwright generate {folder} outputs --editor …` and `editwright evaluate {folder} outputs`."
    )
    show(as_json, result, lines)
