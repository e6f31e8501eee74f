"""The options of every command that can use the Batch API."""

from typing import Annotated

import typer

Batch = Annotated[bool, typer.Option("--batch", help="Use OpenAI's Batch API.")]
WaitForBatches = Annotated[bool, typer.Option("--wait", help="Keep going until no batch is open.")]
BatchPause = Annotated[float, typer.Option(metavar="SECONDS", min=0.01, help="How often to look at batches.")]
ForgetBatches = Annotated[bool, typer.Option("--forget-batches", help="Stop waiting for open batches.")]
