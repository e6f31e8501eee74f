"""The `exclude` policy: hold back every sample in which the VLM may see a person."""

from collections.abc import Sequence

from ..core.models import CallFailed, Vlm
from ..core.models.people import sign_of_person
from ..core.project import OpenProject
from ..core.project.privacy import digest_of, marks_on, privacy_recipe
from ..core.samples.records import Clearance, Sample


def exclude_people(project: OpenProject, vlm: Vlm, samples: Sequence[Sample]) -> None:
    """A sample for which no reply comes gets no clearance, and is tried again on the next run."""

    marks = project.ledger.marks()

    def first_sign(sample: Sample) -> str | None:
        if any(mark.kind == "missed" for mark in marks_on(sample, marks)):
            return "a person marked a face in it"
        return next(filter(None, (sign_of_person(vlm, picture.asset) for picture in sample.pictures)), None)

    recipe, ledger = privacy_recipe(project), project.ledger
    with vlm.each("Looking for people", first_sign, samples) as results:
        for sample, sign in results:
            if isinstance(sign, CallFailed):
                ledger.log(sample.id, "anonymize", f"failed: {sign}")
                continue
            outputs = None if sign else tuple(picture.asset for picture in sample.pictures)
            with project.db.transaction():
                method, seen = f"exclude:{vlm.backend.name}", digest_of(marks_on(sample, marks))
                ledger.save_clearance(Clearance(sample.id, recipe, method, outputs, sign or "", marks=seen))
                ledger.log(
                    sample.id,
                    "anonymize",
                    f"held back: {sign}" if sign else "passed: the model sees no person",
                )
