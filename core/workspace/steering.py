"""The curator's pins and vetoes, what a pilot took out, and what they mean for each sample."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from ..samples.records import Record, Sample
from .database import Database

EVERY_TASK = ""
_PILOT_DROP = "pilot-drop:"  # with a sample's id, the name of a fact
# An image's hash for each of a task's images, or None for one that is still to be chosen.
PartBundle = tuple[str | None, ...]


@dataclass(frozen=True)
class Steer:
    """One decision of a curator about picks. A veto is about one image, and a pin about one sample's images."""

    action: Literal["pin", "unpin", "veto", "unveto"]
    task: str
    images: PartBundle
    person: str
    reason: str = ""

    def covers(self, sample: Sample) -> bool:
        """Whether the sample is what this pin asks for."""
        if sample.task != self.task or len(sample.sources) != len(self.images):
            return False
        return all(image in (None, picture.image) for image, picture in zip(self.images, sample.sources, strict=True))


class PilotDrop(Record):
    """Why a pilot took a sample out. Models' scores decided it, so it is no `Steer` and names no person."""

    reason: str
    editors: tuple[str, ...]


class Steering:
    """The pins and vetoes that stand. Where the two are about one image and task, the later one holds."""

    def __init__(self, db: Database) -> None:
        self._retired: dict[str, str] = dict(db.rows("SELECT sample, reason FROM retired"))
        self._pilot_drops = pilot_drops(db)
        standing: dict[tuple[str, str, PartBundle], Steer] = {}
        for steer in steer_history(db):
            key = steer.action.removeprefix("un"), steer.task, steer.images
            standing.pop(key, None)
            if steer.action in ("pin", "veto"):
                standing[key] = steer
        self.standing = list(standing.values())
        self._on_image: dict[str | None, list[Steer]] = defaultdict(list)  # the oldest first
        for steer in self.standing:
            for image in filter(None, steer.images):
                self._on_image[image].append(steer)

    def pins(self, task: str) -> list[Steer]:
        return [steer for steer in self.standing if steer.task == task and self._is_pin_in_force(steer)]

    def vetoed(self, task: str) -> set[str]:
        return {image for image in self._on_image if image and self.veto_of(task, image)}

    def veto_of(self, task: str, image: str) -> Steer | None:
        about = [steer for steer in self._on_image.get(image, ()) if steer.task in (task, EVERY_TASK)]
        return about[-1] if about and about[-1].action == "veto" else None

    def is_pinned(self, sample: Sample) -> bool:
        return any(pin.covers(sample) for pin in self._pins_near(sample))

    def is_retired(self, sample: Sample) -> bool:
        return sample.id in self._retired

    def is_dropped_by_pilot(self, sample: Sample) -> bool:
        return sample.id in self._pilot_drops

    def why_set_aside(self, sample: Sample, *, stays: bool) -> str:
        """Empty if nothing takes the sample. Only a veto takes one that `stays`, as a reviewed or imported one does."""
        for picture in sample.sources:
            veto = self.veto_of(sample.task, picture.image)
            if veto:
                return f"vetoed by {veto.person}: {veto.reason}" if veto.reason else f"vetoed by {veto.person}"
        if stays or self.is_pinned(sample):
            return ""
        if self._pins_near(sample):
            return "a pin took one of its images"
        if self.is_dropped_by_pilot(sample):
            return self._pilot_drops[sample.id].reason
        return self._retired.get(sample.id, "")

    def _pins_near(self, sample: Sample) -> list[Steer]:
        """The pins of the sample's task that name one of its images."""
        steers = [steer for picture in sample.sources for steer in self._on_image.get(picture.image, ())]
        return [steer for steer in steers if steer.task == sample.task and self._is_pin_in_force(steer)]

    def _is_pin_in_force(self, steer: Steer) -> bool:
        return steer.action == "pin" and not any(self.veto_of(steer.task, image) for image in steer.images if image)


def steer_history(db: Database) -> list[Steer]:
    """Every pin and veto and every undoing, the oldest first."""
    rows = db.rows("SELECT action, task, images, person, reason FROM steers ORDER BY seq")
    return [Steer(action, task, tuple(json.loads(images)), *rest) for action, task, images, *rest in rows]


def add_steers(db: Database, steers: Sequence[Steer]) -> None:
    rows = [(steer.action, steer.task, json.dumps(steer.images), steer.person, steer.reason) for steer in steers]
    db.run_many("INSERT INTO steers VALUES (NULL, ?, ?, ?, ?, ?)", rows)


def retire(db: Database, reasons: Mapping[str, str]) -> None:
    """Set these samples aside for as long as they are neither pinned nor worked on. `reasons` is by their ids."""
    db.run_many("INSERT OR REPLACE INTO retired VALUES (?, ?)", reasons.items())


def pilot_drops(db: Database) -> dict[str, PilotDrop]:
    """By sample. Like a retired one, a dropped sample is back as soon as it is pinned or worked on."""
    facts = db.facts_named(_PILOT_DROP)
    return {name.removeprefix(_PILOT_DROP): PilotDrop.model_validate(fact) for name, fact in facts.items() if fact}


def set_pilot_drop(db: Database, sample: str, drop: PilotDrop | None) -> None:
    """None takes a drop back."""
    db.set_fact(_PILOT_DROP + sample, drop.model_dump() if drop else None)


def bring_back(db: Database, samples: Iterable[str]) -> None:
    db.run_many("DELETE FROM retired WHERE sample = ?", [(id,) for id in samples])
