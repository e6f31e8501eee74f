"""The commands for stage 5: anonymize, faces and models."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from ..core.formats.words import count
from .app import HERE, app
from .options import (
    AsJson,
    Every,
    Wait,
)
from .printing import (
    as_notice,
    fields_of,
    round_lines,
    show,
    table,
    with_what_was_recorded,
)

if TYPE_CHECKING:
    from ..anonymize.stage import Anonymized
    from ..workflows.curating.anonymizing import FacesChecked
    from ..workflows.curating.faces import TreatedFolder

models = typer.Typer(help="Get and list the weights for face swapping.", no_args_is_help=True, rich_markup_mode=None)
app.add_typer(models, name="models")


BackendName = Literal["insightface", "portable"]

_AS_CHECKED = {"fix": "to be treated again", "choose": "with an identity chosen"}  # A checker types neither word.
_FACELESS_NAMED = 5


@app.command()
def anonymize(
    wait: Wait = False,
    every: Every = 20,
    reviewer: Annotated[
        str | None, typer.Option(metavar="NAME", help="Who filled in faces.csv. Default: your login.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Stage 5: give every face a synthetic identity, and have a person check it.

    The check is in Label Studio if .env names one, and in faces.csv otherwise. With no face weights, images
    of people are held back.
    """
    from ..workflows.curating.anonymizing import anonymize

    with with_what_was_recorded(_checked_lines):
        result = anonymize(HERE, reviewer=reviewer, pause=every if wait else None, on_change=as_notice(_checked_lines))
    show(as_json, fields_of(result, without=["sheet"]), _checked_lines(result))


@app.command()
def faces(
    source: Annotated[Path, typer.Argument(metavar="IN", help="A folder of images.")],
    target: Annotated[Path, typer.Argument(metavar="OUT", help="Where their anonymised copies go.")],
    backend: Annotated[BackendName | None, typer.Option(help="Default: the best that is installed.")] = None,
    donors: Annotated[Path | None, typer.Option(metavar="DIR", help="Generated faces to blend.")] = None,
    hold: Annotated[bool, typer.Option("--hold", help="Leave out an image instead of blurring a face in it.")] = False,
    audit: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Report the gate's figures, and write a page with before and after."),
    ] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace files that are in OUT.")] = False,
    finish: Annotated[
        str | None,
        typer.Option(metavar="EDITOR", help="An editor, named as for `generate`, to make swapped faces photographic."),
    ] = None,
    finish_url: Annotated[str | None, typer.Option(metavar="URL", help="That editor's endpoint.")] = None,
    finish_option: Annotated[
        list[str] | None, typer.Option(metavar="NAME=VALUE", help="For that editor, such as seed=1. Repeat it.")
    ] = None,
    finish_api_key_env: Annotated[
        str, typer.Option(metavar="NAME", help="The variable with that editor's key.")
    ] = "OPENAI_API_KEY",
    as_json: AsJson = False,
) -> None:
    """Give every face in a folder a synthetic identity. Needs no project."""
    from ..evaluation.editing.options import parse_options
    from ..workflows.curating.faces import swap_folder

    result = swap_folder(
        source,
        target,
        backend=backend,
        donors=donors,
        hold=hold,
        audit=audit,
        overwrite=overwrite,
        finish=finish or "",
        finish_url=finish_url or "",
        finish_api_key_env=finish_api_key_env,
        finish_options=parse_options(finish_option or []),
    )
    show(as_json, result, _folder_lines(result, target, audit))


@models.command()
def fetch(
    backend: Annotated[BackendName, typer.Argument(help="Whose weights to get.")] = "portable",
    source: Annotated[
        Path | None, typer.Option("--from", metavar="DIR", help="Copy them from this folder, with no download.")
    ] = None,
    accepted: Annotated[
        bool, typer.Option("--accept-licence", "--accept-license", help="Accept insightface's non-commercial terms.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Download a back end's weights from their makers, and check them."""
    from ..workflows.curating.faces import fetch_weights

    result = fetch_weights(backend, source, accepted=accepted)
    lines = [f"The weights for {backend} are in {result.folder}."]
    if result.lacking:
        lines.append(f"To use them, {result.lacking}.")
    show(as_json, {"backend": backend, "folder": result.folder}, lines)


@models.command("list")
def list_models(as_json: AsJson = False) -> None:
    """Show which back ends are installed."""
    from ..workflows.curating.faces import backend_states

    states = backend_states()
    rows = [[state.backend, state.lacking or f"ready, in {state.folder}"] for state in states]
    show(as_json, {"backends": [fields_of(state, without=["lacking"]) for state in states]}, table(rows, 2))


def anonymized_lines(result: "Anonymized") -> Iterator[str]:
    yield f"Policy {result.policy}: {count(result.passed, 'sample')} passed, {result.held_back:,} held back."
    if result.swapped or result.blurred:
        yield f"{count(result.swapped, 'face')} swapped and {result.blurred:,} blurred."
    if result.swapped and result.finished is not None:
        yield f"The editor finished {result.finished:,} of the swapped faces."
        if result.finished < result.swapped:
            yield "The others keep the plain swap. `editwright why SAMPLE` gives the reason."
    if result.declared:
        yield f"In {count(result.declared, 'sample')}, people who are declared synthetic or consented stay as they are."
    if result.unchecked:
        yield f"A person has yet to check the faces in {count(result.unchecked, 'sample')}."
    if result.failed:
        yield f"No reply came for {count(result.failed, 'sample')}, which cannot be released yet. Run this again."


def _checked_lines(result: "FacesChecked") -> Iterator[str]:
    if result.recorded:
        said = [f"{number:,} {_AS_CHECKED.get(verdict, verdict)}" for verdict, number in result.recorded.items()]
        yield f"Recorded: {', '.join(said)}."
    yield from anonymized_lines(result)
    if result.sheet:
        yield f"Look at {result.audit}, fill in `verdict` in {result.sheet}, and run `make stage-5` again."
    elif result.audit:
        yield f"Before and after: {result.audit}"
    yield from round_lines(result.rounds)


def _folder_lines(result: "TreatedFolder", target: Path, audit: Path | None) -> Iterator[str]:
    written = [image for image in result.images if image.output]
    actions = Counter(face.action for image in written for face in image.faces)
    yield (
        f"Wrote {count(len(written), 'image')} to {target}: {count(actions['swapped'], 'face')} swapped and "
        f"{actions['blurred']:,} blurred, with {result.backend}."
    )
    finished = sum(face.finished for image in written for face in image.faces)
    reasons = Counter(face.unfinished_because for image in written for face in image.faces if face.unfinished_because)
    if finished or reasons:
        yield f"The editor finished {finished:,} of the swapped faces."
    for reason, number in reasons.most_common():
        yield f"  The plain swap stays for {number:,}, since {reason}."
    for image in result.images:
        if not image.output:
            yield f"  Held back {image.path}: {image.reason}."
    if result.figures:
        from ..anonymize.review.figures import CAVEAT

        yield from (f"  {line}" for line in table(result.figures.rows(), 2))
        yield CAVEAT
    faceless = [image.path for image in written if not image.faces]
    if faceless:
        more = ", …" if len(faceless) > _FACELESS_NAMED else "."
        yield f"No face was found in {count(len(faceless), 'image')}: {', '.join(faceless[:_FACELESS_NAMED])}{more}"
    where = f"See {audit}." if audit else "--audit FILE shows before and after, and figures."
    yield f"A detector can miss faces, so look before you share. {where}"
