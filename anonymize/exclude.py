"""The `exclude` policy: hold back every sample in which the VLM may see a person."""

from collections.abc import Sequence

from ..core.models import CallFailed, Vlm
from ..core.models.people import sign_of_person
from ..core.project import OpenProject
from ..core.project.privacy import marks_digest, marks_on, privacy_recipe
from ..core.samples.records import Clearance, Sample


def exclude_people(project: OpenProject, vlm: Vlm, samples: Sequence[Sample]) -> None:
    """Clear or hold back each sample. One for which no reply comes is tried again on the next run."""
    ledger = project.ledger
    marks = ledger.marks()

    def first_sign(sample: Sample) -> str | None:
        if any(mark.kind == "missed" for mark in marks_on(sample, marks)):
            return "a person marked a face in it"
        for picture in sample.pictures:
            sign = sign_of_person(vlm, picture.asset)
            if sign:
                return sign
        return None

    recipe = privacy_recipe(project)
    with vlm.each("Looking for people", first_sign, samples) as results:
        for sample, sign in results:
            if isinstance(sign, CallFailed):
                ledger.log(sample.id, "anonymize", f"failed: {sign}")
                continue
            outputs = None if sign else tuple(picture.asset for picture in sample.pictures)
            method = f"exclude:{vlm.backend.name}"
            known_marks = marks_digest(marks_on(sample, marks))
            event = f"held back: {sign}" if sign else "passed: the model sees no person"
            with project.db.transaction():
                ledger.save_clearance(Clearance(sample.id, recipe, method, outputs, sign or "", marks=known_marks))
                ledger.log(sample.id, "anonymize", event)
