"""A polars frame that shows its images."""

from typing import Any

import polars as pl

from .pages import table_html


class PictureFrame(pl.DataFrame):
    """A frame whose columns of image paths show as thumbnails in a notebook.

    It stays one through `filter`, `sort`, `select`, `with_columns`, `head`, `tail` and `sample`.
    """

    def filter(self, *predicates: Any, **constraints: Any) -> "PictureFrame":
        return PictureFrame(super().filter(*predicates, **constraints))

    def sort(self, *by: Any, **options: Any) -> "PictureFrame":
        return PictureFrame(super().sort(*by, **options))

    def select(self, *columns: Any, **named: Any) -> "PictureFrame":
        return PictureFrame(super().select(*columns, **named))

    def with_columns(self, *columns: Any, **named: Any) -> "PictureFrame":
        return PictureFrame(super().with_columns(*columns, **named))

    def _repr_html_(self, *, _from_series: bool = False) -> str:
        return table_html(self)
