"""The scoring protocols, one module each.

To add one, write a module whose `PROTOCOL` is a subclass of `interface.ScoringProtocol`, put any new prompt in
`prompts/`, and add the module to `_MODULES`. `status` imports them all, so they load heavy libraries on first use.
"""

from importlib import import_module

from ...core.errors import EditwrightError
from .brought_in import BroughtIn
from .interface import ScoringProtocol

_MODULES = (
    "rubric",
    "checklist",
    "reasoning",
    "atomic",
    "pairwise",
    "viescore",
    "imgedit",
    "kris",
    "rise",
    "similarity",
    "iou",
    "exact",
)

_CLASSES = [import_module(f".{module}", __name__).PROTOCOL for module in _MODULES]
PROTOCOLS: dict[str, type[ScoringProtocol]] = {protocol.name: protocol for protocol in _CLASSES}


def protocol_named(name: str) -> type[ScoringProtocol]:
    if name == BroughtIn.name:
        return BroughtIn
    if name not in PROTOCOLS:
        raise EditwrightError(
            f'There is no protocol "{name}". Choose from: {", ".join(PROTOCOLS)}. '
            "If a release or its results name it, upgrade Editwright."
        )
    return PROTOCOLS[name]
