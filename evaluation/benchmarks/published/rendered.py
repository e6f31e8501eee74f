"""The folder that `editwright render` writes."""

from pydantic import TypeAdapter, ValidationError

from ....core.errors import EditwrightError
from ....core.formats.nesting import parse_json
from ....core.samples.records import Reading
from ....curation.importing.entries import Entry
from .base import ScoredLayout


class RenderedLayout(ScoredLayout):
    """A sample's task is its family."""

    name = "rendered"
    telltales = ({"near_misses", "difficulty", "readings"},)
    columns = {"images": ("image", "reference_image"), "instruction_en": ("instruction",)}

    def groups_of(self, entry: Entry) -> tuple[str, ...]:
        return (f"difficulty {entry.record.text('difficulty')}",)

    def readings_of(self, entry: Entry) -> tuple[Reading, ...]:
        cell = entry.record.cells.get("readings") or []
        try:
            return TypeAdapter(tuple[Reading, ...]).validate_python(parse_json(cell) if isinstance(cell, str) else cell)
        except (ValidationError, ValueError) as error:
            raise EditwrightError(
                f"{entry.record.where}: `readings` must list each `text` with its `box`. Render it again."
            ) from error


LAYOUT = RenderedLayout()
