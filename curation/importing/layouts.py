"""Where each field of a sample lies in a table, for the published benchmarks and for any other."""

import re
from collections.abc import Collection, Sequence

from ...core.errors import EditwrightError, suggest
from ...core.formats.tables import column_name

# A field, and the columns that may hold it. `instruction` is in the project's first language.
Columns = dict[str, tuple[str, ...]]

_PLAIN: Columns = {
    "key": ("id", "key"),
    "task": ("task",),
    "instruction": ("instruction",),
    "images": ("images", "source_images", "image", "source_image", "file_name"),
    "target": ("target", "target_image"),
    "checklist": ("checklist",),
    "explicit": ("explicit",),
    "rationale": ("rationale",),
    "consistency": ("consistency",),
    "license": ("license", "licence"),
    "author": ("author",),
    "url": ("url",),
}
_PUBLISHED: dict[str, Columns] = {
    "cpi": {
        "instruction_zh": ("a_to_b_instructions",),
        "instruction_en": ("a_to_b_instructions_eng",),
        "images": ("source",),
        "task": ("task", "expert_domain"),
    },
    "creval": {"instruction_en": ("input_prompt",), "images": ("input_image",), "task": ("task", "category", "type")},
    "grade": {
        "instruction_en": ("text",),
        "images": ("image_path",),
        "key": ("task_id",),
        "target": ("gt",),
        "task": ("domain", "sub_task", "task_id"),
        "checklist": ("questions",),
    },
    "gedit": {
        "instruction_en": ("instruction",),
        "images": ("source_image",),
        "key": ("key",),
        "task": ("task", "task_type", "key"),
    },
}
# The columns by which each published layout is recognised.
_TELLTALE_COLUMNS = {
    "cpi": {"a_to_b_instructions"},
    "creval": {"input_prompt"},
    "grade": {"task_id", "text"},
    "gedit": {"key", "source_image"},
}
_IN_A_LANGUAGE = re.compile(r"(instruction|explicit)_[a-z]{2,3}(_[a-z0-9]{2,8})*")


def columns_for(present: Collection[str], layout: str | None, mapping: Sequence[str]) -> tuple[str, Columns]:
    """The layout's name, and its fields as `mapping` changes them."""
    layout = layout or next((name for name, telltale in _TELLTALE_COLUMNS.items() if telltale <= set(present)), "plain")
    if layout not in (*_PUBLISHED, "plain"):
        raise EditwrightError(f'There is no layout "{layout}". Choose from: {", ".join(_PUBLISHED)}, plain.')
    columns = dict(_PLAIN)
    columns.update({name: (name,) for name in present if _IN_A_LANGUAGE.fullmatch(name)})
    columns.update(_PUBLISHED.get(layout, {}))
    if layout != "plain":
        del columns["instruction"]
    for entry in mapping:
        field, names = _parse_mapping(entry, present)
        columns[field] = names
    for field in ("instruction", "images"):
        if not any(set(names) & set(present) for key, names in columns.items() if key.startswith(field)):
            raise EditwrightError(
                f"No column holds the {field}. Add --map {field}=COLUMN, with one of: {_listed(present)}."
            )
    return layout, {field: tuple(name for name in names if name in present) for field, names in columns.items()}


def _parse_mapping(entry: str, present: Collection[str]) -> tuple[str, tuple[str, ...]]:
    """The field and the columns in one `--map FIELD=COLUMN+COLUMN`."""
    heading, _, wanted = (part.strip() for part in entry.partition("="))
    field = column_name(heading)
    if not wanted or not (field in _PLAIN or _IN_A_LANGUAGE.fullmatch(field)):
        raise EditwrightError(
            f"--map {entry} must read FIELD=COLUMN. The fields are {', '.join(_PLAIN)} and instruction_LANGUAGE."
        )
    names = tuple(column_name(name) for name in wanted.split("+"))
    for name in names:
        if name not in present:
            fix = suggest(name, present) or f" There are: {_listed(present)}."
            raise EditwrightError(f"There is no column `{name}`.{fix}")
    return field, names


def _listed(names: Collection[str]) -> str:
    return ", ".join(sorted(names))
