"""Commands that create a project: init and demo."""

from pathlib import Path
from typing import Annotated

import typer

from .app import AsJson, app, show, working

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
    from ..taxonomy.tree import preset_text
    from .scaffold import create_project

    create_project(
        directory, preset_text(preset), images, license, {"": {"languages": ["en", "zh"]}} if preset == "cpi" else None
    )
    first = "" if images else f"Put photos in {directory / 'photos'}. "
    lines = [
        f"Created {directory}.",
        f"{first}Edit editwright.toml and taxonomy.yaml, then run `make all` there.",
        "This preset's tasks need a model that can write: set `url` and `model` under [vlm]." * (preset != "starter"),
    ]
    show(as_json, {"project": directory.resolve()}, lines)


@app.command()
def demo(directory: Directory, images: Images = None, license: License = "", as_json: AsJson = False) -> None:
    """Create a small project and run it through to a preview release."""
    from ..anonymize.stage import anonymize
    from ..core.progress import notice
    from ..curation.collect import collect
    from ..release.gallery import write_gallery
    from .collecting import collected_lines
    from .demo_project import prepare_demo
    from .drafting import drafted_lines
    from .face_check import anonymized_lines, audit
    from .quotas import fill_quotas, vlm_of
    from .releasing import make_release, released_lines

    prepare_demo(directory, images, license)
    with working(directory) as project:
        notice(f"Stage 1: {len(project.tasks())} tasks.")
        notice("Stage 2: " + "\n".join(collected_lines(collect(project, vlm_of(project)))))
        notice("Stage 3: " + "\n".join(drafted_lines(fill_quotas(project))))
        notice("Stage 4: nobody has reviewed these samples, so the release is a preview.")
        notice("Stage 5: " + "\n".join(anonymized_lines(anonymize(project))))
        result = make_release(project, preview=True)
        page = write_gallery(result.path, project.reports / "gallery")
        faces = audit(project)
    values = {
        "project": project.root,
        "release": result.path,
        "samples": result.samples,
        "tasks": result.tasks,
    }
    show(
        as_json,
        values,
        [
            f"See the samples in {page}",
            f"and the faces before and after in {faces}" * bool(faces),
            *released_lines(result),
        ],
    )
