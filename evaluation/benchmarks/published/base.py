"""What a benchmark's module may say about scoring. The defaults are those of anyone's own table."""

from collections.abc import Sequence
from typing import ClassVar

from ....core.samples.records import Question, Reading
from ....curation.importing.entries import Entry
from ....curation.importing.layouts import Layout
from ....curation.importing.rows import Record
from ....release.contents.manifest import FailureRules, ImageRules, IntendedJudge, JudgingRules
from ...protocols import PROTOCOLS
from ..plan import Averaging, Headline

ALL = "all"  # the task and the subset of a row that names none


def hosted(model: str, **settings: object) -> IntendedJudge:
    """An official judge. Settings that its benchmark leaves alone are unset."""
    unset = {"hosted": True, "brief": False, "max_tokens": None, "temperature": None}
    return IntendedJudge.model_validate({"model": model, **unset, **settings})


class ScoredLayout(Layout):
    """A layout, with how its samples are named and scored."""

    title: ClassVar[str] = ""  # as its authors write it
    averaging: ClassVar[Averaging] = "samples"
    headline: ClassVar[Headline] = "score"
    judges: ClassVar[tuple[IntendedJudge, ...]] = ()
    max_side: ClassVar[int] = 1024  # to which images are reduced for the judge
    example_output: ClassVar[str] = "MODEL/ID.png"
    companions: ClassVar[str] = ""  # a pattern for other files that its scripts write among the outputs
    caveat: ClassVar[str] = ""  # any further way in which our figure differs from its own

    def is_scored(self, entry: Entry) -> bool:
        return True

    def id_of(self, entry: Entry) -> str:
        return entry.key

    def task_of(self, entry: Entry) -> str:
        return entry.task_names[0] if entry.task_names else ALL

    def subset_of(self, entry: Entry) -> str:
        """It must be the same throughout a task."""
        return ALL

    def groups_of(self, entry: Entry) -> tuple[str, ...]:
        """Further subsets, which may cut across tasks."""
        return ()

    def notes_of(self, entry: Entry) -> dict[str, str]:
        """What its protocol needs to know of a sample besides the usual fields."""
        return {}

    def readings_of(self, entry: Entry) -> tuple[Reading, ...]:
        """New text, which `exact` is to read."""
        return ()

    def output_paths(self, entry: Entry, config: str) -> tuple[str, ...]:
        """Within a model's folder, with no suffix. `generate` writes the first. With none, it is the id."""
        return ()

    def protocol_for(self, checklist: Sequence[Question]) -> str:
        """In an own table, the checklist decides. With none, a protocol in which doing nothing earns nothing."""
        if self.title:
            return self.protocol
        if any(question.dimension == "R" for question in checklist):
            return "reasoning"
        return "checklist" if checklist else "viescore"

    def judging(self, records: Sequence[Record]) -> JudgingRules:
        return JudgingRules(
            judges=self.judges,
            images=ImageRules(max_side=self.max_side, jpeg_quality=90),
            questions="together",
            failures=FailureRules(missing="lowest", invalid="unscored", reasks=1),
        )

    def remarks(self) -> tuple[str, ...]:
        remarks = [self.caveat] if self.caveat else []
        if self.title and PROTOCOLS[self.protocol].needs_judge:
            remarks.insert(
                0, f"This is not {self.title}'s official figure, which comes from its own prompts and judge."
            )
        return tuple(remarks)


def is_set(record: Record, column: str) -> bool:
    """Whether a flag is on, however the table writes it."""
    return record.text(column).casefold() not in ("", "false", "0", "no")
