"""GEditBench v2."""

import re

from ....curation.importing.entries import Entry
from .base import ScoredLayout, hosted


class GEditBenchV2(ScoredLayout):
    """Models are compared in pairs, and one fit over three dimensions rates them."""

    name = "gedit"
    title = "GEditBench v2"
    hub = "GEditBench-v2/GEditBench-v2"
    split = "train"
    telltales = ({"key", "source_image"},)
    columns = {
        "instruction_en": ("instruction",),
        "images": ("source_image",),
        "key": ("key",),
        "task": ("task", "task_type", "key"),
    }
    task_ids = {
        "in_image_text_translation": "in-image-translation",
        "line2image": "line-to-image",
        "openset": "open-set",
        "subject_replace": "subject-replacement",
    }
    protocol = "pairwise"
    judges = (
        hosted("gpt-4o", dimensions=("instruction following", "visual quality")),
        hosted("PVC-Judge", dimensions=("visual consistency",)),
    )
    example_output = "MODEL/KEY.png"
    companions = r"metadata\.jsonl$"
    caveat = "Each pair is judged in both orders and the slot's advantage is fitted, which its own script does not do."

    def task_of(self, entry: Entry) -> str:
        return re.sub(r"_\d+$", "", super().task_of(entry))


LAYOUT = GEditBenchV2()
