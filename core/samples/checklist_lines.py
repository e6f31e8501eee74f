"""A checklist as lines that a reviewer can edit: `IF | 3 | yes | Is the door green?`."""

import re
from collections.abc import Iterable
from typing import get_args

from pydantic import ValidationError

from ..errors import Malformed
from ..formats.text import as_seen, trimmed
from .content_checks import check_length
from .records import Dimension, Question

SHAPE = "dimension | weight | expected answer | question"


def to_line(item: Question) -> str:
    weight = int(item.weight) if float(item.weight).is_integer() else item.weight
    return f"{item.dimension} | {weight} | {item.expected} | {item.question}"


def from_lines(texts: Iterable[str]) -> tuple[Question, ...]:
    lines = [line.strip() for text in texts for line in text.splitlines() if trimmed(line)]
    if not lines:
        raise Malformed("the checklist is empty")
    check_length(len(lines))
    return tuple(_from_line(number, line) for number, line in enumerate(lines, 1))


def _from_line(number: int, line: str) -> Question:
    parts = [part.strip() for part in re.split(r"[|｜]", line, maxsplit=3)]
    where = f'checklist row {number} ("{line[:50]}")'
    if len(parts) < 4:
        raise Malformed(f"{where} must read: {SHAPE}")
    dimension, weight, expected = map(as_seen, parts[:3])
    values = {"dimension": dimension.upper(), "weight": weight.replace(",", "."), "expected": expected}
    try:
        return Question.model_validate(values | {"question": parts[3]})
    except ValidationError as error:
        needs = {
            "dimension": f"a dimension out of {', '.join(get_args(Dimension))}",
            "weight": "a weight above 0 and up to 100",
            "expected": "yes or no as the expected answer",
            "question": "a question",
        }
        raise Malformed(f"{where} needs {needs[str(error.errors()[0]['loc'][0])]}") from error
