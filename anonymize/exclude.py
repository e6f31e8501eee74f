"""The `exclude` policy: hold back every sample in which the VLM may see a person."""

from collections.abc import Sequence

from ..core.models import CallFailed, Vlm
from ..core.models.people import sign_of_person
from ..core.project import OpenProject
from ..core.project.declarations import left_as_declared
from ..core.project.privacy import marks_and_declarations, marks_on, privacy_recipe
from ..core.project.status import SampleStatus
from ..core.samples.records import Clearance
from .declared import note_on


def exclude_people(project: OpenProject, vlm: Vlm, statuses: Sequence[SampleStatus]) -> None:
    """Clear or hold back each sample. One for which no reply comes is tried again on the next run."""
    ledger = project.ledger
    marks = ledger.marks()

    def first_sign(status: SampleStatus) -> str | None:
        sample = status.sample
        if any(mark.kind == "missed" for mark in marks_on(sample, marks)):
            return "a person marked a face in it"
        for picture in sample.pictures:
            sign = None if picture.asset in status.declared_assets else sign_of_person(vlm, picture.asset)
            if sign:
                return sign
        return None

    recipe = privacy_recipe(project)
    with vlm.each("Looking for people", first_sign, statuses) as results:
        for status, sign in results:
            sample = status.sample
            if isinstance(sign, CallFailed):
                ledger.log(sample.id, "anonymize", f"failed: {sign}")
                continue
            outputs = None if sign else tuple(picture.asset for picture in sample.pictures)
            method = f"exclude:{vlm.backend.name}"
            known_marks = marks_and_declarations(sample, marks, status.declarations)
            event = f"held back: {sign}" if sign else "passed: the model sees no person"
            note = note_on(sample, left_as_declared(sample, status.declarations, outputs)) if outputs else ""
            if note:
                event = f"passed: {note}; the model sees no person in the rest"
            with project.db.transaction():
                ledger.save_clearance(Clearance(sample.id, recipe, method, outputs, sign or note, marks=known_marks))
                ledger.log(sample.id, "anonymize", event)
