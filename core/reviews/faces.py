"""How far a sample's faces have come through the human check."""

from collections import defaultdict
from collections.abc import Sequence

from ..formats.hashing import digest
from ..samples.records import Clearance, Decision, Sample, Verdict
from ..settings import Round, Settings
from .approval import Due, ReviewProgress, objections_in, reasons_for_rejection
from .rounds import Panel, counted_votes, settle

FACES = "faces"  # the round's name


def face_subject(sample: Sample, clearance: Clearance) -> str:
    """The id of what a face check covers: these bytes, beside this instruction."""
    return "f" + digest(sample.revision, clearance.outputs, clearance.marks)[:19]


class FaceVotes:
    """The votes of the face check.

    A rejection outlives the clearance that it was about, and casts doubt on its images in every sample.
    """

    def __init__(self, decisions: Sequence[Decision], samples: Sequence[Sample], settings: Settings) -> None:
        self._round = Round(name=FACES, quorum=settings.anonymize.quorum)
        self._by_subject: dict[str, list[Decision]] = defaultdict(list)
        for decision in decisions:
            if decision.round == FACES:
                self._by_subject[decision.subject].append(decision)
        self._rejections: dict[str, ReviewProgress] = {}
        objected = set()
        for subject, votes in self._by_subject.items():
            progress = self._progress(subject)
            if progress.rejection:
                self._rejections[votes[0].sample] = progress
            if any(vote.verdict == Verdict.REJECT for vote in counted_votes(votes, Panel(1)).values()):
                objected.add(votes[0].sample)
        self._suspect: set[str] = set()
        for sample in samples:
            if sample.id in objected:
                self._suspect.update(picture.asset for picture in sample.pictures)

    def doubts(self, sample: Sample, clearance: Clearance | None) -> bool:
        """Whether a real face may be left, so that not even a preview may go out unchecked."""
        suspect = any(picture.asset in self._suspect for picture in sample.pictures)
        return clearance is not None and (suspect or clearance.check == "doubt")

    def progress(self, sample: Sample, clearance: Clearance | None) -> ReviewProgress:
        if sample.id in self._rejections:
            return self._rejections[sample.id]
        if not (sample.revision and clearance and clearance.outputs):
            return ReviewProgress()
        if not (clearance.check or self.doubts(sample, clearance)):
            return ReviewProgress()
        if clearance.method.startswith("exclude:"):
            return ReviewProgress(rejection="someone objected to one of its images in the face check")
        return self._progress(face_subject(sample, clearance))

    def _progress(self, subject: str) -> ReviewProgress:
        panel = Panel(self._round.quorum)
        votes = counted_votes(self._by_subject.get(subject, []), panel)
        tally = settle([vote.verdict for vote in votes.values()], panel.quorum)
        if tally.winner is None:
            due = Due(self._round, panel, frozenset(votes), tally.needed, tally.disputed, objections_in(votes.values()))
            return ReviewProgress(due=due)
        if tally.winner == Verdict.REJECT:
            return ReviewProgress(rejection=f"rejected in the face check: {reasons_for_rejection(votes.values())}")
        return ReviewProgress("reviewed")
