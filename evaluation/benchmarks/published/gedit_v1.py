"""GEdit-Bench, from Step1X-Edit."""

from ....curation.importing.entries import Entry
from .base import ScoredLayout, hosted, is_set


class GEditBench(ScoredLayout):
    """Each sample has a row in English and one in Chinese, which are scored apart. Every task counts alike."""

    name = "gedit-v1"
    title = "GEdit-Bench"
    hub = "stepfun-ai/GEdit-Bench"
    telltales = ({"key", "instruction_language", "task_type", "input_image"},)
    columns = {"key": ("key",), "task": ("task_type",), "images": ("input_image",)}
    task_ids = {
        "color_alter": "colour-alteration",
        "material_alter": "material-modification",
        "ps_human": "portrait-beautification",
        "style_change": "style-transfer",
        "subject-add": "subject-addition",
        "subject-remove": "subject-removal",
        "subject-replace": "subject-replacement",
        "text_change": "text-editing",
    }
    protocol = "viescore"
    averaging = "tasks"
    judges = (hosted("gpt-4.1"),)
    example_output = "MODEL/fullset/TASK/LANG/KEY.png"
    companions = r"_SRCIMG\.\w+$"
    caveat = "A missing output scores 0, where its own script leaves it out."

    def id_of(self, entry: Entry) -> str:
        return f"{entry.record.text('instruction_language')}/{entry.key}"

    def groups_of(self, entry: Entry) -> tuple[str, ...]:
        """The samples that every model in its paper returned."""
        return ("intersection",) if is_set(entry.record, "intersection_exist") else ()

    def output_paths(self, entry: Entry, config: str) -> tuple[str, ...]:
        return (f"fullset/{self.task_of(entry)}/{self.id_of(entry)}",)


LAYOUT = GEditBench()
