"""CREval."""

from pathlib import PurePath

from ....core.errors import EditwrightError, Malformed, first_line
from ....core.formats.files import read_text
from ....core.formats.nesting import parse_json
from ....core.samples.records import Question
from ....curation.importing.entries import Entry, questions_in
from ....curation.importing.rows import Record
from .base import ALL, ScoredLayout, hosted

_BANKS = ("questions_all", "questiions_all", "questions")  # It has been published under both spellings.


class CrEval(ScoredLayout):
    """Its questions are in a file for each image and dimension. A sample goes by its image's name."""

    name = "creval"
    title = "CREval"
    hub = "ChonghuinanWang/CREval"
    tables = ("instruction.json",)
    telltales = ({"input_prompt"},)
    columns = {"instruction_en": ("input_prompt",), "images": ("input_image",), "task": ("task", "category", "type")}
    task_ids = {
        "Reconstruction - Reimagined Representations": "reimagined-representation",
        "Stylization - Artistic Style Transformation": "artistic-style",
        "Stylization - Identity&Cultural Transformation": "identity-and-culture",
        "Contextualization - Informational&Narrative Expression": "informational-narrative",
    }
    protocol = "checklist"
    judges = (hosted("gpt-4o", max_tokens=2000, image_detail="high"),)
    max_side = 2048  # It reduces no image, and its judge's provider reduces them to this.
    example_output = "MODEL/IMAGE_NAME.png"
    caveat = "A failed call is left out, where its own script counts it as 0."

    def questions(self, record: Record, image_stem: str) -> tuple[Question, ...]:
        folder = record.file.parent
        questions: tuple[Question, ...] = ()
        for dimension in ("IF", "VC", "VQ"):
            paths = (folder / bank / dimension / f"{image_stem}.json" for bank in _BANKS)
            path = next((path for path in paths if path.is_file()), None)
            if path is None:
                continue
            try:
                questions += questions_in(parse_json(read_text(path))["quality_check_questions"], dimension)
            except (ValueError, KeyError, TypeError, EditwrightError) as error:
                raise Malformed(
                    f"{path.relative_to(folder)} is not a list of questions ({first_line(error)})"
                ) from error
        return questions

    def id_of(self, entry: Entry) -> str:
        first = entry.sources[0]
        return entry.key if first.part else PurePath(first.path).stem

    def task_of(self, entry: Entry) -> str:
        return super().task_of(entry).rpartition(" - ")[2]

    def subset_of(self, entry: Entry) -> str:
        return super().task_of(entry).rpartition(" - ")[0] or ALL


LAYOUT = CrEval()
