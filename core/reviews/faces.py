"""How far a sample's faces have come through the human check."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from ..formats.hashing import digest
from ..samples.records import Clearance, Decision, Sample, Verdict
from ..settings import Round, Settings
from .approval import Due, ReviewProgress, objections_in, reasons_for_rejection
from .rounds import Panel, counted_votes, settle

FACES = "faces"  # the round's name
# The verdicts that choose. A decision's reason starts with one, so these words never change.
IDENTITIES = ("identity A", "identity B", "identity C")
_OFFER = "c"  # starts the subject of a choice, and is followed by the number of options


def face_subject(sample: Sample, clearance: Clearance) -> str:
    """The id of what a face check covers: these bytes, or all those on offer, beside this instruction."""
    if clearance.awaits_choice:
        return _offer_subject(sample, clearance)
    return "f" + digest(sample.revision, clearance.outputs, clearance.marks)[:19]


def identities_in(subject: str) -> Sequence[str]:
    """Those that a face check offered. Empty if it showed a single swap."""
    return IDENTITIES[: int(subject[1])] if subject.startswith(_OFFER) else ()


def _offer_subject(sample: Sample, clearance: Clearance) -> str:
    return _offer_id(clearance.options, clearance.marks) + digest(sample.revision)[:12]


def _offer_id(options: Sequence[Sequence[str]], marks: str) -> str:
    return f"{_OFFER}{len(options)}{digest(options, marks)[:18]}"


def _chosen_in(decision: Decision) -> int:
    return IDENTITIES.index(decision.reason.partition(":")[0])


def _as_vote_on(option: int, decision: Decision) -> Decision:
    if decision.verdict == Verdict.CHOOSE and _chosen_in(decision) == option:
        return replace(decision, verdict=Verdict.ACCEPT)
    return decision


class FaceVotes:
    """The votes of the face check.

    A rejection outlives the clearance that it was about, and casts doubt on its images in every sample.
    """

    def __init__(self, decisions: Sequence[Decision], samples: Sequence[Sample], settings: Settings) -> None:
        self._round = Round(name=FACES, quorum=settings.anonymize.quorum)
        self._by_subject: dict[str, list[Decision]] = defaultdict(list)
        self._on_offers: dict[str, list[Decision]] = defaultdict(list)  # by sample
        for decision in decisions:
            if decision.round == FACES:
                self._by_subject[decision.subject].append(decision)
                if identities_in(decision.subject) and decision.verdict != Verdict.IGNORED:
                    self._on_offers[decision.sample].append(decision)
        self._rejections: dict[str, ReviewProgress] = {}
        objected = set()
        for votes in self._by_subject.values():
            progress = self._progress(votes)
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
        decisions = self._by_subject.get(face_subject(sample, clearance), [])
        if clearance.chosen is not None:
            # To choose an identity is to accept it, beside the instruction that was shown with it.
            on_offer = self._by_subject.get(_offer_subject(sample, clearance), [])
            decisions = [*(_as_vote_on(clearance.chosen, decision) for decision in on_offer), *decisions]
        progress = self._progress(decisions)
        if progress.due and clearance.awaits_choice:  # One person chooses, and the rest of a quorum check that choice.
            return ReviewProgress(due=replace(progress.due, needed=1))
        return progress

    def choice(self, sample: Sample, options: Sequence[Sequence[str]], marks: str) -> int | None:
        """The index of the first choice among these options that its checker stands by, under any instruction."""
        offer = _offer_id(options, marks)
        choices: dict[str, int] = {}  # by checker
        for decision in self._on_offers.get(sample.id, []):
            if not decision.subject.startswith(offer):
                continue
            if decision.verdict == Verdict.CHOOSE:
                choices[decision.reviewer] = _chosen_in(decision)
            else:
                choices.pop(decision.reviewer, None)
        return next(iter(choices.values()), None)

    def _progress(self, decisions: Sequence[Decision]) -> ReviewProgress:
        panel = Panel(self._round.quorum)
        votes = counted_votes(decisions, panel)
        tally = settle([vote.verdict for vote in votes.values()], panel.quorum)
        if tally.winner is None:
            due = Due(self._round, panel, frozenset(votes), tally.needed, tally.disputed, objections_in(votes.values()))
            return ReviewProgress(due=due)
        if tally.winner == Verdict.REJECT:
            return ReviewProgress(rejection=f"rejected in the face check: {reasons_for_rejection(votes.values())}")
        return ReviewProgress("reviewed")
