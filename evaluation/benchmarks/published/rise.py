"""RISEBench."""

from ....curation.importing.entries import Entry
from ....curation.importing.rows import Record
from ...protocols.rise import RIGHT_OR_WRONG
from .base import ScoredLayout, hosted, is_set


class RiseBench(ScoredLayout):
    """Models are ranked by accuracy: the share of outputs with full marks on every dimension."""

    name = "rise"
    title = "RISEBench"
    hub = "PhoenixZ/RISEBench"
    tables = ("datav2_total_w_subtask.json", "data_total.json")
    telltales = tuple(
        {"index", "category", "instruction", "image", name} for name in ("reference", "reference_txt", "reference_img")
    )
    columns = {
        "key": ("index",),
        "task": ("category",),
        "instruction_en": ("instruction",),
        "target": ("reference_img",),
        "rationale": ("reference", "reference_txt"),
    }
    image_folders = ("data",)
    protocol = "rise"
    headline = "accuracy"
    judges = (hosted("gpt-4.1-2025-04-14", temperature=0, max_tokens=4096),)
    max_side = 768
    example_output = "MODEL/images/CATEGORY/INDEX.png"
    companions = r"\.(pkl|xlsx|csv)$"

    def completed(self, record: Record) -> Record:
        return record.with_cells(consistency="none") if is_set(record, "consistency_free") else record

    def notes_of(self, entry: Entry) -> dict[str, str]:
        return {RIGHT_OR_WRONG: "yes"} if self.task_of(entry) == "logical_reasoning" else {}

    def output_paths(self, entry: Entry, config: str) -> tuple[str, ...]:
        return (f"images/{self.task_of(entry)}/{entry.key}",)


LAYOUT = RiseBench()
