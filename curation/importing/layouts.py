"""Where each field of a sample lies in a table. The published layouts are in `evaluation/benchmarks/published/`."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import ClassVar

from ...core.errors import EditwrightError, suggest
from ...core.formats.json_shapes import ROW_KEY
from ...core.formats.tables import column_name
from ...core.progress import notice
from ...core.samples.records import Question
from .rows import Record

# A field, and the columns that may hold it.
Columns = dict[str, tuple[str, ...]]
NO_COLUMN = "-"

_PLAIN: Columns = {
    "key": ("id", "key"),
    "task": ("task",),
    "instruction": ("instruction",),
    "language": ("instruction_language", "language", "lang"),
    "images": ("images", "source_images", "image", "source_image"),
    "target": ("target", "target_image"),
    "checklist": ("checklist",),
    "protocol": ("protocol",),
    "explicit": ("explicit",),
    "rationale": ("rationale",),
    "consistency": ("consistency",),
    "source_caption": ("source_caption", "input_caption"),
    "target_caption": ("target_caption", "output_caption"),
    "license": ("license", "licence"),
    "author": ("author",),
    "url": ("url",),
}
# Of these, the first that the table has is taken, and only if it has none of the columns above.
_SECOND_CHOICES: Columns = {
    "key": ("sample_id", "index", "idx", "instruction_id", ROW_KEY),
    "task": ("task_type", "edit_type", "category"),
    "instruction": ("edit_instruction", "edit_prompt", "prompt"),
    "images": ("input_image", "source_img", "image_path", "file_name"),
}
_IN_A_LANGUAGE = re.compile(r"(instruction|explicit)_[a-z]{2,3}(_[a-z0-9]{2,8})*")
_NO_LANGUAGE = re.compile(r".*_(id|idx|no|num|len|key|uid|raw|ori|src|old|new)(_.*)?")


class Layout:
    """How a table holds its samples. This class is the plain layout, and a published one changes what differs."""

    name: ClassVar[str] = "plain"
    telltales: ClassVar[tuple[set[str], ...]] = ()  # It is recognised by any of these sets of columns.
    columns: ClassVar[Columns] = {}  # in place of the plain ones
    hub: ClassVar[str] = ""  # its data set there
    split: ClassVar[str] = ""  # the one that is scored, if there are several
    tables: ClassVar[tuple[str, ...]] = ()  # patterns for its files in a folder
    image_folders: ClassVar[tuple[str, ...]] = ("image", "images")  # besides the table's own, and relative to that
    task_ids: ClassVar[Mapping[str, str]] = {}  # the preset's task for each of its names that would not find it
    protocol: ClassVar[str] = "checklist"

    def completed(self, record: Record) -> Record:
        """The row with any cells that follow from its others or from its file. They may be named in `columns`."""
        return record

    def questions(self, record: Record, image_stem: str) -> tuple[Question, ...]:
        """A row's checklist, if it is kept outside the table. Raises `Malformed`."""
        return ()

    def rubric(self, record: Record) -> tuple[dict[str, str], dict[str, float]]:
        """The dimensions of a row's task and their weights. Empty ones leave it to the protocol."""
        return {}, {}


Layouts = Mapping[str, Layout]  # by name


def layout_named(name: str, layouts: Layouts) -> Layout:
    if name not in layouts:
        raise EditwrightError(
            f'There is no layout "{name}".{suggest(name, layouts)} Choose from: {", ".join(layouts)}.'
        )
    return layouts[name]


def recognised(present: Collection[str], layouts: Layouts) -> Layout:
    fitting = (layout for layout in layouts.values() if any(columns <= set(present) for columns in layout.telltales))
    return next(fitting, layouts[Layout.name])


def columns_for(present: Collection[str], layout: Layout, mapping: Sequence[str], languages: Sequence[str]) -> Columns:
    """Each field's columns among those `present`, as `mapping` changes them.

    A column such as `instruction_id` is a language's only if that is one of `languages`.
    """
    wanted = {f"{field}_{column_name(code)}" for field in ("instruction", "explicit") for code in languages}
    columns = dict(_PLAIN)
    for name in present:
        if _IN_A_LANGUAGE.fullmatch(name) and (name in wanted or not _NO_LANGUAGE.fullmatch(name)):
            columns[name] = (name,)
    if any(field.startswith("instruction") for field in layout.columns):
        del columns["instruction"]
    columns.update(layout.columns)
    columns = {field: tuple(name for name in names if name in present) for field, names in columns.items()}
    for field, names in _SECOND_CHOICES.items():
        if not _has(columns, field):
            columns[field] = tuple(name for name in names if name in present)[:1]
    given = dict(_parse_mapping(entry, present) for entry in mapping)
    columns.update(given)
    for field in ("instruction", "images"):
        if (
            field not in given
            and columns.get(field)
            and columns[field][0] in _SECOND_CHOICES[field]
            and not layout.columns
        ):
            notice(f"The column `{columns[field][0]}` is read as `{field}`. --map {field}=COLUMN names another.")
    if not _has(columns, "instruction") and "instruction" not in given:
        raise EditwrightError(
            f"No column holds the instruction. Add --map instruction=COLUMN, with one of: {_listed(present)}. "
            f"To `import` images and have their instructions drafted, add --map instruction={NO_COLUMN}."
        )
    if not _has(columns, "images"):
        raise EditwrightError(f"No column holds the images. Add --map images=COLUMN, with one of: {_listed(present)}.")
    return columns


def _has(columns: Columns, field: str) -> bool:
    return any(names for key, names in columns.items() if key == field or key.startswith(f"{field}_"))


def _parse_mapping(entry: str, present: Collection[str]) -> tuple[str, tuple[str, ...]]:
    """The field and the columns in one `--map FIELD=COLUMN+COLUMN`."""
    heading, _, wanted = (part.strip() for part in entry.partition("="))
    field = {"id": "key", "image": "images"}.get(column_name(heading), column_name(heading))
    if not wanted or not (field in _PLAIN or _IN_A_LANGUAGE.fullmatch(field)):
        raise EditwrightError(
            f"--map {entry} must read FIELD=COLUMN. The fields are {', '.join(_PLAIN)} and instruction_LANGUAGE."
        )
    names = () if wanted == NO_COLUMN else tuple(column_name(name) for name in wanted.split("+"))
    for name in names:
        if name not in present:
            fix = suggest(name, present) or f" There are: {_listed(present)}."
            raise EditwrightError(f"There is no column `{name}`.{fix}")
    return field, names


def _listed(names: Collection[str]) -> str:
    return ", ".join(sorted(names))
