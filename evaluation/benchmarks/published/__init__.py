"""Published benchmarks, one module each: their columns, task names, output names, protocol and official judge.

To add one, write a module whose `LAYOUT` is an instance of a subclass of `base.ScoredLayout`, and add it to `_MODULES`.
A table is taken for the first whose telltale columns it has.
"""

from importlib import import_module

from . import rendered
from .base import ScoredLayout

_MODULES = ("cpi", "creval", "grade", "gedit", "gedit_v1", "imgedit", "magicbrush", "kris", "rise", "emu", "paintbench")

PUBLISHED: list[ScoredLayout] = [import_module(f".{module}", __name__).LAYOUT for module in _MODULES]
LAYOUTS: dict[str, ScoredLayout] = {layout.name: layout for layout in (*PUBLISHED, rendered.LAYOUT, ScoredLayout())}
