"""The commands for stage 5: anonymize, faces and models."""

import getpass
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from ..core.errors import EditwrightError
from .app import AsJson, app, count, show, table, working
from .waiting import Every, Wait, keep_syncing

models = typer.Typer(help="Get and list the weights for face swapping.", no_args_is_help=True, rich_markup_mode=None)
app.add_typer(models, name="models")


class BackendName(StrEnum):
    INSIGHTFACE = "insightface"
    PORTABLE = "portable"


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
    from ..annotation.studio.server import URL
    from .face_check import check_by_sheet, check_in_studio

    with working() as project:
        if not project.secret(URL):
            if wait:
                raise EditwrightError("--wait works with Label Studio only. Start one with `make studio`.")
            return show(as_json, *check_by_sheet(project, reviewer or getpass.getuser()))
    keep_syncing(check_in_studio, every if wait else None, as_json)


@app.command()
def faces(
    source: Annotated[Path, typer.Argument(metavar="IN", help="A folder of images.")],
    target: Annotated[Path, typer.Argument(metavar="OUT", help="Where their anonymised copies go.")],
    backend: Annotated[BackendName | None, typer.Option(help="Default: the best that is installed.")] = None,
    donors: Annotated[Path | None, typer.Option(metavar="DIR", help="Generated faces to blend.")] = None,
    hold: Annotated[bool, typer.Option("--hold", help="Leave out an image instead of blurring a face in it.")] = False,
    audit: Annotated[Path | None, typer.Option(metavar="FILE", help="Write a page with before and after.")] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace files that are in OUT.")] = False,
    as_json: AsJson = False,
) -> None:
    """Give every face in a folder a synthetic identity. Needs no project."""
    from ..anonymize.backends.loading import load_backend
    from ..core.models.face_weights import best_installed

    loaded = load_backend(backend.value if backend else best_installed() or "portable")

    from ..anonymize.folder import check_places, treat_folder
    from ..anonymize.swapping.treatment import Swapper

    check_places(source, target, audit)
    done = treat_folder(Swapper(loaded, donors, "hold" if hold else "blur"), source, target, audit, overwrite=overwrite)
    shown = {"box", "action", "reason", "person", "distance"}
    images = [
        {
            "path": item.path,
            "output": item.output,
            "reason": item.outcome.reason,
            "faces": [face.model_dump(include=shown) for face in item.outcome.faces],
        }
        for item in done
    ]
    written = [item for item in done if item.output]
    actions = [face.action for item in written for face in item.outcome.faces]
    lines = [
        f"Wrote {count(len(written), 'image')} to {target}: {count(actions.count('swapped'), 'face')} swapped and "
        f"{actions.count('blurred'):,} blurred, with {loaded.name}.",
        *(f"  Held back {item.path}: {item.outcome.reason}." for item in done if not item.output),
        f"No face was found in {sum(not item.outcome.faces for item in written):,} of them. A detector can miss "
        f"faces, so look before you share. {f'See {audit}.' if audit else '--audit FILE shows before and after.'}",
    ]
    show(as_json, {"backend": loaded.name, "images": images}, lines)


@models.command()
def fetch(
    backend: Annotated[BackendName, typer.Argument(help="Whose weights to get.")] = BackendName.PORTABLE,
    source: Annotated[
        Path | None, typer.Option("--from", metavar="DIR", help="Copy them from this folder, with no download.")
    ] = None,
    accepted: Annotated[
        bool, typer.Option("--accept-licence", "--accept-license", help="Accept insightface's non-commercial terms.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Download a back end's weights from their makers, and check them."""
    from ..anonymize.backends.fetching import fetch
    from ..core.models.face_weights import lacking

    folder = fetch(backend.value, source, accepted=accepted)
    lines = [f"The weights for {backend} are in {folder}.", (steps := lacking(backend)) and f"To use them, {steps}."]
    show(as_json, {"backend": backend, "folder": folder}, lines)


@models.command("list")
def list_models(as_json: AsJson = False) -> None:
    """Show which back ends are installed."""
    from ..core.models.face_weights import KITS, folder_of, lacking

    rows = [{"backend": name, "ready": not lacking(name), "folder": folder_of(name)} for name in KITS]
    show(
        as_json,
        {"backends": rows},
        table([[name, lacking(name) or f"ready, in {folder_of(name)}"] for name in KITS], 2),
    )
