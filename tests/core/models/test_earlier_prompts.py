from pathlib import Path

import pytest

from editwright.core.models.prompting import Prompts
from editwright.core.samples.tasks import Task
from editwright.evaluation.protocols import PROTOCOLS
from support.curator import task

EARLIER = (Path(__file__).with_name("earlier_prompts") / "checklist.txt").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", ["rubric", "checklist", "reasoning", "atomic", "pairwise"])
def test_a_projects_copy_of_an_earlier_prompt_says_the_same_and_is_no_change(name):
    values = {
        "task": Task(**task(protocol=name, hints=["Edges."]), subset="main", category="All"),
        "instruction": "Make it red.",
        "explicit": "",
        "rationale": "",
        "has_target": False,
        "guidance": PROTOCOLS[name].checklist_guidance,
        "main_dimension": PROTOCOLS[name].main_dimension,
    }
    copied = Prompts({"checklist": EARLIER})
    assert copied.render("checklist", **values) == Prompts({}).render("checklist", **values)
    assert not copied.changed("checklist")
    assert Prompts({"checklist": EARLIER + "Be brief."}).changed("checklist")
