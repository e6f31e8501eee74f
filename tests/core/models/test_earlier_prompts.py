from pathlib import Path

import pytest

from editwright.core.models.prompting import Prompts

EARLIER = sorted(Path(__file__).with_name("earlier_prompts").iterdir())


@pytest.mark.parametrize("path", EARLIER, ids=lambda path: path.stem)
def test_a_projects_copy_of_an_earlier_prompt_is_no_change(path):
    text = path.read_text(encoding="utf-8")
    assert not Prompts({path.stem: text}).changed(path.stem)
    assert Prompts({path.stem: text + "Be brief."}).changed(path.stem)


def test_copies_of_earlier_prompts_still_draft(curator, endpoint):
    (curator.root / "prompts").mkdir(exist_ok=True)
    for path in EARLIER:
        (curator.root / "prompts" / path.name).write_bytes(path.read_bytes())
    assert curator.draft()["drafted"] == 3
    assert not any("One referent" in call.prompt for call in endpoint.calls)
