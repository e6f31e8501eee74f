"""Where the picks stand: each one's fit, and for each task what it has to choose from and what it lacks."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import mean

import numpy as np

from ...core.formats.licenses import spdx_id
from ...core.formats.words import count
from ...core.project import OpenProject
from ...core.project.status import SampleStatus, State, sample_statuses
from ...core.samples.tasks import Task
from ...core.workspace.steering import Steering
from ..fitting.kinds import headings
from ..fitting.queries import needs_of, prompts_of, role_of, wants_people
from ..fitting.scores import fit_of, score_at
from .experience import Experience, bundle_of
from .filling import descriptions_left, past_of, picks_left
from .pools import Pools, Ranking

_PROMPTS_NAMED = 3
_NEAR_MISS = 0.05  # the least fit that is worth a look
_NEAR_MISSES_NAMED = 3


@dataclass(frozen=True)
class Pick:
    """The images of a sample that fills a place in its task's quota."""

    id: str
    task: str
    files: list[str]
    """Relative to their source, in the order of the task's roles."""
    fit: float | None
    """From 0 to 1; that of a bundle's worst member. None if the embedder could follow none of the task's queries."""
    state: str
    pinned: bool
    reviewed: bool
    """Whether a person has worked on it, so that a redo keeps it."""
    licensed: bool
    family: str | None = None
    """That drew it, if it is rendered."""
    difficulty: str | None = None


@dataclass(frozen=True)
class Supply:
    """How one task is doing for images."""

    id: str
    quota: int
    picked: int
    fit: float | None
    """The mean of its picks'."""
    spare: int
    """Images that fit and that it has not taken, in its scarcest role."""
    unlicensed: int
    """Picks that cannot be released for want of a known licence."""
    advice: list[str]
    """Why it is short and what would fill it, and anything else that needs the curator."""


@dataclass(frozen=True)
class Overview:
    """The present picks, and the state of their tasks."""

    picks: list[Pick]
    tasks: list[Supply]


def overview(project: OpenProject, pools: Pools | None, tasks: Sequence[Task]) -> Overview:
    """A project that takes no photos needs no `pools`."""
    statuses = sample_statuses(project)
    steering = Steering(project.db)
    files = project.catalog.picked()
    uses = Counter(picture.image for status in statuses if status.live for picture in status.sample.sources)
    picks = []
    supplies = []
    for task in tasks:
        own = [status for status in statuses if status.sample.task == task.id]
        of_task = [
            Pick(
                id=status.sample.id,
                task=task.id,
                files=[files[image].path for image in bundle_of(status.sample)],
                fit=pools.fit_of_bundle(task, bundle_of(status.sample)) if pools and not task.families else None,
                state=status.state.value,
                pinned=status.pinned,
                reviewed=status.touched,
                licensed=all(spdx_id(files[picture.image].license) for picture in status.sample.pictures),
                family=status.rendering.family if status.rendering else None,
                difficulty=status.rendering.difficulty if status.rendering else None,
            )
            for status in own
            if status.live
        ]
        picks += of_task
        if task.families or pools is None:
            supplies.append(_rendered_supply(task, of_task, own))
            continue
        past = past_of(project, pools, task, statuses, steering)
        rankings = [pools.ranking(task, slot, past) for slot in range(task.images)]
        advice = _pin_advice(own, past)
        if len(of_task) < task.quota:
            advice.insert(0, _why_short(project, pools, task, statuses, rankings, uses))
        advice += _misfit_advice(task, of_task) + _unconfirmed_advice(pools, task, own)
        fits = [pick.fit for pick in of_task if pick.fit is not None]
        supplies.append(
            Supply(
                id=task.id,
                quota=task.quota,
                picked=len(of_task),
                fit=round(mean(fits), 3) if fits else None,
                spare=min(len(ranking.images) for ranking in rankings) + sum(status.surplus for status in own),
                unlicensed=sum(not pick.licensed for pick in of_task),
                advice=advice,
            )
        )
    return Overview(picks, supplies)


def _rendered_supply(task: Task, picks: Sequence[Pick], statuses: Sequence[SampleStatus]) -> Supply:
    advice = []
    if len(picks) < task.quota:
        advice.append(
            "If `editwright collect` adds none, its families have no other problem. Name more, or lower the quota."
        )
    spare = sum(status.surplus for status in statuses)
    return Supply(task.id, task.quota, len(picks), None, spare, sum(not pick.licensed for pick in picks), advice)


def wanted_images(task: Task, slot: int) -> str:
    """What a curator should add, in the taxonomy's own words."""
    role = role_of(task, slot)
    if role is None:
        return task.suitable.rstrip(".。")
    prompts = prompts_of(task, slot)
    if len(prompts) == 1:  # "A room or an outdoor scene" says more than "a scene".
        prompts = headings().get(prompts[0], prompts)
    words = role.suitable.rstrip(".") if role.suitable else " or ".join(prompts[:_PROMPTS_NAMED])
    return f'{words or "any image"} (for the role "{role.name}")'


def _why_short(
    project: OpenProject,
    pools: Pools,
    task: Task,
    statuses: Sequence[SampleStatus],
    rankings: Sequence[Ranking],
    uses: Counter[str],
) -> str:
    settings = project.settings.collect
    if not pools.files:
        return "No image has been read with the present embedder. Run `editwright collect`."
    if pools.without_people and not pools.exempt and wants_people(task):
        return 'It needs people, whom `policy = "exclude"` keeps out. See `editwright models list`, or remove the task.'
    if picks_left(project, task, statuses) <= 0:
        return (
            f"Too many of its picks were dropped. Improve its `prompts` and run `editwright picks redo {task.id}`, "
            "or raise `max_picks_factor` under [collect]."
        )
    free = [[image for image in ranking.images if uses[image] < settings.max_uses] for ranking in rankings]
    slot = min(range(task.images), key=lambda slot: len(free[slot]))
    add = f"Add images: {wanted_images(task, slot)}."
    if not rankings[slot].images:
        add += _near_misses(project, pools, task, slot, statuses)
    if not pools.allowed(task, slot).any():
        return f"No image passes its {_filters(task, slot)}. Correct that in taxonomy.yaml. {add}"
    if not rankings[slot].images:
        return (
            f"No other image fits. {add}"
            if any(s.sample.task == task.id for s in statuses)
            else f"No image fits. {add}"
        )
    if not free[slot]:
        taken = count(len(rankings[slot].images), "image")
        return f"Other tasks use the {taken} left for it; `max_uses` under [collect] lets more share one. {add}"
    for slot in range(task.images):
        unchecked = pools.descriptions.wanted and needs_of(task, slot)
        if unchecked and not any(image in pools.descriptions.known for image in free[slot]):
            waiting = f"Still to be described: {count(len(free[slot]), 'candidate')}."
            if descriptions_left(project, pools, task):
                return f"{waiting} Run `editwright collect`."
            return f"{waiting} Raise `describe_factor` under [collect]."
    own = [status for status in statuses if status.sample.task == task.id]
    if any(status.state in (State.SKIPPED, State.REJECTED, State.HELD_BACK) for status in own):
        return "Picks were dropped. `editwright draft` replaces them, as far as there are images."
    if task.images > 1:
        return f"The images that are left do not make a whole bundle. {add}"
    return f"The {count(len(free[slot]), 'image')} left for it: outliers, or new since `editwright collect`. {add}"


def _near_misses(project: OpenProject, pools: Pools, task: Task, slot: int, statuses: Sequence[SampleStatus]) -> str:
    """The images may be there, and the queries at fault."""
    scores = pools.scores(task, slot)
    if scores is None:
        return ""
    seen = {image for status in statuses if status.sample.task == task.id for image in bundle_of(status.sample)}
    near = pools.allowed(task, slot) & (scores < score_at(task.pool.min_fit)) & (scores >= score_at(_NEAR_MISS))
    rows = np.flatnonzero(near & ~pools.stock.mask(seen | Steering(project.db).vetoed(task.id)))
    best = rows[np.argsort(-scores[rows], kind="stable")[:_NEAR_MISSES_NAMED]]
    misses = ", ".join(
        f"{pools.files[pools.stock.images[row]].path} ({fit_of(float(scores[row])):.2f})" for row in best
    )
    role = role_of(task, slot)
    has_queries = any(rules.prompts or rules.examples for rules in (task.pool, role) if rules)
    advice = f" Near misses: {misses}. If they suit, pin them or lower `min_fit`." if misses else ""
    if not has_queries and prompts_of(task, slot):
        advice += f' With no `prompts`, it looks for "{" or ".join(prompts_of(task, slot))}".'
    return advice


def _unconfirmed_advice(pools: Pools, task: Task, statuses: Sequence[SampleStatus]) -> list[str]:
    """Of picks that stage 3 has not looked at either."""
    waiting = [status.sample for status in statuses if status.state == State.UNDRAFTED and not status.pinned]
    unconfirmed = sum(
        any(pools.descriptions.unconfirmed(image, needs_of(task, slot)) for slot, image in enumerate(bundle_of(sample)))
        for sample in waiting
    )
    if not unconfirmed:
        return []
    return [
        f"The model has not confirmed the `needs` of {count(unconfirmed, 'pick')}. Once [vlm] gives valid replies, "
        f"`editwright picks redo {task.id}` asks again."
    ]


def _filters(task: Task, slot: int) -> str:
    rules = [task.pool, *filter(None, [role_of(task, slot)])]
    names = [f"`{name}`" for name in ("folders", "where") if any(getattr(rule, name) for rule in rules)]
    if task.target == "required" and slot == 0:
        names.append("`target: required`")
    return " and ".join(names) or "`screen`"


def _pin_advice(statuses: Sequence[SampleStatus], past: Experience) -> list[str]:
    advice = []
    if past.pins_due:
        advice.append(f"{count(len(past.pins_due), 'pin')} found no partner or no usable file.")
    for status in statuses:
        sample = status.sample
        if status.pinned and status.surplus:
            advice.append(
                f"The pinned {sample.id} waits for a place. "
                "Reviewed samples and earlier pins keep theirs, so raise the quota."
            )
        elif status.pinned and not status.live and not status.steered_away:
            advice.append(f"The pinned {sample.id} is {status.state.replace('_', ' ')}: {status.reason.rstrip('.')}.")
    return advice


def _misfit_advice(task: Task, picks: Sequence[Pick]) -> list[str]:
    """Feedback may have lifted a pick that is a little under the limit, so only a clear misfit counts."""
    loose = [pick for pick in picks if not (pick.pinned or pick.reviewed)]
    misfits = sum(pick.fit is not None and pick.fit < task.pool.min_fit / 3 for pick in loose)
    if not misfits:
        return []
    return [f"{misfits:,} of its picks do not fit its present queries. Run `editwright picks redo {task.id}`."]
