import ast
import re

import pytest

from editwright.core.reviews.translating import translated
from editwright.core.samples.mismatches import mismatches_in
from editwright.core.samples.records import Content, Origin, Question, Revision
from support.curator import CHECKOUT
from support.revisions import NINE, SEVEN

BOARDS = ("annotation/review", "annotation/studio", "anonymize/review/board.py", "evaluation/validation/study.py")


def sentences_in(path):
    """Each text that a file hands to `Malformed` or has translated, with a number for each value in it."""
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Call) and ast.unparse(node.func) in ("Malformed", "self._say", "translated"):
            text = node.args[-1]
            if isinstance(text, ast.Constant):
                yield text.value
            elif isinstance(text, ast.JoinedStr):
                yield "".join(part.value if isinstance(part, ast.Constant) else "5" for part in text.values)


def test_all_that_the_boards_say_has_a_translation():
    files = [file for name in BOARDS for file in (CHECKOUT / name, *(CHECKOUT / name).rglob("*"))]
    files.append(CHECKOUT / "evaluation/validation/layouts/study.xml")
    files.append(CHECKOUT / "anonymize/review/layouts/faces.xml")
    sentences = [text for file in files if file.suffix == ".py" for text in sentences_in(file)]
    for file in files:
        if file.suffix in (".xml", ".html"):
            sentences += [text for _, text in re.findall(r"""say\((['"])(.*?)\1(?:\)| %| if)""", file.read_text())]
    assert len(sentences) > 50
    assert [text for text in sentences if translated("zh", text) == text and text != "Rendered: 5."] == []


@pytest.mark.parametrize("english", [NINE["en"], "Put seven lamps on the shape.", "Put candles on the shape."])
def test_every_kind_of_mismatch_is_told_in_chinese(english):
    checklist = (Question(dimension="IF", question="Are there seven candles?"),)
    history = [
        Revision(
            sample="s",
            content=Content(sources=("a",), instructions=instructions, checklist=checklist),
            origin=Origin.PERSON,
            author="ann",
        )
        for instructions in (SEVEN, SEVEN | {"en": english})
    ]
    told = " ".join(translated("zh", mismatch) for mismatch in mismatches_in(history))
    assert "指令（zh）" in told and not re.search("[a-z]{3}", told)


def test_a_reviewers_own_words_stay_as_they_are():
    assert translated("zh", "the {dog} is gone") == "the {dog} is gone"
    assert translated("zh", "it was changed by {ann}") == "它被 {ann} 改动过"
