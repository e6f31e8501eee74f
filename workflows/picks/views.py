"""The board's views of tasks: their list, and one task's picks and next best candidates."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from ...core.samples.tasks import Task
from ...curation.fitting.queries import needs_of, prompts_of, role_of
from ...curation.selection.experience import bundle_of
from ...curation.selection.overview import Pick, Supply, overview
from .cards import Card, Page, Stretch, task_card
from .following import Snapshot
from .reasons import why_not_candidate
from .search import why_no_text_search

_NEAR_MISSES = 48


@dataclass(frozen=True)
class TaskLine:
    """A task in the list, with how full it is."""

    id: str
    name: str
    category: str
    picked: int
    quota: int


@dataclass(frozen=True)
class BoardView:
    """What the page shows wherever the curator is."""

    name: str
    version: str
    problem: str
    no_text_search: str  # why not, if there is none
    images: int
    vetoes: int
    tasks: list[TaskLine]


@dataclass(frozen=True)
class RoleView:
    """What a task asks of one of its images."""

    name: str
    suitable: str
    prompts: tuple[str, ...]
    avoid: tuple[str, ...]
    needs: tuple[str, ...]
    candidates: int


@dataclass(frozen=True)
class PickView:
    """A pick with a card for each of its images."""

    pick: Pick
    cards: list[Card]


@dataclass(frozen=True)
class TaskView:
    """One task: what it asks for, how its quota stands, and a page of its picks."""

    name: str
    suitable: str
    example: str
    roles: list[RoleView]
    supply: Supply
    picks: Page[PickView]


def board_view(snapshot: Snapshot) -> BoardView:
    picked = Counter(status.sample.task for status in snapshot.statuses if status.live)
    return BoardView(
        name=snapshot.project.settings.name,
        version=snapshot.version,
        problem=snapshot.problem,
        no_text_search=why_no_text_search(snapshot.library),
        images=len(snapshot.library.stock.images),
        vetoes=sum(steer.action == "veto" for steer in snapshot.steering.standing),
        tasks=[
            TaskLine(task.id, task.name, task.category, picked[task.id], task.quota) for task in snapshot.tasks.values()
        ],
    )


def task_view(snapshot: Snapshot, task: Task, stretch: Stretch) -> TaskView:
    """Pins come first among the picks, so that a new one is in sight."""
    state = overview(snapshot.project, snapshot.pools, [task])
    bundles = {status.sample.id: bundle_of(status.sample) for status in snapshot.statuses}
    picks = [
        PickView(pick, [task_card(snapshot, image, task, slot) for slot, image in enumerate(bundles[pick.id])])
        for pick in sorted(state.picks, key=lambda pick: not pick.pinned)[stretch.slice]
    ]
    roles = [_role_view(snapshot, task, slot) for slot in range(task.images)]
    return TaskView(task.name, task.suitable, task.examples[0], roles, state.tasks[0], Page(picks, len(state.picks)))


def candidates(snapshot: Snapshot, task: Task, slot: int, stretch: Stretch) -> Page[Card]:
    """The images that fit a role, the best first, and after them those that came nearest to fitting."""
    ranking = snapshot.ranking(task, slot)
    fitting = ranking.images
    scores = snapshot.pools.scores(task, slot)
    if scores is not None:  # The ranking takes sure images for equals, which would look unsorted.
        rows = snapshot.library.stock.rows
        fitting = sorted(fitting, key=lambda image: (-ranking.standing[image], -scores[rows[image]]))
    images = [*fitting, *_near_misses(snapshot, task, slot)]
    cards = []
    for place, image in enumerate(images[stretch.slice], stretch.start):
        # Feedback may have lifted an image whose own fit is under the limit.
        card = replace(task_card(snapshot, image, task, slot), passed_by=place >= len(fitting))
        if card.passed_by:
            card = replace(card, note=why_not_candidate(snapshot, task, slot, image))
        elif len(card.picked_by) >= snapshot.project.settings.collect.max_uses:
            card = replace(card, note="Used as often as `max_uses` allows. A pin overrules that.")
        cards.append(card)
    return Page(cards, len(images))


def _near_misses(snapshot: Snapshot, task: Task, slot: int) -> list[str]:
    scores = snapshot.pools.scores(task, slot)
    if scores is None:
        return []
    stock = snapshot.library.stock
    picked = [image for image in snapshot.samples_with if task.id in snapshot.users_of(image)]
    listed = {*snapshot.ranking(task, slot).images, *picked, *snapshot.steering.vetoed(task.id)}
    rows = np.flatnonzero(~stock.mask(listed))
    return [stock.images[row] for row in rows[np.argsort(-scores[rows], kind="stable")[:_NEAR_MISSES]]]


def _role_view(snapshot: Snapshot, task: Task, slot: int) -> RoleView:
    role = role_of(task, slot)
    return RoleView(
        name=role.name if role else f"image {slot + 1}",
        suitable=(role.suitable or "") if role else "",
        prompts=prompts_of(task, slot),
        avoid=(*task.pool.avoid, *(role.avoid if role else ())),
        needs=needs_of(task, slot),
        candidates=len(snapshot.ranking(task, slot).images),
    )
