"""The demo: the starter taxonomy with small quotas, and some figures, run through to a preview release and a report."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from ...anonymize.stage import Anonymized
from ...core.errors import EditwrightError
from ...core.formats.files import write_atomically
from ...core.formats.folders import METADATA_NAMES
from ...core.formats.tables import read_table
from ...core.formats.words import count
from ...core.progress import notice
from ...core.project import settings_in
from ...curation.collect import Collected
from ...evaluation.protocols import PROTOCOLS
from ...release.building.build import Released
from ...release.contents.manifest import read_manifest
from ...release.gallery import write_gallery
from ...taxonomy.tree import preset_text
from ..opening import working
from .anonymizing import treat_faces, write_face_audit
from .collecting import collect_in
from .drafting import Drafted, fill_quotas
from .releasing import write_release
from .scaffold import FirstSource, write_project

_CREDITS = Path(__file__).with_name("templates") / "demo-photos.csv"
_FIGURES = _CREDITS.with_name("demo-figures.yaml")  # a subset, to follow those of the starter taxonomy
_QUOTA = 2


@dataclass(frozen=True)
class Demo:
    """A finished demo, and the pages on which to look at it."""

    project: Path
    release: Released
    gallery: Path
    faces: Path | None
    report: Path | None


def run_demo(
    root: Path, images: Path | None, license: str, on_stage: Callable[[Collected | Drafted | Anonymized], None]
) -> Demo:
    """With no `images`, it takes the photos that scikit-image installs. `on_stage` gets each stage's result."""
    _prepare(root, images, license)
    with working(root) as project:
        notice(f"Stage 1: {len(project.tasks())} tasks.")
        on_stage(collect_in(project))
        on_stage(fill_quotas(project))
        notice("Stage 4: nobody has reviewed these samples, so the release is a preview.")
        on_stage(treat_faces(project))
        released = write_release(project, preview=True)
        gallery = write_gallery(released.path, project.reports / "gallery")
        faces = write_face_audit(project)
    return Demo(project.root, released, gallery, faces, _score_controls(project.root, released.path))


def _score_controls(root: Path, release: Path) -> Path | None:
    """Score the controls on the samples that need no judge, and return the report. An older demo may have none."""
    from ...evaluation.judging.panel import Spending
    from ..scoring.evaluating import EvaluateOptions, judge_outputs
    from ..scoring.judges import JudgeOptions

    samples = read_manifest(release).samples
    measured = [sample.id for sample in samples if not PROTOCOLS[sample.protocol].needs_judge]
    if not measured:
        return None
    notice(f"Stage 7: scoring two controls on {count(len(measured), 'rendered sample')}.")
    out = root / "reports" / "controls"
    nobody = JudgeOptions(nobody=True)
    options = EvaluateOptions(release, None, out, nobody, Spending(None, False, None), controls=True, only=measured)
    return judge_outputs(root, options).report


def _prepare(root: Path, images: Path | None, license: str) -> None:
    """Create the project. A demo of the same photos is left as it is, so that it goes on where it stopped."""
    source = FirstSource.of(images, license)
    if images and images.is_dir() and not license and not _has_metadata(images):
        raise EditwrightError(
            f"The photos in {images} need a licence before they can be released. "
            "Add --license ID (LICENSE=ID with make), or put a metadata.csv beside them."
        )
    existing = settings_in(root)
    if existing:
        if source not in [FirstSource(known.path, known.license) for known in existing.sources]:
            raise EditwrightError(
                f"{root} is a project with other photos or another licence. "
                "Choose a new folder (PROJECT=DIR with make)."
            )
        return
    if not images:
        _copy_bundled_photos(root / source.path)
    taxonomy = re.sub(r"quota: \d+", f"quota: {_QUOTA}", preset_text("starter")) + _FIGURES.read_text(encoding="utf-8")
    # The bundled photos are few, so tasks have to share them.
    write_project(root, taxonomy, source, max_uses=2 if images else 8)


def _has_metadata(folder: Path) -> bool:
    return any(path.name.lower() in METADATA_NAMES for path in folder.rglob("*"))


def _copy_bundled_photos(folder: Path) -> None:
    metadata = folder / "metadata.csv"
    if metadata.exists() and metadata.read_bytes() != _CREDITS.read_bytes():
        raise EditwrightError(f"{folder} holds other photos. Choose an empty folder for the demo.")
    for row in read_table(_CREDITS, ["file_name"]):
        write_atomically(folder / row["file_name"], (files("skimage") / "data" / row["file_name"]).read_bytes())
    write_atomically(metadata, _CREDITS.read_bytes())
