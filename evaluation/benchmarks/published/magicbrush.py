"""MagicBrush: its splits on the Hub, and its test set's `edit_sessions.json`."""

from functools import lru_cache
from pathlib import Path

from ....core.formats.files import read_text
from ....core.formats.json_shapes import ROW_KEY, ROW_NUMBER
from ....core.formats.nesting import parse_json
from ....curation.importing.entries import Entry
from ....curation.importing.rows import Record
from .base import ScoredLayout


class MagicBrush(ScoredLayout):
    """Every turn is a sample of its own, which starts from the true result of the turn before."""

    name = "magicbrush"
    title = "MagicBrush"
    hub = "osunlp/MagicBrush"
    split = "dev"
    tables = ("edit_sessions.json",)
    telltales = ({"img_id", "turn_index", "source_img"}, {ROW_KEY, ROW_NUMBER, "input", "output", "instruction"})
    columns = {"instruction_en": ("instruction",), "images": ("source_img",), "target": ("target_img",)}
    protocol = "similarity"
    example_output = "MODEL/ID/ID_1.png, ID_inde_2.png"
    companions = r"_iter_\d+\.\w+$"
    caveat = (
        "Every turn counts singly. Its figures for the final turn, on a model's own earlier outputs, are not given."
    )

    def completed(self, record: Record) -> Record:
        if ROW_KEY in record.cells:  # the test set
            session = record.text(ROW_KEY)
            record = record.with_cells(
                img_id=session,
                turn_index=record.text(ROW_NUMBER),
                source_img=f"{session}/{record.text('input')}",
                target_img=f"{session}/{record.text('output')}",
                target_caption=_captions(record.file.with_name("local_captions.json"))
                .get(session, {})
                .get(record.text("output")),
            )
        turn = record.text("turn_index")
        return record.with_cells(key=f"{record.text('img_id')}_{turn}")

    def task_of(self, entry: Entry) -> str:
        return f"turn {entry.record.text('turn_index')}"

    def output_paths(self, entry: Entry, config: str) -> tuple[str, ...]:
        session = entry.record.text("img_id")
        turn = entry.record.text("turn_index")
        return (f"{session}/{session}_1" if turn == "1" else f"{session}/{session}_inde_{turn}",)


@lru_cache(maxsize=1)
def _captions(path: Path) -> dict[str, dict[str, str]]:
    return parse_json(read_text(path)) if path.is_file() else {}


LAYOUT = MagicBrush()
