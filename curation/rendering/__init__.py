"""Samples that a program draws, with known answers. A project's own family imports what it needs from here."""

from .boxes import Box
from .canvas import Canvas
from .family import Family, Problem

__all__ = ["Box", "Canvas", "Family", "Problem"]
