"""Stages 2 and 3 by turns, until each quota is met or its pool has no more to give."""

from collections import Counter
from dataclasses import dataclass

from ..annotation.drafting import draft_due
from ..anonymize.hiding import face_hider
from ..core.errors import EditwrightError
from ..core.project import Project
from ..core.records import Drafting
from ..core.standing import State, standings, vacancies
from ..core.vlm import Vlm, open_vlm
from ..curation.selection import select


@dataclass(frozen=True)
class Drafted:
    drafted: int
    by_hand: int
    skipped: int
    failed: list[str]
    short: dict[str, int]
    model_calls: int


def vlm_of(project: Project) -> Vlm:
    return open_vlm(project, face_hider(project))


def fill_quotas(project: Project) -> Drafted:
    vlm = vlm_of(project)
    tried: dict[str, Drafting] = {}
    while draft_due(project, vlm, tried) or select(project, vlm):
        pass
    found, outcomes = standings(project), Counter(tried.values())
    if outcomes and not any(standing.sample.revision or standing.waits_for_people for standing in found):
        last = next(standing for standing in reversed(found) if standing.sample.id in tried)
        raise EditwrightError(
            f"No sample could be drafted. For example {last.sample.id}: {last.reason}. "
            "Check the model under [vlm], or add photos that suit the tasks."
        )
    return Drafted(
        drafted=outcomes[Drafting.DONE],
        by_hand=outcomes[Drafting.UNWRITTEN],
        skipped=outcomes[Drafting.SKIPPED] + outcomes[Drafting.UNUSABLE],
        failed=[standing.sample.id for standing in found if standing.state == State.FAILED],
        short={task: places for task, places in vacancies(found, project.tasks()).items() if places},
        model_calls=vlm.calls,
    )
