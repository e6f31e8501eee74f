"""The swapping policies: give each sample's faces new identities, and record what may be released."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from ...core.models import CallFailed, Vlm
from ...core.models.people import sign_of_face
from ...core.progress import progress
from ...core.project import OpenProject
from ...core.project.declarations import left_as_declared
from ...core.project.privacy import marks_and_declarations, marks_on, pin_backend, privacy_recipe
from ...core.project.status import SampleStatus
from ...core.reviews.faces import IDENTITIES, FaceVotes
from ...core.samples.records import Clearance, Derivation, Mark, Sample
from ..backends.interface import Backend
from ..declared import note_on
from ..detection.detections import detections_in
from ..finishing.editing import FaceEditor
from ..finishing.finisher import Finisher
from .gate import Gate
from .outcomes import NO_REPLY, Version, outputs_of
from .treatment import Swapper
from .versions import SampleVersions

_SPARED = "a checker marked what the detector found as not a face, so it is left as it was"


@dataclass(frozen=True)
class _Treated:
    """A sample's versions, and the index of the one that a checker has chosen."""

    versions: Sequence[Version]
    chosen: int | None

    @property
    def outcomes(self) -> Version:
        return self.versions[self.chosen or 0]

    @property
    def unanswered(self) -> bool:
        faces = (face for version in self.versions for outcome in version for face in outcome.faces)
        return any(face.unfinished_because.startswith(NO_REPLY) for face in faces)

    def is_in(self, clearance: Clearance) -> bool:
        recorded = clearance.outputs, clearance.options, clearance.chosen, clearance.unanswered
        return recorded == (outputs_of(self.outcomes), _options(self.versions), self.chosen, self.unanswered)


def swap_faces(
    project: OpenProject,
    backend: Backend,
    vlm: Vlm,
    live: Sequence[SampleStatus],
    assets: Sequence[str],
    editor: FaceEditor | None,
    finish_again: Collection[str],
) -> None:
    """Treat the live samples and record their clearances.

    `assets` are all of the project's picks. Samples that passed before must still pass against them.
    `finish_again` names the samples for which the editor is asked what it did not answer.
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
    finisher = Finisher(backend, editor, project.work / "finishing") if editor else None
    votes = FaceVotes(project.ledger.decisions(), [], project.settings)

    def choice(status: SampleStatus, versions: Sequence[Version]) -> int | None:
        said = marks_and_declarations(status.sample, marks, status.declarations)
        return votes.choice(status.sample, _options(versions), said)

    treated: dict[Sample, _Treated] = {}
    with progress("Swapping faces", len(live)) as advance:
        for sample, status in statuses.items():
            derivation = _derivation_of(sample, derivations)
            maker = SampleVersions(project, swapper, finisher, gate, status, marks_on(sample, marks), derivation)
            versions = maker.current(partial(choice, status), finish_again=sample.id in finish_again)
            result = _Treated(versions, choice(status, versions))
            if not (status.clearance and result.is_in(status.clearance)):
                project.ledger.drop_clearance(sample.id)
                treated[sample] = result
            advance(1)

    def doubt(sample: Sample) -> str | None:
        """Why the model thinks that an image in which the detector found no face has one."""
        outcomes = treated[sample].outcomes
        if not outputs_of(outcomes):
            return None
        for outcome in outcomes[1:] if _derivation_of(sample, derivations) else outcomes:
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
                clearance = _clearance(statuses[sample], recipe, backend.name, editor, treated[sample], own_marks, sign)
                _record(project, clearance, treated[sample].outcomes)


def _derivation_of(sample: Sample, derivations: Mapping[str, Derivation]) -> Derivation | None:
    is_of_its_target = sample.target and sample.target.image == sample.sources[0].image
    return derivations.get(sample.sources[0].asset) if is_of_its_target else None


def _options(versions: Sequence[Version]) -> tuple[tuple[str, ...], ...]:
    """The outputs to choose from. A single version is no choice."""
    return tuple(outputs_of(version) or () for version in versions) if len(versions) > 1 else ()


def _clearance(
    status: SampleStatus,
    recipe: str,
    backend: str,
    editor: FaceEditor | None,
    treated: _Treated,
    marks: Sequence[Mark],
    doubt: str | None,
) -> Clearance:
    outcomes = treated.outcomes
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
    outputs = outputs_of(outcomes)
    if outputs:
        note = note_on(sample, left_as_declared(sample, status.declarations, outputs))
        reason = "; ".join(filter(None, (reason, note)))
    method = f"no-face:{backend}"
    if actions:
        method = f"swap:{backend}+{editor.name}" if editor else f"swap:{backend}"
    return Clearance(
        sample.id,
        recipe,
        method,
        outputs,
        reason,
        check=check,
        swapped=actions.count("swapped"),
        blurred=actions.count("blurred"),
        marks=marks_and_declarations(sample, marks, status.declarations),
        options=_options(treated.versions),
        chosen=treated.chosen,
        finished=sum(face.finished for outcome in outcomes for face in outcome.faces),
        unanswered=treated.unanswered,
    )


def _summary(clearance: Clearance, outcomes: Version) -> str:
    if clearance.outputs is None:
        return f"held back: {clearance.reason}"
    parts = ["nothing changed" if _SPARED in clearance.reason else "no face found"]
    if clearance.swapped or clearance.blurred:
        parts = [f"{clearance.swapped} swapped and {clearance.blurred} blurred"]
    if clearance.chosen is not None:
        parts.append(f"a checker chose {IDENTITIES[clearance.chosen]}")
    elif clearance.options:
        parts.append(f"{len(clearance.options)} identities to choose from")
    if clearance.finished:
        parts.append(f"{clearance.finished} finished by the editor")
    reasons = Counter(face.unfinished_because for outcome in outcomes for face in outcome.faces)
    parts += [f"{number} not finished, since {reason}" for reason, number in reasons.items() if reason]
    if clearance.reason:
        parts.append(clearance.reason)
    return "; ".join(parts)


def _record(project: OpenProject, clearance: Clearance, outcomes: Version) -> None:
    with project.db.transaction():
        project.ledger.save_clearance(clearance)
        project.ledger.log(clearance.sample, "anonymize", _summary(clearance, outcomes))
