"""For each family, a function of its name that solves a problem's source scene by another method than the family's.

It returns every scene that would be a right answer, so that a test can see that there is just one.
"""

from importlib import import_module


def solver_of(family):
    group = family.problem.__module__.split(".")[-2]
    return getattr(import_module(f"{__name__}.{group}"), family.name.replace("-", "_"))
