"""The families that come with Editwright. Each is one file in a folder here, named as the family, with `_` for `-`."""

from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from ....core.errors import EditwrightError, suggest
from ..family import Family


@cache
def built_in() -> dict[str, str]:
    """Each family's module, by its name. Nothing is imported. A file such as `_grid.py` is shared, and is no family."""
    paths = sorted(Path(__file__).parent.glob("*/[!_]*.py"))
    return {path.stem.replace("_", "-"): f"{__name__}.{path.parent.name}.{path.stem}" for path in paths}


def family_named(name: str) -> Family[Any]:
    if name not in built_in():
        fix = suggest(name, built_in()) or f" Choose from: {', '.join(built_in())}."
        raise EditwrightError(f'There is no family "{name}".{fix}')
    try:
        return import_module(built_in()[name]).FAMILY
    except ModuleNotFoundError as error:
        raise EditwrightError(
            f"The family {name} needs {error.name}: run `pip install '.[render]'` in Editwright's folder."
        ) from error
