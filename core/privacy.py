"""Which policy stage 5 follows, and how far a sample's faces have come through the human check."""

from collections.abc import Sequence

from .face_weights import best_installed, lacking
from .hashing import digest
from .project import Project
from .records import Clearance, Decision, Mark, Sample, Verdict
from .reviewing import Due, Progress
from .rounds import Panel, counted_votes, settle
from .settings import Round, Settings

FACES = "faces"
_PIN = "face-backend"


def policy_of(project: Project) -> str:
    """`exclude` or a back end's name. A back end that the project has used stays, even if its weights go."""
    wanted, used = project.settings.anonymize.policy, project.db.fact(_PIN)
    if wanted == "auto":
        return used or best_installed() or "exclude"
    if wanted == "exclude" or not lacking(wanted):
        return wanted
    return wanted if used else "exclude"


def pin_backend(project: Project, backend: str) -> None:
    project.db.set_fact(_PIN, backend)


def privacy_recipe(project: Project) -> str:
    """A clearance holds while this stays the same."""
    policy, settings = policy_of(project), project.settings
    swapping = [] if policy == "exclude" else [settings.anonymize.donors, settings.anonymize.fallback, settings.seed]
    return digest(policy, settings.vlm.model, swapping)


def marks_on(sample: Sample, marks: Sequence[Mark]) -> list[Mark]:
    """A box counts in every sample that uses its image."""
    assets = {picture.asset for picture in sample.pictures}
    return [mark for mark in marks if (mark.asset in assets if mark.asset else mark.sample == sample.id)]


def digest_of(marks: Sequence[Mark]) -> str:
    return digest([mark.decision for mark in marks]) if marks else ""


def face_subject(sample: Sample, clearance: Clearance) -> str:
    """What a face check covers: these bytes, beside this instruction."""
    return "f" + digest(sample.revision, clearance.outputs, clearance.marks)[:19]


def face_progress(decisions: Sequence[Decision], settings: Settings) -> Progress:
    round = Round(name=FACES, quorum=settings.anonymize.quorum)
    panel = Panel(round.quorum)
    votes = counted_votes(decisions, panel)
    tally = settle([vote.verdict for vote in votes.values()], round.quorum)
    if tally.winner is None:
        return Progress(due=Due(round, panel, frozenset(votes), tally.needed, tally.disputed))
    if tally.winner == Verdict.REJECT:
        reasons = dict.fromkeys(vote.reason for vote in votes.values() if vote.verdict == Verdict.REJECT)
        return Progress(rejection=f"rejected in the face check: {'; '.join(reasons)}")
    return Progress("reviewed")
