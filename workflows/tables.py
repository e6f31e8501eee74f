"""Lists of typed rows as polars frames."""

from collections.abc import Sequence
from types import NoneType
from typing import TYPE_CHECKING, get_args, get_type_hints

if TYPE_CHECKING:
    import polars as pl


def frame_of(rows: Sequence[object], row_type: type) -> "pl.DataFrame":
    """A column for each field of the dataclass `row_type`, with that field's type even where no row has a value."""
    import polars as pl

    schema = {name: _without_none(hint) for name, hint in get_type_hints(row_type).items()}
    return pl.DataFrame({name: [getattr(row, name) for row in rows] for name in schema}, schema)


def _without_none(hint: type) -> type:
    """Every polars type admits null, so `str | None` is `str` there."""
    options = get_args(hint)
    if NoneType in options:
        return next(option for option in options if option is not NoneType)
    return hint
