"""GRADE. Outputs are named by `task_id`, or listed in a copy of its table with `editing_path`."""

from ....curation.importing.rows import Record
from .base import ScoredLayout, hosted

_DOMAINS = {"board": "sports", "engineering": "physics"}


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

    def completed(self, record: Record) -> Record:
        """Its scorer takes the domain from an id's first word."""
        word = record.text("task_id").partition("_")[0]
        return record if record.text("domain") else record.with_cells(domain=_DOMAINS.get(word, word))


LAYOUT = Grade()
