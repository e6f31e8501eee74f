"""A pilot's editors: how they are named, where their outputs lie, and how they share a budget."""

import json
import math
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from ...core.errors import EditwrightError
from ...core.formats.files import write_atomically
from ...core.formats.hashing import digest
from ...core.formats.names import folded
from ...core.project import OpenProject
from ...evaluation.benchmarks.benchmark import Benchmark
from ...evaluation.editing.editors import EditFunction, Editor, editor_for
from ...evaluation.editing.generate import Allowance, Generated, folder_name, generate
from ...evaluation.editing.options import recordable

Value = TypeVar("Value")

_USUAL_KEY = "OPENAI_API_KEY"


@dataclass(frozen=True)
class EditorOptions:
    """The editors that a caller asks for. Each list has no value, one for all, or one for each editor."""

    editors: Sequence[EditFunction | str]
    names: Sequence[str] = ()  # with none, each has its own
    urls: Sequence[str] = ()
    key_variables: Sequence[str] = ()
    prices: Sequence[float] = ()
    options: Mapping[str, object] = field(default_factory=dict)


@dataclass(frozen=True)
class PilotEditor:
    """An editor with its name in the pilot, its folder of outputs, and the price of one."""

    name: str
    editor: Editor
    folder: Path
    price: float | None
    hosted: bool


def open_editors(project: OpenProject, given: EditorOptions) -> list[PilotEditor]:
    if not given.editors:
        raise EditwrightError("A pilot needs an editor. Give two or more, so that it can tell them apart.")
    if not all(math.isfinite(price) and price >= 0 for price in given.prices):
        raise EditwrightError("A price must be a finite number, 0 or more.")
    needs_url = [_is_a_models_name(editor) for editor in given.editors]
    urls = _for_each("--url", given.urls, needs_url)
    keys = _for_each("--api-key-env", given.key_variables, needs_url)
    prices = _for_each("--price", given.prices, [True] * len(given.editors))
    options = recordable(given.options)
    opened = []
    for number, address in enumerate(given.editors):
        url = urls[number] or None
        editor = editor_for(address, url, None, keys[number] or _USUAL_KEY, options=options, root=project.root)
        name = given.names[number] if given.names else folder_name(editor)
        if not name.isprintable() or not name or name != name.strip():
            raise EditwrightError(f"{name!r} cannot be an editor's name. Give one line, with no space at either end.")
        # Only its name tells one function from another.
        identity = digest(editor.identity, "" if isinstance(address, str) else name)[:12]
        folder = project.work / "pilot" / "outputs" / f"{folder_name(editor)}-{identity}"
        hosted = bool(url) or str(address).startswith("gemini:")
        opened.append(PilotEditor(name, editor, folder, prices[number], hosted))
    names = [one.name for one in opened]
    if len({*map(folded, names)}) < len(names):
        raise EditwrightError(f"Two editors have one name ({', '.join(names)}). Give each once.")
    return opened


def edits_due(benchmark: Benchmark, editor: PilotEditor) -> int:
    return generate(benchmark, editor.editor, editor.folder, limit=0).left


def run_editors(
    benchmark: Benchmark, editors: Sequence[PilotEditor], limit: int | None, budget: float | None, *, in_calls: bool
) -> tuple[dict[str, Generated], float | None]:
    """Returns what each made, and what is left of the budget. `limit` is the most edits for each."""
    prices = {one.name: 1 if in_calls else one.price or 0 for one in editors}
    made = {}
    for one in editors:
        allowance = Allowance(budget, None if in_calls else one.price)
        with closing(one.editor):
            result = made[one.name] = generate(benchmark, one.editor, one.folder, limit=limit, allowance=allowance)
        if budget is not None:
            budget = max(0, round(budget - (result.made + len(result.failed)) * prices[one.name], 10))
    return made, budget


def write_index(project: OpenProject, benchmark: Benchmark, editors: Sequence[PilotEditor]) -> Path:
    """List these editors' outputs for the drafts as they are now, in the form that `evaluate` reads."""
    rows = []
    for one in editors:
        for listing in benchmark.listings:
            file = one.folder / f"{listing.path}.png"
            rows.append({"model": one.name, "id": listing.id, "path": str(file) if file.exists() else ""})
    index = project.writable("pilot/outputs.jsonl")
    write_atomically(index, "".join(json.dumps(row) + "\n" for row in rows))
    return index


def _is_a_models_name(editor: EditFunction | str) -> bool:
    return isinstance(editor, str) and not editor.startswith(("diffusers:", "gemini:")) and ".py:" not in editor


def _for_each(option: str, values: Sequence[Value], applies: Sequence[bool]) -> list[Value | None]:
    """One value goes to the editors that it `applies` to."""
    if len(values) == len(applies):
        return list(values)
    if len(values) > 1 or (values and not any(applies)):
        raise EditwrightError(
            f"{option} does not match the {len(applies)} editors. Give it once for each, in their order"
            + (", or once for all that need it." if any(applies) else ", or leave it out.")
        )
    return [values[0] if values and wanted else None for wanted in applies]
