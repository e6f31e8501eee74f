"""From an entry of a task's `families` to the family: a built-in one by its name, or a project's own by its file."""

import importlib.util
import sys
from pathlib import Path
from typing import Any

from ...core.errors import EditwrightError, first_line, suggest
from ...core.formats.hashing import digest
from ...core.samples.tasks import family_name
from .families import built_in, family_named
from .family import Family


def fault_in_entry(root: Path, entry: str) -> str:
    """Why an entry names no family, or "". No family's code is run."""
    if not entry.endswith(".py"):
        if entry in built_in():
            return ""
        fix = suggest(entry, built_in()) or f" Name a Python file, or one of: {', '.join(built_in())}."
        return f'there is no family "{entry}".{fix}'
    if not (root / entry).is_file():
        return f"the family {entry} does not exist. Give its path from the project's folder."
    if family_name(entry) in built_in():
        return f'"{family_name(entry)}" is the name of a built-in family. Rename {entry}.'
    return ""


def load_family(root: Path, entry: str) -> Family[Any]:
    """`root` is the project's folder."""
    if not entry.endswith(".py"):
        return family_named(entry)
    path = root / entry
    spec = importlib.util.spec_from_file_location(f"editwright_family_{digest(str(path))[:12]}", path)
    assert spec
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)  # A dataclass looks its module up there.
    try:
        exec(compile(path.read_bytes(), path, "exec"), vars(module))  # An import would leave bytecode in the project.
    except Exception as error:
        raise failure_of(entry, error) from error
    family = getattr(module, "FAMILY", None)
    if not isinstance(family, Family) or family.name != family_name(entry):
        raise EditwrightError(f'{entry} must end with `FAMILY = Family("{family_name(entry)}", problem, draw)`.')
    return family


def failure_of(entry: str, error: Exception) -> EditwrightError:
    """What to tell a curator whose own family raised an error."""
    where = entry
    trace = error.__traceback__
    while trace:
        if Path(trace.tb_frame.f_code.co_filename).name == Path(entry).name:
            where = f"{entry}:{trace.tb_lineno}"
        trace = trace.tb_next
    return EditwrightError(f"{where}: {type(error).__name__}: {first_line(error)}. Correct the family.")
