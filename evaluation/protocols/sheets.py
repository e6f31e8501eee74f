"""What a judge is asked. Under every protocol that is a sheet: some images, and items that each take one answer."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from ...core.models import Request
from ...core.models.prompting import Prompts
from ..benchmarks.plan import Case, Plan

YES_NO = ("yes", "no")
DEDUCTIONS = ("0", "1", "2", "n/a")
LEVELS = ("0", "1", "2")
STARS = ("1", "2", "3", "4", "5")
SLOTS = ("A", "B", "tie")

# What each protocol calls a question's dimension. Those of `reasoning` are all one.
_CHECKLIST = {"IF": "IF", "R": "IF", "VC": "VC", "VQ": "VQ"}
_ATOMIC = {"IF": "execution", "VC": "preservation", "VQ": "quality", "R": "correctness"}
_KEPT = {
    "local": "Is everything that the instruction does not touch just as it is in the source?",
    "style": "Does the edited image keep the source's style of drawing, its colours and its lettering?",
}
_READABLE = "Is the edited image clear and readable?"
_NEEDS_SOURCE = re.compile(r"\b(source|original|reference|before|image \d)", re.I)


@dataclass(frozen=True)
class Item:
    id: str
    dimension: str
    text: str
    weight: float = 1
    expected: str = ""


@dataclass(frozen=True)
class Sheet:
    case: Case = field(hash=False, repr=False)
    prompt: str  # its name
    items: tuple[Item, ...]
    options: tuple[str, ...]
    outputs: tuple[str, ...]  # one, or two to compare
    with_source: bool = True
    with_target: bool = False
    brief: bool = False  # one item, answered by one word

    def credit(self, item: Item, answer: str) -> float | None:
        """From 0 to 1. None if the item does not apply, or the answer is a preference."""
        if self.options == YES_NO:
            return float(answer == item.expected)
        if self.options == SLOTS or answer == "n/a":
            return None
        if self.options == DEDUCTIONS:
            return 1 - int(answer) / 2
        return self.options.index(answer) / (len(self.options) - 1)

    def request(self, plan: Plan) -> Request:
        case, prompts = self.case, prompts_of(plan, self.case)
        sources = case.sources if self.with_source else ()
        target = [case.target] if self.with_target and case.target else []
        roles = ["the source"] if len(sources) == 1 else [f"source {n}" for n in range(1, len(sources) + 1)]
        roles += ["a correct result"] * len(target)
        roles += ["the edited image"] if len(self.outputs) == 1 else ["result A", "result B"]
        values: Mapping[str, object] = {
            "legend": " ".join(f"Image {n} is {role}." for n, role in enumerate(roles, 1)) * (len(roles) > 1),
            "instruction": case.instruction * self.with_source,
            "rationale": case.rationale,
            "task": plan.tasks[case.task].name,
            "hints": [f"{point.question} (it should be {point.expected})" for point in case.checklist],
            "items": self.items,
            "options": self.options,
        }
        names = [self.prompt] if self.brief else [self.prompt, "judge-reply"]
        text = "\n\n".join(prompts.render(name, **values) for name in names)
        return Request((*sources, *target, *self.outputs), (text,), short=self.brief)


def prompts_of(plan: Plan, case: Case) -> Prompts:
    return Prompts(plan.protocols[case.protocol]["prompts"])


def items_of(plan: Plan, case: Case) -> list[Item]:
    """All that is scored, whoever judges."""
    if case.protocol in ("rubric", "pairwise"):
        weights = plan.tasks[case.task].rubric_weights
        rubric = enumerate(plan.rubric(case).items(), 1)
        return [Item(f"d{n}", name, text, weights.get(name, 1)) for n, (name, text) in rubric]
    points, names = case.checklist, _ATOMIC if case.protocol == "atomic" else _CHECKLIST
    more = []
    if case.protocol == "reasoning":
        # A sample that was written for another protocol has its instruction's questions in place of R's.
        points = [p for p in points if p.dimension == "R"] or [p for p in points if p.dimension == "IF"]
        names = dict.fromkeys(_CHECKLIST, "reasoning")
        more = [Item("c1", "consistency", _KEPT[case.consistency])] if case.consistency in _KEPT else []
        more.append(Item("r1", "readability", _READABLE))
    questions = [Item(p.id, names[p.dimension], p.question, p.weight, p.expected) for p in points]
    return questions and questions + more


def sheets_for(plan: Plan, case: Case, output: str, *, brief: bool) -> list[Sheet]:
    """None if the sample has nothing that its protocol could score."""
    items, singly = items_of(plan, case), brief or plan.judging["questions"] == "singly"
    sheets = list(_whole_sheets(case, items, output))
    if singly:
        sheets = [replace(sheet, items=(item,)) for sheet in sheets for item in sheet.items]
    return [_briefly(sheet) for sheet in sheets] if brief else sheets


def comparison(plan: Plan, case: Case, item: Item, first: str, second: str, *, brief: bool) -> Sheet:
    return Sheet(
        case,
        "judge-brief-pairwise" if brief else "judge-pairwise",
        (replace(item, id="d1"),),
        SLOTS,
        (first, second),
        with_source=item.dimension not in plan.protocols["pairwise"]["without_source"],
        brief=brief,
    )


def _whole_sheets(case: Case, items: Sequence[Item], output: str) -> Iterator[Sheet]:
    if not items:
        return
    if case.protocol in ("rubric", "atomic"):
        options = STARS if case.protocol == "rubric" else DEDUCTIONS
        yield Sheet(case, f"judge-{case.protocol}", tuple(items), options, (output,))
        return
    for dimension in dict.fromkeys(item.dimension for item in items):
        own = tuple(item for item in items if item.dimension == dimension)
        if dimension in ("consistency", "readability"):
            yield Sheet(case, "judge-levels", own, LEVELS, (output,), with_source=dimension == "consistency")
        else:
            yield Sheet(case, f"judge-{case.protocol}", own, YES_NO, (output,), with_target=dimension == "reasoning")


def _briefly(sheet: Sheet) -> Sheet:
    """A small model mixes images up, so it sees the source only where the question is about it."""
    (item,) = sheet.items
    if not item.expected:
        return replace(sheet, prompt="judge-brief-level", brief=True)
    compares = item.dimension in ("VC", "preservation") or bool(_NEEDS_SOURCE.search(item.text))
    return Sheet(sheet.case, "judge-brief-question", sheet.items, YES_NO, sheet.outputs, compares, brief=True)
