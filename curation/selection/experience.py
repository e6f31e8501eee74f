"""What a task's earlier picks, pins and vetoes say about its next picks."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field

from ...core.project.status import SampleStatus
from ...core.samples.image_numbers import image_numbers
from ...core.samples.records import DOES_NOT_APPLY, Drafting, Sample
from ...core.samples.tasks import Task
from ...core.workspace.steering import EVERY_TASK, PartBundle, Steering

Bundle = tuple[str, ...]
# An image's fit for one of the task's roles, if it has one.
FitOf = Callable[[int, str], float | None]


@dataclass
class Experience:
    """One task's past. Each list of sets has a set for each of the task's images."""

    pinned: list[set[str]]
    refused: list[set[str]]  # by the curator or the VLM, for what they show
    kept: list[set[str]]  # in samples that stand
    barred: set[str] = field(default_factory=set)  # not to be picked again
    earlier: list[Bundle] = field(default_factory=list)  # from which new picks should differ
    pins_due: list[PartBundle] = field(default_factory=list)
    survivors: list[PartBundle] = field(default_factory=list)  # the good members of bundles that failed

    @classmethod
    def none(cls, task: Task) -> "Experience":
        slots = range(task.images)
        return cls(pinned=[set() for _ in slots], refused=[set() for _ in slots], kept=[set() for _ in slots])


def bundle_of(sample: Sample) -> Bundle:
    return tuple(picture.image for picture in sample.sources)


def experience_of(
    task: Task, statuses: Sequence[SampleStatus], steering: Steering, passed_over: Collection[str], fit: FitOf
) -> Experience:
    """`statuses` are the task's own, and `passed_over` the images that failed its `pool.check`."""
    vetoed = steering.vetoed(task.id)
    # A veto for all tasks may be about anything, so it teaches only a task that had picked the image.
    vetoed_here = {image for image in vetoed if (veto := steering.veto_of(task.id, image)) and veto.task != EVERY_TASK}
    picked = {picture.image for status in statuses for picture in status.sample.sources}
    past = Experience.none(task)
    for refused in past.refused:
        refused.update(passed_over, vetoed_here - picked)
    spent = {*vetoed, *passed_over}
    failures: Counter[str] = Counter()
    settled = []  # samples that answer for a pin, for good or ill
    for status in statuses:
        sample = status.sample
        if len(sample.sources) != task.images:
            continue
        bundle = bundle_of(sample)
        at_fault = _at_fault(status, vetoed, fit, failures)
        # A redo or a pin let it go, which says nothing against it.
        if status.steered_away and not (at_fault or steering.is_dropped_by_pilot(sample)):
            continue
        past.earlier.append(bundle)
        for slot, image in enumerate(bundle):
            if status.live:
                past.kept[slot].add(image)
            elif slot in at_fault and (image in vetoed or sample.reason.startswith(DOES_NOT_APPLY)):
                past.refused[slot].add(image)
        good = tuple(image if at_fault and slot not in at_fault else None for slot, image in enumerate(bundle))
        spent.update(image for image in bundle if image not in good)
        settled.append((sample, good))
        if any(good) and not steering.is_retired(sample):
            past.survivors.append(good)
    for pin in steering.pins(task.id):
        if len(pin.images) != task.images:
            continue
        for slot, image in enumerate(pin.images):
            past.pinned[slot].update([image] if image else [])
        named = {image for image in pin.images if image}
        if not any(pin.covers(sample) and not named <= set(good) for sample, good in settled):
            past.pins_due.append(pin.images)
        spent |= named
    survivors = [tuple(None if image in spent else image for image in good) for good in past.survivors]
    past.survivors = list(dict.fromkeys(good for good in survivors if any(good)))
    past.barred = spent
    return past


def _at_fault(status: SampleStatus, vetoed: Collection[str], fit: FitOf, failures: Counter[str]) -> set[int]:
    """The members on whose account a sample was vetoed or skipped. `failures` counts each image's skips so far."""
    sample = status.sample
    bundle = bundle_of(sample)
    slots = set(range(len(bundle)))
    at_fault = {slot for slot in slots if bundle[slot] in vetoed}
    if at_fault or sample.drafting not in (Drafting.SKIPPED, Drafting.UNUSABLE):
        return at_fault
    failures.update(bundle)
    twice = {slot for slot in slots if failures[bundle[slot]] > 1}
    named = {number - 1 for number in image_numbers(sample.reason)} & slots
    if len(named) == 1:
        return named
    fits = {slot: value for slot in slots if (value := fit(slot, bundle[slot])) is not None}
    if len(fits) == len(slots) and sample.reason.startswith(DOES_NOT_APPLY):
        return twice or {min(fits, key=lambda slot: (fits[slot], slot))}
    return slots
