"""Editwright builds image-editing benchmarks, and scores models on them.

Each name here is loaded on first use, so that `import editwright` is quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .core.errors import EditwrightError
    from .workflows.curating.collecting import scan
    from .workflows.project import Project
    from .workflows.rendering import render
    from .workflows.scoring.evaluating import evaluate
    from .workflows.scoring.exact import score_exact
    from .workflows.scoring.generating import generate
    from .workflows.scoring.judges import Judge
    from .workflows.scoring.ranking import rank
    from .workflows.scoring.scorer import Scorer

    __version__: str

__all__ = [
    "EditwrightError",
    "Judge",
    "Project",
    "Scorer",
    "__version__",
    "evaluate",
    "generate",
    "rank",
    "render",
    "scan",
    "score_exact",
]

_MODULES = {
    "EditwrightError": ".core.errors",
    "Judge": ".workflows.scoring.judges",
    "Project": ".workflows.project",
    "Scorer": ".workflows.scoring.scorer",
    "evaluate": ".workflows.scoring.evaluating",
    "generate": ".workflows.scoring.generating",
    "rank": ".workflows.scoring.ranking",
    "render": ".workflows.rendering",
    "scan": ".workflows.curating.collecting",
    "score_exact": ".workflows.scoring.exact",
}


def __getattr__(name: str) -> object:
    if name == "__version__":
        from importlib.metadata import version

        return version("editwright")
    if name not in _MODULES:
        raise AttributeError(f"module 'editwright' has no attribute '{name}'")
    return getattr(import_module(_MODULES[name], __name__), name)


def __dir__() -> list[str]:
    return __all__
