"""Passing the samples whose people are all declared synthetic or consented."""

from collections.abc import Mapping, Sequence

from ..core.project import OpenProject
from ..core.project.declarations import kinds_of, record_left
from ..core.project.privacy import marks_and_declarations, privacy_recipe
from ..core.project.status import SampleStatus
from ..core.samples.records import Clearance, Declaration, Sample


def pass_declared(project: OpenProject, live: Sequence[SampleStatus]) -> None:
    """No model looks at these. A sample with an undeclared image is left to the policy."""
    record_left(project, (asset for status in live for asset in status.declared_assets))
    due = [status for status in live if all(status.declarations) and not status.clearance]
    if not due:
        return
    recipe = privacy_recipe(project)
    marks = project.ledger.marks()
    with project.db.transaction():
        for status in due:
            sample = status.sample
            left = {index: declaration for index, declaration in enumerate(status.declarations) if declaration}
            clearance = Clearance(
                sample.id,
                recipe,
                f"declared:{kinds_of(status.declarations)}",
                tuple(picture.asset for picture in sample.pictures),
                note_on(sample, left),
                marks=marks_and_declarations(sample, marks, status.declarations),
            )
            project.ledger.save_clearance(clearance)
            project.ledger.log(sample.id, "anonymize", f"passed: {clearance.reason}")


def note_on(sample: Sample, left: Mapping[int, Declaration]) -> str:
    """Tell a checker which pictures are meant to be unchanged. Empty if none is."""
    notes = []
    for declaration in dict.fromkeys(left.values()):
        names = [
            f"image {index + 1}" if index < len(sample.sources) else "the target"
            for index in left
            if left[index] == declaration
        ]
        notes.append(
            f"the people in {' and '.join(names)} are declared {declaration.people} ({declaration.evidence}), "
            "and stay as they are"
        )
    return "; ".join(notes)
