"""HTML for notebooks. Thumbnails are embedded, so a saved notebook shows them anywhere."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from ...core.formats.templates import render
from ...core.images import UnreadableImage, data_url, decode

_TEMPLATES = Path(__file__).with_name("templates")
_IMAGE_COLUMNS = ("source_images", "target_image", "output_image")
_THUMBNAIL = 160
_ROWS = 12


@dataclass(frozen=True)
class Cell:
    """One cell of a table: words, a number or pictures."""

    text: str = ""
    is_number: bool = False
    thumbnails: Sequence[str] = ()


def table_html(table: pl.DataFrame, limit: int | None = _ROWS) -> str:
    """The first rows. Columns that are empty in all of them, or hold nested records, are named below the table."""
    shown = table if limit is None else table.head(limit)
    columns = [column.name for column in shown if _fits_a_cell(column)]
    rows = [[_cell(name, row[name]) for name in columns] for row in shown.iter_rows(named=True)]
    hidden = [name for name in table.columns if name not in columns]
    return render(_TEMPLATES / "table.html", columns=columns, rows=rows, total=len(table), hidden=hidden)


def project_html(
    name: str, files: Mapping[str, int], funnel: pl.DataFrame, latest_release: str | None, next_step: str
) -> str:
    return render(
        _TEMPLATES / "project.html",
        name=name,
        files=files,
        funnel=table_html(funnel, limit=None),
        latest_release=latest_release,
        next_step=next_step,
    )


def results_html(title: str, leaderboard: pl.DataFrame, warnings: Sequence[str], samples: pl.DataFrame) -> str:
    return render(
        _TEMPLATES / "results.html",
        title=title,
        leaderboard=table_html(leaderboard, limit=None),
        warnings=warnings,
        samples=table_html(samples),
    )


def _fits_a_cell(column: pl.Series) -> bool:
    if column.len() and column.null_count() == column.len():
        return False
    return column.name in _IMAGE_COLUMNS or not column.dtype.is_nested()


def _cell(column: str, value: object) -> Cell:
    if value is None:
        return Cell()
    if column in _IMAGE_COLUMNS:
        return _pictures(value if isinstance(value, list) else [value])
    if isinstance(value, float):
        return Cell(f"{value:z.2f}", is_number=True)
    return Cell(str(value), is_number=type(value) is int)


def _pictures(paths: Sequence[object]) -> Cell:
    try:
        return Cell(thumbnails=[data_url(decode(str(path), _THUMBNAIL).image, quality=80) for path in paths])
    except UnreadableImage as error:
        return Cell(f"The image {error.reason}.")
