"""PaintBench: its data set on the Hub, and the folders that its generator writes."""

from ....curation.importing.entries import Entry
from ....curation.importing.rows import Record
from .base import ALL, ScoredLayout


class PaintBench(ScoredLayout):
    """A problem's number counts within its task, and every task counts alike."""

    name = "paintbench"
    title = "PaintBench"
    hub = "PaintBench/PaintBench"
    split = "test"
    tables = ("*/[0-9][0-9][0-9].json",)
    telltales = ({"problem_id", "instruction", "mode"},)
    columns = {"instruction_en": ("instruction",), "images": ("input_image",), "target": ("answer_image",)}
    protocol = "iou"
    averaging = "tasks"
    example_output = "MODEL/BENCHMARK/TASK/NNNN_output.png"
    companions = r"\.json$"

    def completed(self, record: Record) -> Record:
        if "input_image" not in record.cells:
            stem = record.file.stem
            record = record.with_cells(input_image=f"{stem}_input.png", answer_image=f"{stem}_answer.png")
        task = record.text("task") or record.file.parent.name
        return record.with_cells(task=task, key=f"{task}/{record.text('problem_id').zfill(4)}")

    def is_scored(self, entry: Entry) -> bool:
        """The task `preservation` is a diagnostic, which its total leaves out."""
        return self.task_of(entry) != "preservation"

    def subset_of(self, entry: Entry) -> str:
        return entry.record.text("category") or ALL

    def groups_of(self, entry: Entry) -> tuple[str, ...]:
        condition = entry.record.text("visual_condition")
        return (f"condition {condition}",) if condition else ()

    def output_paths(self, entry: Entry, config: str) -> tuple[str, ...]:
        return (f"{config or self.title}/{entry.key}_output",)


LAYOUT = PaintBench()
