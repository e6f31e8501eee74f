"""KRIS-Bench: a folder for each category, whose `annotation.json` is one object keyed by a number."""

from ....core.formats.json_shapes import ROW_KEY
from ....curation.importing.entries import Entry
from ....curation.importing.rows import Record
from ...protocols.kris import KNOWLEDGE
from .base import ALL, ScoredLayout, hosted

_CONCEPTUAL = (
    "humanities",
    "practical_knowledge",
    "biology",
    "chemistry",
    "geography",
    "medicine",
    "mathematics",
    "physics",
)
_LOGICAL = ("abstract_reasoning", "rule-based_reasoning")
_SUBSETS = {
    "factual": (
        *("count_change", "color_change", "size_adjustment", "part_completion", "anomaly_correction"),
        *("viewpoint_change", "position_movement", "temporal_prediction"),
    ),
    "conceptual": _CONCEPTUAL,
    "procedural": (*_LOGICAL, "multi-element_composition", "multi-instruction_execution"),
}


class KrisBench(ScoredLayout):
    """Its total is the mean of all marks, so a sample with a mark for knowledge weighs a third more."""

    name = "kris"
    title = "KRIS-Bench"
    tables = ("annotation.json",)
    telltales = ({"ori_img", "ins_en"},)
    columns = {
        "instruction_en": ("ins_en",),
        "images": ("ori_img",),
        "target": ("gt_img",),
        "rationale": ("explain_en",),
    }
    protocol = "kris"
    averaging = "marks"
    judges = (hosted("gpt-4o"),)
    example_output = "MODEL/CATEGORY/ID.jpg"
    companions = r"metrics\.json$"

    def completed(self, record: Record) -> Record:
        """The numbers start again in each category."""
        category = record.text("category") or record.file.absolute().parent.name
        return record.with_cells(task=category, key=f"{category}/{record.text(ROW_KEY) or record.text('id')}", id=None)

    def rubric(self, record: Record) -> tuple[dict[str, str], dict[str, float]]:
        if record.text("task") not in (*_CONCEPTUAL, *_LOGICAL):
            return {}, {}
        return {
            KNOWLEDGE: "The edit is made, and its result agrees with what is known of the real world or the rules."
        }, {}

    def subset_of(self, entry: Entry) -> str:
        return next((name for name, tasks in _SUBSETS.items() if self.task_of(entry) in tasks), ALL)


LAYOUT = KrisBench()
