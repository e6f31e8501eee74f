"""CPI-Bench. Outputs are listed in a JSONL index by `sample_index`, the row in one config."""

from collections.abc import Sequence

from ....curation.importing.entries import Entry
from ....curation.importing.rows import Record
from ....release.contents.manifest import JudgingRules
from .base import ALL, ScoredLayout

_DOMAIN = "expert_domain"  # Only the config `intelligent` has it, as "domain-subtask".
_INTELLIGENT = {
    "knowledge": "The result is the one that the field's knowledge leads to.",
    "quality": "Lines, labels and surfaces are clean and can be read without guessing.",
    "consistency": "Whatever the reasoning does not change stays as it was.",
}


class Cpi(ScoredLayout):
    """Its three configs are scored one at a time."""

    name = "cpi"
    title = "CPI-Bench"
    hub = "TaobaoTmall-AlgorithmProducts/CPI-benchmark"
    split = "train"
    telltales = ({"a_to_b_instructions"},)
    columns = {
        "instruction_zh": ("a_to_b_instructions",),
        "instruction_en": ("a_to_b_instructions_eng",),
        "images": ("source",),
        "task": ("task", _DOMAIN),
    }
    protocol = "rubric"
    example_output = "MODEL.jsonl"
    caveat = "Its total is taken over samples. The authors' own may be over tasks."

    def rubric(self, record: Record) -> tuple[dict[str, str], dict[str, float]]:
        if not record.text(_DOMAIN):
            return {}, {}
        return _INTELLIGENT, {"knowledge": 0.45, "quality": 0.3, "consistency": 0.25}

    def subset_of(self, entry: Entry) -> str:
        return entry.record.text(_DOMAIN).partition("-")[0].strip() or ALL

    def judging(self, records: Sequence[Record]) -> JudgingRules:
        rules = super().judging(records)
        return rules.model_copy(update={"questions": "singly"}) if records[0].text(_DOMAIN) else rules


LAYOUT = Cpi()
