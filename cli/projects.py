"""Commands that create a project: init and demo."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..core.progress import notice
from .app import app
from .collecting import collected_lines
from .drafting import drafted_lines
from .faces import anonymized_lines
from .options import AsJson
from .printing import show
from .releasing import released_lines

if TYPE_CHECKING:
    from ..workflows.curating.demo import Demo

Directory = Annotated[Path, typer.Argument(metavar="DIR", help="The project's folder.")]
Images = Annotated[Path | None, typer.Option(metavar="PATH", help="A folder, archive or Parquet file of photos.")]
License = Annotated[str, typer.Option(metavar="ID", help="Their licence, where no metadata.csv gives one.")]


@app.command()
def init(
    directory: Directory,
    preset: Annotated[
        str, typer.Option(metavar="NAME", help="starter, cpi, gedit, creval, grade or wegen.")
    ] = "starter",
    images: Images = None,
    license: License = "",
    as_json: AsJson = False,
) -> None:
    """Create a project: settings, a taxonomy and a Makefile."""
    from ..workflows.curating.cautions import face_advice
    from ..workflows.curating.scaffold import create_project
    from ..workflows.curating.taxonomy import read_preset

    create_project(directory, preset, images, license)
    needs = read_preset(preset)
    first = "" if images or not needs.takes_photos else f"Put photos in {directory / 'photos'}. "
    lines = [f"Created {directory}.", f"{first}Edit editwright.toml and taxonomy.yaml, then run `make all` there."]
    if needs.needs_endpoint:
        lines.append("This preset's tasks need a model that can write: set `url` and `model` under [vlm].")
    advice = face_advice(needs.tasks)
    show(as_json, {"project": directory.resolve(), "faces": advice}, lines + advice)


@app.command()
def demo(directory: Directory, images: Images = None, license: License = "", as_json: AsJson = False) -> None:
    """Create a small project and run it through to a preview release."""
    from ..workflows.curating.demo import run_demo

    result = run_demo(directory, images, license, on_stage=_show_stage)
    released = result.release
    values = {"project": result.project, "release": released.path, "samples": released.samples, "tasks": released.tasks}
    values["report"] = result.report
    show(as_json, values, _demo_lines(result))


def _show_stage(result: object) -> None:
    from ..anonymize.stage import Anonymized
    from ..curation.collect import Collected
    from ..workflows.curating.drafting import Drafted

    match result:
        case Collected():
            notice("Stage 2: " + "\n".join(collected_lines(result)))
        case Drafted():
            notice("Stage 3: " + "\n".join(drafted_lines(result)))
        case Anonymized():
            notice("Stage 5: " + "\n".join(anonymized_lines(result)))


def _demo_lines(result: "Demo") -> Iterator[str]:
    yield f"See the samples in {result.gallery}"
    if result.faces:
        yield f"and the faces before and after in {result.faces}"
    yield from released_lines(result.release)
    if result.report:
        yield f"Two controls are scored on its rendered samples, with no judge, in {result.report}"
