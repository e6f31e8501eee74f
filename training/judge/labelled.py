"""Reading labelled pairs: a preference set that Editwright wrote, or any table of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...core.errors import EditwrightError
from ...core.formats.folders import file_named
from ...core.formats.hashing import digest
from ...core.formats.names import folded, usual_spellings
from ...core.formats.tables import read_table
from ...core.formats.versions import released_versions
from ...core.images import UnreadableImage
from ...core.models.prompting import Prompts, first_edition
from ...core.settings import Settings
from ...evaluation.benchmarks.cases import Case, TaskRules
from ...evaluation.benchmarks.pictures import Pictures
from ...evaluation.benchmarks.plan import Plan, ReleaseInfo
from ...evaluation.preferences.dataset import FILE_NAME, read_description
from ...evaluation.protocols.pairwise import Pairwise
from ...evaluation.protocols.sheets import Item, Sheet
from ...release.contents.manifest import JudgingRules
from ...release.reading import rows_in
from ..pairs.pairing import DIMENSION

JUDGING = JudgingRules.of(Settings(format=1, name="preferences"))
# A preference set freezes no prompt. Stored replies and tuned judges go with the first one.
_RULES = Pairwise.with_prompts(Prompts(first_edition()).text)
_COLUMNS = {"source_image": "source", "image_a": "a", "image_b": "b", "prompt": "instruction"}


@dataclass(frozen=True)
class Labelled:
    """Two outputs for one sample, and which of them is better."""

    case: Case
    item: Item
    outputs: tuple[str, str]
    winner: str  # A or B
    split: str
    labelled_by: str

    def sheets(self, plan: Plan, *, brief: bool) -> list[tuple[Sheet, str]]:
        """The comparison as it is labelled and with its slots swapped, each with the right answer."""
        first, second = self.outputs
        return [
            (plan.comparison(self.case, self.item, first, second, brief=brief), self.winner),
            (plan.comparison(self.case, self.item, second, first, brief=brief), "B" if self.winner == "A" else "A"),
        ]


@dataclass(frozen=True)
class LabelledSet:
    """Labelled pairs, with the plan that turns them into questions for a judge."""

    plan: Plan
    pairs: list[Labelled]

    def of(self, split: str) -> list[Labelled]:
        """The pairs of one split. A table with no `split` column serves as either."""
        return [pair for pair in self.pairs if pair.split in (split, "")]


def labellers(pairs: Sequence[Labelled]) -> list[str]:
    return sorted({pair.labelled_by for pair in pairs})


def read_labelled(path: Path, pictures: Pictures) -> LabelledSet:
    """Read the pairs in a version's folder, in the latest version under a folder, or in a table."""
    if path.is_dir() and not (path / FILE_NAME).exists():
        versions = released_versions(path)
        if versions:
            path = path / str(versions[-1])
    rows = list(_from_set(path, pictures) if path.is_dir() else _from_table(path, pictures))
    if not rows:
        raise EditwrightError(
            f"{path} holds no pair with a winner. Name a set that `editwright pairs` wrote, or a table."
        )
    pairs = []
    for row in rows:
        *sources, first, second = row["images"]
        id = digest(row["instruction"], sources, row["task"])[:16]
        case = Case(
            id=id, task=row["task"], protocol=Pairwise.name, instruction=row["instruction"], sources=tuple(sources)
        )
        pairs.append(
            Labelled(
                case,
                Item("d1", row["dimension"], row["question"]),
                (first, second),
                row["winner"],
                row["split"],
                row["labelled_by"],
            )
        )
    plan = Plan(
        release=ReleaseInfo(name=path.name, version="", hash="", preview=False, part="public", license="", canary=""),
        judging=JUDGING,
        protocols={Pairwise.name: _RULES},
        tasks={pair.case.task: TaskRules(name=pair.case.task, subset="") for pair in pairs},
        cases=tuple({pair.case.id: pair.case for pair in pairs}.values()),
    )
    return LabelledSet(plan, pairs)


def _from_set(folder: Path, pictures: Pictures) -> Iterator[dict[str, Any]]:
    for split, name in read_description(folder).files.items():
        for row in rows_in(folder / name):
            # They were prepared for a judge when the set was made.
            images = [pictures.assets.add(image["bytes"]) for image in row["images"]]
            yield row | {"images": images, "split": split}


def _from_table(path: Path, pictures: Pictures) -> Iterator[dict[str, Any]]:
    rows = read_table(path, ["instruction", "source", "a", "b", "winner"], _COLUMNS)
    tasks = usual_spellings(row["task"] for row in rows)
    makers = usual_spellings(row["labelled_by"] for row in rows)
    for row in rows:
        winner = folded(row["winner"]).upper()
        split = folded(row["split"])
        if winner in ("", "TIE"):
            continue
        if winner not in ("A", "B") or split not in ("", "train", "test"):
            raise EditwrightError(f"{path}:{row.line}: `winner` must be a, b or tie, and any `split` train or test.")
        if not row["instruction"]:
            raise EditwrightError(f"{path}:{row.line}: `instruction` is empty. Fill it in, or remove the row.")
        try:
            names = [*row["source"].split("|"), row["a"], row["b"]]
            images = [pictures.prepare_file(file_named(path.parent, name)) for name in names]
        except UnreadableImage as error:
            raise EditwrightError(
                f"{path}:{row.line}: an image is unusable: {error.reason}. Correct the row."
            ) from error
        yield {
            "instruction": row["instruction"],
            "split": split,
            "images": images,
            "winner": winner,
            "task": tasks[row["task"]] or "all",
            "dimension": DIMENSION,
            "question": _RULES.default_rubric[DIMENSION],
            "labelled_by": makers[row["labelled_by"]] or "the table's makers",
        }
