"""The swapping policies: give each sample's faces new identities, and record what may be released."""

from collections.abc import Mapping, Sequence

import numpy as np

from ...core.models import CallFailed, Vlm
from ...core.models.people import sign_of_face
from ...core.progress import progress
from ...core.project import OpenProject
from ...core.project.declarations import left_as_declared
from ...core.project.privacy import marks_and_declarations, marks_on, pin_backend, privacy_recipe, with_declarations
from ...core.project.status import SampleStatus
from ...core.samples.deriving import derived
from ...core.samples.records import Clearance, Derivation, Mark, Sample
from ..backends.interface import Backend
from ..declared import note_on
from ..detection.detections import detections_in, photo_of
from ..detection.photos import Photo
from .gate import Gate
from .outcomes import Outcome
from .store import store_outcomes, stored_outcomes, treatment_key
from .treatment import Swapper

_SPARED = "a checker marked what the detector found as not a face, so it is left as it was"


def swap_faces(
    project: OpenProject, backend: Backend, vlm: Vlm, live: Sequence[SampleStatus], assets: Sequence[str]
) -> None:
    """Treat the live samples and record their clearances.

    `assets` are all of the project's picks. Samples that passed before must still pass against them.
    """
    settings = project.settings.anonymize
    marks = project.ledger.marks()
    swapper = Swapper(backend, project.resolve(settings.donors) if settings.donors else None, settings.fallback)
    _ = swapper.donors  # A wrong folder should stop the run before the long search.
    pin_backend(project, backend.name)
    gallery = []
    with progress("Finding faces", len(assets)) as advance:
        for asset in assets:
            gallery += [detection.embedding for detection in detections_in(project, backend, asset)]
            advance(1)
    gate = Gate(backend, gallery)
    derivations = project.ledger.derivations()
    statuses = {status.sample: status for status in live}
    treated: dict[Sample, list[Outcome]] = {}
    with progress("Swapping faces", len(live)) as advance:
        for status in live:
            outcomes = _outcomes(project, swapper, gate, status, marks_on(status.sample, marks), derivations)
            if not status.clearance or status.clearance.outputs != _outputs(outcomes):
                project.ledger.drop_clearance(status.sample.id)
                treated[status.sample] = outcomes
            advance(1)

    def doubt(sample: Sample) -> str | None:
        """Why the model thinks that an image in which the detector found no face has one."""
        if not _outputs(treated[sample]):
            return None
        for outcome in treated[sample][1:] if _derivation_of(sample, derivations) else treated[sample]:
            if outcome.output and not outcome.faces and outcome.output not in statuses[sample].declared_assets:
                sign = sign_of_face(vlm, outcome.output)
                if sign:
                    return sign
        return None

    recipe = privacy_recipe(project)
    with vlm.each("Looking for missed faces", doubt, list(treated)) as results:
        for sample, sign in results:
            if isinstance(sign, CallFailed):
                project.ledger.log(sample.id, "anonymize", f"failed: {sign}")
            else:
                own_marks = marks_on(sample, marks)
                clearance = _clearance(statuses[sample], recipe, backend.name, treated[sample], own_marks, sign)
                _record(project, clearance)


def _derivation_of(sample: Sample, derivations: Mapping[str, Derivation]) -> Derivation | None:
    is_of_its_target = sample.target and sample.target.image == sample.sources[0].image
    return derivations.get(sample.sources[0].asset) if is_of_its_target else None


def _outcomes(
    project: OpenProject,
    swapper: Swapper,
    gate: Gate,
    status: SampleStatus,
    marks: Sequence[Mark],
    derivations: Mapping[str, Derivation],
) -> list[Outcome]:
    sample = status.sample
    key = with_declarations(treatment_key(project, sample, marks), status.declarations)
    donors = swapper.donors.digest
    stored = stored_outcomes(project, key, donors)
    if stored and all(_still_good(project, gate, outcome) for outcome in stored):
        return stored
    derivation = _derivation_of(sample, derivations)
    # A detector misses faces in a degraded picture. So only the photo is treated, and the source is made from it anew.
    pictures = sample.pictures[1:] if derivation else sample.pictures
    photos = [
        photo_of(project, swapper.backend, picture.asset, marks, 0 if index == len(sample.sources) else None)
        for index, picture in enumerate(pictures)
    ]
    due = _to_treat(photos, status.declared_assets, swapper.backend.match)
    treated = swapper.treat(
        [photos[index] for index in due], gate, (project.settings.seed, len(marks)), project.assets.add
    )
    # An image with no face goes out as the reviewers saw it, with no second compression.
    outcomes = [Outcome(output=photo.key) for photo in photos]
    for index, new in zip(due, treated, strict=True):
        if new.faces:
            outcomes[index] = new
    if derivation:
        outcomes.insert(0, _derived_anew(project, sample, derivation, outcomes[0]))
    store_outcomes(project, key, donors, outcomes)
    return outcomes


def _to_treat(photos: Sequence[Photo], declared: Sequence[str], match: float) -> list[int]:
    """The indices of the undeclared photos, or of all if someone is in both kinds and so must change in both."""
    left = [face.embedding for photo in photos if photo.key in declared for face in photo.faces]
    others = [face.embedding for photo in photos if photo.key not in declared for face in photo.faces]
    is_in_both = any(np.linalg.norm(one - other) < match for one in left for other in others)
    return [index for index, photo in enumerate(photos) if is_in_both or photo.key not in declared]


def _derived_anew(project: OpenProject, sample: Sample, derivation: Derivation, photo: Outcome) -> Outcome:
    if photo.output is None:
        return Outcome(output=None, reason=photo.reason)
    if not photo.faces:
        return Outcome(output=sample.sources[0].asset)
    return Outcome(output=project.assets.add(derived(project.assets.open(photo.output), derivation)))


def _still_good(project: OpenProject, gate: Gate, outcome: Outcome) -> bool:
    if outcome.output is None:
        return True
    faces = [face for face in outcome.faces if face.action == "swapped" or face.detected]
    passed = all(gate.passes(np.array(face.embeddings), np.array(face.original)) for face in faces)
    return passed and project.assets.path(outcome.output).exists()


def _outputs(outcomes: Sequence[Outcome]) -> tuple[str, ...] | None:
    """The treated images, or None if any is held back."""
    outputs = tuple(outcome.output for outcome in outcomes if outcome.output)
    return outputs if len(outputs) == len(outcomes) else None


def _clearance(
    status: SampleStatus,
    recipe: str,
    backend: str,
    outcomes: Sequence[Outcome],
    marks: Sequence[Mark],
    doubt: str | None,
) -> Clearance:
    actions = [face.action for outcome in outcomes for face in outcome.faces]
    if doubt or any(mark.box for mark in marks):  # Only a person can say that what a person boxed was dealt with.
        check = "doubt"
    elif actions or marks:
        check = "faces"
    else:
        check = ""
    reason = next((outcome.reason for outcome in outcomes if outcome.reason), "")
    if not reason and any(mark.kind == "spare" for mark in marks):
        reason = f"{doubt}, and {_SPARED}" if doubt else _SPARED
    if doubt and not reason:
        reason = f"{doubt}, but the detector finds none"
    sample = status.sample
    outputs = _outputs(outcomes)
    if outputs:
        note = note_on(sample, left_as_declared(sample, status.declarations, outputs))
        reason = "; ".join(filter(None, (reason, note)))
    return Clearance(
        sample.id,
        recipe,
        f"{'swap' if actions else 'no-face'}:{backend}",
        outputs,
        reason,
        check=check,
        swapped=actions.count("swapped"),
        blurred=actions.count("blurred"),
        marks=marks_and_declarations(sample, marks, status.declarations),
    )


def _summary(clearance: Clearance) -> str:
    if clearance.outputs is None:
        return f"held back: {clearance.reason}"
    done = "nothing changed" if _SPARED in clearance.reason else "no face found"
    if clearance.swapped or clearance.blurred:
        done = f"{clearance.swapped} swapped and {clearance.blurred} blurred"
    return f"{done}; {clearance.reason}" if clearance.reason else done


def _record(project: OpenProject, clearance: Clearance) -> None:
    with project.db.transaction():
        project.ledger.save_clearance(clearance)
        project.ledger.log(clearance.sample, "anonymize", _summary(clearance))
