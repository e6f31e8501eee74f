"""Which policy stage 5 follows, and how far a sample's faces have come through the human check."""

from collections import defaultdict
from collections.abc import Sequence

from ..formats.hashing import digest
from ..models.face_weights import best_installed, lacking
from ..models.prompting import Prompts
from ..reviews.approval import Due, Progress
from ..reviews.rounds import Panel, counted_votes, settle
from ..samples.records import Clearance, Decision, Mark, Sample, Verdict
from ..settings import Round, Settings
from .opening import OpenProject

FACES = "faces"
_PIN = "face-backend"


def policy_of(project: OpenProject) -> str:
    """`exclude` or a back end's name. A back end that the project has used stays, even if its weights go."""
    wanted, used = project.settings.anonymize.policy, project.db.fact(_PIN)
    if wanted == "auto":
        return used or best_installed() or "exclude"
    if wanted == "exclude" or not lacking(wanted):
        return wanted
    return wanted if used else "exclude"


def pin_backend(project: OpenProject, backend: str) -> None:
    project.db.set_fact(_PIN, backend)


def privacy_recipe(project: OpenProject) -> str:
    """A clearance holds while this stays the same."""
    policy, settings = policy_of(project), project.settings
    swapping = [] if policy == "exclude" else [settings.anonymize.donors, settings.anonymize.fallback, settings.seed]
    return digest(policy, settings.vlm.model, swapping, Prompts.of(project.root).changed("person", "face"))


def marks_on(sample: Sample, marks: Sequence[Mark]) -> list[Mark]:
    """A box counts in every sample that uses its image."""
    assets = {picture.asset for picture in sample.pictures}
    return [mark for mark in marks if (mark.asset in assets if mark.asset else mark.sample == sample.id)]


def digest_of(marks: Sequence[Mark]) -> str:
    return digest([mark.decision for mark in marks]) if marks else ""


def face_subject(sample: Sample, clearance: Clearance) -> str:
    """What a face check covers: these bytes, beside this instruction."""
    return "f" + digest(sample.revision, clearance.outputs, clearance.marks)[:19]


class FaceVotes:
    """A rejection outlives the clearance that it was about, and casts doubt on its images in every sample."""

    def __init__(self, decisions: Sequence[Decision], samples: Sequence[Sample], settings: Settings) -> None:
        self._round = Round(name=FACES, quorum=settings.anonymize.quorum)
        self._on: dict[str, list[Decision]] = defaultdict(list)
        for decision in decisions:
            if decision.round == FACES:
                self._on[decision.subject].append(decision)
        self._rejections: dict[str, Progress] = {}
        objected = set()
        for subject, (first, *_) in self._on.items():
            if (progress := self._progress(subject)).rejection:
                self._rejections[first.sample] = progress
            if any(vote.verdict == Verdict.REJECT for vote in counted_votes(self._on[subject], Panel(1)).values()):
                objected.add(first.sample)
        self._suspect = {picture.asset for sample in samples if sample.id in objected for picture in sample.pictures}

    def doubts(self, sample: Sample, clearance: Clearance | None) -> bool:
        """Whether a real face may be left, so that not even a preview may go out unchecked."""
        suspect = any(picture.asset in self._suspect for picture in sample.pictures)
        return clearance is not None and (suspect or clearance.check == "doubt")

    def progress(self, sample: Sample, clearance: Clearance | None) -> Progress:
        if sample.id in self._rejections:
            return self._rejections[sample.id]
        if not (sample.revision and clearance and clearance.outputs):
            return Progress()
        if not (clearance.check or self.doubts(sample, clearance)):
            return Progress()
        if clearance.method.startswith("exclude:"):
            return Progress(rejection="someone objected to one of its images in the face check")
        return self._progress(face_subject(sample, clearance))

    def _progress(self, subject: str) -> Progress:
        panel = Panel(self._round.quorum)
        votes = counted_votes(self._on.get(subject, []), panel)
        tally = settle([vote.verdict for vote in votes.values()], panel.quorum)
        if tally.winner is None:
            return Progress(due=Due(self._round, panel, frozenset(votes), tally.needed, tally.disputed))
        if tally.winner == Verdict.REJECT:
            reasons = dict.fromkeys(vote.reason for vote in votes.values() if vote.verdict == Verdict.REJECT)
            return Progress(rejection=f"rejected in the face check: {'; '.join(reasons)}")
        return Progress("reviewed")
