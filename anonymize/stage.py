"""Stage 5 from end to end."""

from dataclasses import dataclass

from ..core.project import Project
from ..core.standing import State, standings
from ..core.vlm import open_vlm
from .exclude import exclude_people


@dataclass(frozen=True)
class Anonymized:
    policy: str
    passed: int
    held_back: int
    failed: int
    model_calls: int


def anonymize(project: Project) -> Anonymized:
    vlm = open_vlm(project)
    due = [s.sample for s in standings(project) if s.live and s.sample.revision and s.clearance is None]
    exclude_people(project, vlm, due)
    found = [s for s in standings(project) if s.sample.revision]
    return Anonymized(
        policy=project.settings.anonymize.policy,
        passed=sum(s.live and s.cleared for s in found),
        held_back=sum(s.state == State.HELD_BACK for s in found),
        failed=sum(s.live and s.clearance is None for s in found),
        model_calls=vlm.calls,
    )
