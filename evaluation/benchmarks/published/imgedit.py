"""ImgEdit-Bench's basic part. Its table is one object, whose keys are the samples' ids."""

from ....core.formats.json_shapes import ROW_KEY
from .base import ScoredLayout, hosted


class ImgEditBench(ScoredLayout):
    """Its column `id` is the image's path. Every type of edit counts alike."""

    name = "imgedit"
    title = "ImgEdit-Bench"
    tables = ("basic_edit.json", "singleturn.json")
    telltales = ({ROW_KEY, "id", "prompt", "edit_type"},)
    columns = {"key": (ROW_KEY,), "images": ("id",), "instruction_en": ("prompt",), "task": ("edit_type",)}
    image_folders = ("singleturn", "../singleturn", "images")
    protocol = "imgedit"
    averaging = "tasks"
    judges = (hosted("gpt-4o"),)
    example_output = "MODEL/KEY.png"


LAYOUT = ImgEditBench()
