"""Arguments and options that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Say what would happen, and change nothing.")]
Budget = Annotated[
    float | None,
    typer.Option(min=0, metavar="AMOUNT", help="This run's limit: money if every hosted model has prices, else calls."),
]

# For Label Studio.
Wait = Annotated[bool, typer.Option("--wait", help="Keep syncing until nothing waits for a person.")]
Every = Annotated[float, typer.Option(metavar="SECONDS", min=0.1, help="The pause between syncs.")]

# For the Batch API.
Batch = Annotated[bool, typer.Option("--batch", help="Use OpenAI's Batch API.")]
WaitForBatches = Annotated[bool, typer.Option("--wait", help="Keep going until no batch is open.")]
BatchPause = Annotated[float, typer.Option(metavar="SECONDS", min=0.01, help="How often to look at batches.")]
ForgetBatches = Annotated[bool, typer.Option("--forget-batches", help="Stop waiting for open batches.")]

# For tables of samples.
Config = Annotated[str | None, typer.Option(metavar="NAME", help="The data set's config, if it has several.")]
Split = Annotated[str | None, typer.Option(metavar="NAME", help="The data set's split, if it has several.")]
Layout = Annotated[
    str | None, typer.Option(metavar="NAME", help="plain, or one that `benchmarks` lists. Default: by its columns.")
]
Mapping = Annotated[list[str] | None, typer.Option("--map", metavar="FIELD=COLUMN", help="Where a field is.")]
Images = Annotated[Path | None, typer.Option(metavar="DIR", help="What image paths are relative to.")]

# For scoring.
RESULTS = Path("results")
Release = Annotated[
    str | None, typer.Argument(help="A release's folder or version, or ORG/NAME@VERSION. Default: the latest.")
]
Benchmark = Annotated[
    str | None,
    typer.Argument(
        metavar="[BENCHMARK]", help="A release, a table, a folder or hf:ORG/NAME. Default: the latest release."
    ),
]
Only = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME", help="Take only these tasks, subsets or ids. Repeat it, or use commas."),
]
Outputs = Annotated[
    Path | None, typer.Argument(help="A folder of MODEL/ID.png, or a JSONL index. Default: the project's outputs.")
]
ResultsFolder = Annotated[Path, typer.Argument(metavar="[RESULTS]", help="The --out folder of `evaluate`.")]
JudgeUrl = Annotated[list[str] | None, typer.Option(metavar="URL", help="The judge's OpenAI-compatible endpoint.")]
JudgeModel = Annotated[
    list[str] | None, typer.Option(metavar="MODEL", help="Repeat it for several. With no URL, it runs in this process.")
]
Judges = Annotated[Path | None, typer.Option(metavar="FILE", help="A TOML file of [[judges]] blocks.")]
Brief = Annotated[bool, typer.Option("--brief", help="Ask one question at a time, for a judge that cannot write JSON.")]

# For preference sets.
OutputsLicense = Annotated[str | None, typer.Option(metavar="ID", help="The terms of the models' outputs.")]
SetLicense = Annotated[str | None, typer.Option(metavar="ID", help="The set's licence. Default: the release's.")]
