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
from ...core.project.status import SampleStatus
from ...core.reviews.faces import IDENTITIES
from ..swapping.outcomes import FaceResult, Outcome
from ..swapping.store import versions_of
from .board import labels_of
from .closeups import around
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
    alternatives: Sequence[Outcome] = ()  # with the other identities, while a checker has yet to choose


@dataclass(frozen=True)
class Case:
    """One entry on the audit page: a sample or a file, with its images."""

    title: str
    text: str
    state: str
    pairs: Sequence[Pair]


@dataclass(frozen=True)
class _Thumbnails:
    """A pair as the page shows it, in data URLs. A held-back image has no `afters`."""

    label: str
    before: str
    afters: Sequence[str]  # one for each identity
    faces: Sequence[tuple[FaceResult, str, Sequence[str]]]  # each with its crops before and after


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
    page = render(
        _PAGE,
        title="Face audit",
        figures=rows,
        caveat=CAVEAT,
        cases=shown,
        total=len(cases),
        sheet=sheet,
        identities=IDENTITIES,
    )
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
        versions = versions_of(project, status, marks)
        if all(status.declarations):  # It is checked only if someone has objected to one of its images.
            versions = [[Outcome(output=picture.asset) for picture in sample.pictures]]
        if status.clearance and versions:
            if status.clearance.chosen is not None:
                versions = [versions[status.clearance.chosen]]
            pairs = [
                Pair(label, partial(project.assets.open, picture.asset), outcome, alternatives)
                for label, picture, outcome, *alternatives in zip(
                    labels_of(sample), sample.pictures, *versions, strict=True
                )
            ]
            text = project.ledger.current(sample).content.instruction
            cases.append(Case(sample.id, text, _state_of(status), pairs))
    return cases


def _state_of(status: SampleStatus) -> str:
    if not status.live:
        return status.reason
    state = "waits for the check" if status.faces.due else "approved"
    if status.clearance and status.clearance.awaits_choice:
        state = "waits for a choice of identity"
    if status.clearance and status.clearance.reason:
        state += f"; {status.clearance.reason}"
    return state


def _pictures(pair: Pair, read: Callable[[str], "Image.Image"]) -> _Thumbnails:
    before = pair.before()
    outcomes = (pair.outcome, *pair.alternatives)
    afters = [read(outcome.output) for outcome in outcomes if outcome.output]
    side = 280 if pair.alternatives else 200
    faces = [
        (face, _link(around(before, face.box), side), [_link(around(after, face.box), side) for after in afters])
        for face in pair.outcome.faces
    ]
    return _Thumbnails(pair.label, _link(before, 800), [_link(after, 800) for after in afters], faces)


def _link(image: "Image.Image", side: int) -> str:
    from ...core.images import data_url

    image = image.copy()
    image.thumbnail((side, side))
    return data_url(image, 82)
