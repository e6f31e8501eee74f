"""What queries cannot say of an image. A VLM describes it once, and every task's `needs` are read from that."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Annotated

from pydantic import BeforeValidator, ConfigDict, Field

from ...core.formats.hashing import digest
from ...core.formats.words import count
from ...core.models import CallFailed, Postponed, Request, Vlm
from ...core.models.conversation import Invalid, Refused, ask_anew, ask_json
from ...core.models.messages import Moderated
from ...core.models.prompting import Prompts
from ...core.project import OpenProject
from ...core.samples.records import Record
from ...core.samples.tasks import Need

_MOST_COUNTABLE = 8
_SHORTEST_TEXT = 2  # characters


class Description(Record):
    """What a VLM saw in one image. `prompts/describe.txt` defines the fields."""

    model_config = ConfigDict(extra="ignore", coerce_numbers_to_str=True)

    people: int = Field(ge=0)
    face: bool
    objects: int = Field(ge=0)
    alike: int = Field(ge=0)
    isolated: bool
    text: Annotated[str, BeforeValidator(lambda words: words or "")]

    def lacks(self, needs: Sequence[Need]) -> str:
        """What the image has in place of the first need that it does not meet. Empty if it meets all."""
        people = "1 person" if self.people == 1 else f"{self.people} people"
        outcomes: dict[Need, tuple[bool, str]] = {
            "countable": (2 <= self.alike <= _MOST_COUNTABLE, f"no group of 2 to {_MOST_COUNTABLE} like objects"),
            "several-objects": (self.objects >= 2, count(self.objects, "movable object")),
            "isolated": (self.isolated, "no single object that is seen whole"),
            "text": (len(self.text.strip()) >= _SHORTEST_TEXT, "no legible text"),
            "face": (self.face, "no large, clear face"),
            "one-person": (self.people == 1, people),
            "no-people": (self.people == 0, people),
        }
        return next((f"the model sees {outcomes[need][1]}" for need in needs if not outcomes[need][0]), "")


class Descriptions:
    """The descriptions by the project's present model and prompt."""

    def __init__(self, project: OpenProject) -> None:
        self._project = project
        vlm = project.settings.vlm
        self.wanted = bool(vlm.url and project.settings.collect.describe_factor)
        self._rule = digest(vlm.model, Prompts.of(project.root).changed("describe"))[:16]
        self._attempt_fact = f"describe attempts:{self._rule}"
        self._read()

    def lacks(self, image: str, needs: Sequence[Need]) -> str:
        """Empty unless the model clearly said that a need is not met."""
        description = self.known.get(image) if needs else None
        return description.lacks(needs) if description else ""

    def unconfirmed(self, image: str, needs: Sequence[Need]) -> bool:
        """Whether there are needs which the model should have checked, and has not."""
        return bool(self.wanted and needs) and self.known.get(image) is None

    def forget_failures(self) -> None:
        """Let the images with no valid description be asked about again."""
        if None in self.known.values():
            db = self._project.db
            with db.transaction():
                db.run("DELETE FROM descriptions WHERE rule = ? AND record IS NULL", self._rule)
                db.set_fact(self._attempt_fact, (db.fact(self._attempt_fact) or 0) + 1)
            self._read()

    def _read(self) -> None:
        rows = self._project.db.rows("SELECT image, task, record FROM descriptions WHERE rule = ?", self._rule)
        # None for an image of which the model gave no valid description.
        self.known = {image: Description.model_validate_json(record) if record else None for image, _, record in rows}
        self.paid_by = Counter(task for _, task, _ in rows)

    def describe(self, vlm: Vlm, task: str, assets: Mapping[str, str]) -> None:
        """Have images described; `assets` is by their hashes. Raises `CallFailed` after storing those that came."""
        attempt = self._project.db.fact(self._attempt_fact) or 0

        def ask(image: str) -> Description | None:
            request = Request((assets[image],), (vlm.prompts.render("describe"),))
            try:
                return ask_anew(
                    request, attempt, lambda sent: ask_json(vlm, sent, Description.model_validate, reasks=1)
                )
            except (Invalid, Refused, Moderated):
                return None

        failure: CallFailed | None = None
        with vlm.each("Describing images", ask, list(assets)) as results:
            for image, result in results:
                if isinstance(result, CallFailed):
                    failure = failure if isinstance(failure, Postponed) else result
                    continue
                record = result.model_dump_json() if result else None
                self._project.db.run(
                    "INSERT OR IGNORE INTO descriptions VALUES (?, ?, ?, ?)", self._rule, image, task, record
                )
                self.known[image] = result
                self.paid_by[task] += 1
        if failure:
            raise failure
