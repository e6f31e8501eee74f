"""A history in words."""

import json
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ...core.formats.words import verdict_word
from ...core.reviews.faces import FACES
from ...core.samples.checklist_lines import to_line
from ...core.samples.records import Declaration

if TYPE_CHECKING:
    from .history import History, SampleHistory

_FITS_SHOWN = 3
_STEERS = {"pin": "pinned", "unpin": "unpinned", "veto": "vetoed", "unveto": "veto undone"}


def history_lines(history: "History") -> Iterator[str]:
    for file in history.files:
        yield _with_reason(f"{file.path} in {file.source}: {file.status}", file.reason)
        for steer in file.steers:
            yield _with_reason(
                f"  {_STEERS[steer.action]} for {steer.task or 'all tasks'} by {steer.person}", steer.reason
            )
        if file.description:
            yield f"  described by the model: {json.dumps(file.description, ensure_ascii=False)}"
        if file.status == "ok":
            by = f", by {file.author}" if file.author else ""
            yield f"  licence {file.license or 'unknown'}{by}{_declared(file.declared)}"
            yield from (f"  passed over for {task}: {reason}" for task, reason in file.passed_over.items())
            if not history.samples:
                yield "  No task has picked it."
            if file.fits:
                best = list(file.fits.items())[:_FITS_SHOWN]
                yield f"  Its best fit: {', '.join(f'{fit:.2f} for {task}' for task, fit in best)}."
    for sample in history.samples:
        yield from _sample_lines(sample)


def _declared(declaration: Declaration | None) -> str:
    return f"; people declared {declaration.people}: {declaration.evidence}" if declaration else ""


def _sample_lines(sample: "SampleHistory") -> Iterator[str]:
    yield _with_reason(f"{sample.id} ({sample.task}): {sample.state.replace('_', ' ')}", sample.reason)
    yield from (f"  {point.detail}" for point in sample.open_points)
    yield from (
        f"  image: {image.file or 'gone'} (copy: {image.copy}){_declared(image.declared)}" for image in sample.images
    )
    yield from (f"  {event.stage}: {event.text}" for event in sample.events)
    for revision in sample.revisions:
        current = ", current" if revision.current else ""
        by = f"{revision.origin}: {revision.author}"
        if revision.awaits:
            wanted = "a redraft" if revision.awaits == "redraft" else "this candidate"
            by = f"a wish of {revision.asked_by} for {wanted}"
        yield f"  revision {revision.id} ({by}{current})"
        yield from (f"    {language}: {text}" for language, text in revision.content.instructions.items())
        yield from (f"    {to_line(question)}" for question in revision.content.checklist)
    for decision in sample.decisions:
        verdict = decision.verdict if decision.round == FACES else verdict_word(decision.verdict)
        said = f"  round {decision.round}, {decision.reviewer} on {decision.subject[:20]}: {verdict}"
        yield _with_reason(said, decision.reason)
    if sample.gates:
        yield f"  kept from a full release: {', '.join(sample.gates)}"
    if sample.releases:
        yield f"  released in: {', '.join(sample.releases)}"


def _with_reason(text: str, reason: str) -> str:
    return f"{text}: {reason}" if reason else text
