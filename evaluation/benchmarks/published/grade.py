"""GRADE. Outputs are named by `task_id`, or listed in a copy of its table with `editing_path`."""

from ....curation.importing.entries import Entry
from .base import ScoredLayout, hosted


class Grade(ScoredLayout):
    """Models are ranked by accuracy, and the relaxed score stands beside it."""

    name = "grade"
    title = "GRADE"
    hub = "VisionXLab/GRADE"
    tables = ("data.json",)
    telltales = ({"task_id", "text"},)
    columns = {
        "instruction_en": ("text",),
        "images": ("image_path",),
        "key": ("task_id",),
        "target": ("gt",),
        "task": ("domain", "sub_task", "task_id"),
        "checklist": ("questions",),
    }
    task_ids = {"ComputerScience": "computer-science"}
    protocol = "reasoning"
    headline = "accuracy"
    judges = (hosted("gemini-3-flash-preview", reasoning_effort="low"),)
    example_output = "MODEL/TASK_ID.png, or result.json"

    def task_of(self, entry: Entry) -> str:
        """Its scorer takes the domain from an id's first word."""
        return entry.record.text("domain") or entry.key.partition("_")[0]


LAYOUT = Grade()
