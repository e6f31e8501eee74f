"""The audit page: before beside after, with the gate's figures. It shows original faces, so it is never released."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median
from typing import TYPE_CHECKING

from ...core.formats.files import write_atomically
from ...core.formats.templates import render
from ...core.project import OpenProject
from ...core.project.privacy import marks_on, with_declarations
from ...core.project.status import SampleStatus
from ..swapping.outcomes import FaceResult, Outcome
from ..swapping.store import stored_outcomes, treatment_key
from .board import labels_of
from .figures import CAVEAT, GateFigures

if TYPE_CHECKING:
    from PIL import Image

# A browser copes with about this many on one page.
PAGE_SIZE = 300
_PAGE = Path(__file__).with_name("pages") / "audit.html"


@dataclass(frozen=True)
class Pair:
    """One image before its treatment, and what came of it."""

    label: str
    before: Callable[[], "Image.Image"]
    outcome: Outcome


@dataclass(frozen=True)
class Case:
    """One entry on the audit page: a sample or a file, with its images."""

    title: str
    text: str
    state: str
    pairs: Sequence[Pair]


@dataclass(frozen=True)
class _Thumbnails:
    """A pair as the page shows it, in data URLs. Those of a held-back image's result are empty."""

    label: str
    before: str
    after: str
    faces: Sequence[tuple[FaceResult, str, str]]  # each with its crops before and after


def write_audit(
    path: Path,
    cases: Sequence[Case],
    read: Callable[[str], "Image.Image"],
    sheet: str = "",
    figures: GateFigures | None = None,
) -> None:
    """Write the page. Its figures cover all cases, and its pictures the first `PAGE_SIZE`."""
    rows = dict(figures.rows()) if figures else _counts(cases)
    shown = [(case, [_pictures(pair, read) for pair in case.pairs]) for case in cases[:PAGE_SIZE]]
    page = render(_PAGE, title="Face audit", figures=rows, caveat=CAVEAT, cases=shown, total=len(cases), sheet=sheet)
    write_atomically(path, page, 0o600)


def _counts(cases: Sequence[Case]) -> dict[str, object]:
    """The figures that hold across samples, each of which was treated by itself."""
    faces = [face for case in cases for pair in case.pairs for face in pair.outcome.faces]
    swapped = [face for face in faces if face.action == "swapped"]
    distances = [face.distance for face in swapped]
    return {
        "Faces found": len(faces),
        "Swapped": len(swapped),
        "Blurred": len(faces) - len(swapped),
        "Swapped and still detected": sum(face.detected for face in swapped),
        "Distance from the original, median": f"{median(distances):.2f}" if distances else "-",
        "Distance from the original, lowest": f"{min(distances):.2f}" if distances else "-",
        "Images held back": sum(pair.outcome.output is None for case in cases for pair in case.pairs),
    }


def cases_of(project: OpenProject, statuses: Sequence[SampleStatus]) -> list[Case]:
    """A case for each of these samples that has been through a swapping policy."""
    marks = project.ledger.marks()
    cases = []
    for status in statuses:
        sample = status.sample
        key = with_declarations(treatment_key(project, sample, marks_on(sample, marks)), status.declarations)
        outcomes = stored_outcomes(project, key)
        if all(status.declarations):  # It is checked only if someone has objected to one of its images.
            outcomes = [Outcome(output=picture.asset) for picture in sample.pictures]
        if status.clearance and outcomes:
            loaders = (partial(project.assets.open, picture.asset) for picture in sample.pictures)
            pairs = [Pair(*parts) for parts in zip(labels_of(sample), loaders, outcomes, strict=True)]
            text = project.ledger.current(sample).content.instruction
            cases.append(Case(sample.id, text, _state_of(status), pairs))
    return cases


def _state_of(status: SampleStatus) -> str:
    if not status.live:
        return status.reason
    state = "waits for the check" if status.faces.due else "approved"
    if status.clearance and status.clearance.reason:
        state += f"; {status.clearance.reason}"
    return state


def _pictures(pair: Pair, read: Callable[[str], "Image.Image"]) -> _Thumbnails:
    before = pair.before()
    after = read(pair.outcome.output) if pair.outcome.output else None

    def crop(image: "Image.Image | None", box: Sequence[int]) -> str:
        if image is None:
            return ""
        left, top, right, bottom = box
        x, y = (left + right) // 2, (top + bottom) // 2
        half = int(0.7 * max(right - left, bottom - top))
        return _link(image.crop((x - half, y - half, x + half + 1, y + half + 1)), 200)

    faces = [(face, crop(before, face.box), crop(after, face.box)) for face in pair.outcome.faces]
    return _Thumbnails(pair.label, _link(before, 800), _link(after, 800), faces)


def _link(image: "Image.Image | None", side: int) -> str:
    from ...core.images import data_url

    if image is None:
        return ""
    image = image.copy()
    image.thumbnail((side, side))
    return data_url(image, 82)
