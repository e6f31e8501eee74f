"""Where a model is weak: its worst tasks, the requirements that it keeps failing, and at which step it goes wrong."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from ...core.errors import EditwrightError, suggest
from ...core.formats.hashing import draw
from ...core.models import Request
from ...core.models.conversation import Invalid, ask_json, ask_unrefused
from ...core.models.prompting import Prompts
from ...core.progress import gathered
from ...core.samples.checklists import telling_words
from ...evaluation.benchmarks.cases import Case
from ...evaluation.judging.panel import Failure, Judge
from ...evaluation.protocols import PROTOCOLS
from ...evaluation.protocols.sheets import Answer
from ...evaluation.results import Results, SampleResult
from ...evaluation.statistics.aggregation import Aggregator
from ...evaluation.statistics.intervals import share_interval

KINDS = ("perception", "knowledge", "reasoning", "generation")
_EXAMPLES = 3
_ALIKE = 0.6


@dataclass(frozen=True)
class Example:
    sample: str
    instruction: str
    evidence: str


@dataclass(frozen=True)
class WeakTask:
    """Scores are from 0 to 100."""

    task: str
    score: float
    low: float | None
    high: float | None
    others: float | None  # the mean of the other models
    scored: int
    failed: list[str]  # the worst first
    examples: list[Example]


@dataclass(frozen=True)
class Requirement:
    """Questions of one task that are worded alike."""

    task: str
    dimension: str
    question: str
    expected: str
    failed: int
    asked: int
    low: float | None  # of the share that fails
    high: float | None
    examples: list[Example]

    def __str__(self) -> str:
        return f"{self.question} (should be {self.expected})" if self.expected else f"{self.dimension}: {self.question}"


@dataclass(frozen=True)
class Kind:
    kind: str
    failures: int
    low: float | None  # of its share
    high: float | None
    examples: list[Example]


def model_in(results: Results, name: str | None) -> str:
    if name is None and len(results.editors) == 1:
        name = results.editors[0]
    if name not in results.by_model or name is None:
        hint = suggest(name or "", results.editors) or f" Choose from: {', '.join(results.editors)}."
        raise EditwrightError((f'The results have no model "{name}".' if name else "Name a model with --model.") + hint)
    if not any(row.status == "scored" for row in results.by_model[name].values()):
        raise EditwrightError(f"No output of {name} is scored. Run `editwright evaluate` again.")
    return name


def weak_tasks(results: Results, model: str) -> list[WeakTask]:
    """Every scored task, the worst first."""
    plan, rows, found = results.plan, results.by_model[model], []
    for task in plan.tasks:
        cases = [case for case in plan.cases if case.task == task]
        aggregator = Aggregator(plan, cases, results.by_model, as_percent=True)
        if (estimate := aggregator.estimate(model)).score is None:
            continue
        others = [
            score for other in results.editors if other != model and (score := aggregator.score(other)) is not None
        ]
        scored = [rows[case.id] for case in cases if rows[case.id].status == "scored"]
        failed = sorted(filter(has_failed, scored), key=lambda row: (row.score, row.sample))
        examples = [
            Example(row.sample, plan.by_id[row.sample].instruction, "; ".join(_faults(row)[:1]))
            for row in failed[:_EXAMPLES]
        ]
        figures = estimate.score, estimate.low, estimate.high, fmean(others) if others else None
        found.append(WeakTask(task, *figures, len(scored), [row.sample for row in failed], examples))
    return sorted(found, key=lambda weak: weak.score)


def has_failed(row: SampleResult) -> bool:
    return row.status == "scored" and row.percent < PROTOCOLS[row.protocol].pass_mark


def failed_requirements(results: Results, model: str) -> list[Requirement]:
    """Those that failed more than once, the most surely failing first."""
    groups: dict[tuple[str, str, str], list[tuple[set[str], list[tuple[Case, list[Answer]]]]]] = defaultdict(list)
    for row in (row for row in results.by_model[model].values() if row.status == "scored"):
        for id in dict.fromkeys(answer.id for answer in row.answers if answer.credit is not None):
            answers = [answer for answer in row.answers if answer.id == id and answer.credit is not None]
            own = groups[row.task, answers[0].dimension, answers[0].expected]
            words = telling_words(answers[0].question)
            nearest = max(own, key=lambda group: _likeness(words, group[0]), default=None)
            if not nearest or _likeness(words, nearest[0]) < _ALIKE:
                own.append(nearest := (words, []))
            nearest[1].append((results.plan.by_id[row.sample], answers))
    found = []
    for (task, dimension, expected), own in groups.items():
        for _, members in own:
            misses = [float(fmean(answer.credit or 0 for answer in answers) <= 0.5) for _, answers in members]
            if len(failed := [member for member, miss in zip(members, misses, strict=True) if miss]) > 1:
                interval = share_interval(misses, [case.cluster for case, _ in members])
                examples = [
                    Example(case.id, case.instruction, answers[0].evidence) for case, answers in failed[:_EXAMPLES]
                ]
                question = failed[0][1][0].question
                found.append(
                    Requirement(task, dimension, question, expected, len(failed), len(members), *interval, examples)
                )
    return sorted(found, key=lambda requirement: (-(requirement.low or 0), -requirement.failed))


def failures_to_sort(results: Results, model: str, most: int) -> list[SampleResult]:
    """A seeded sample, so that the shares of the kinds hold for all failures."""
    return sorted(filter(has_failed, results.by_model[model].values()), key=lambda row: draw(0, row.sample))[:most]


def sort_failures(
    results: Results, rows: Sequence[SampleResult], judge: Judge, prompts: Prompts
) -> tuple[list[Kind], int]:
    """The kinds, model-labelled, and the number of failures that the judge did not sort."""

    def read(request: Request) -> tuple[str, str]:
        if judge.brief:
            return _kind({"kind": ask_unrefused(judge.vlm, request).text})
        return ask_json(judge.vlm, request, _kind, 1)

    def ask(row: SampleResult) -> tuple[str, str] | Failure:
        case = results.plan.by_id[row.sample]
        legend = "The last image is its result, and comes after what it was given."
        values = {
            "legend": legend,
            "instruction": case.instruction,
            "rationale": case.rationale,
            "faults": _faults(row),
        }
        text = prompts.render("failure-kind", **values, brief=judge.brief)
        return judge.ask(Request((*case.sources, row.output or ""), (text,), short=judge.brief), read, case.id)

    answers = gathered(
        "Sorting failures", lambda n: ask(rows[n]), range(len(rows)), judge.vlm.backend.concurrency, judge.vlm.stop
    )
    sorted_as = {rows[n].sample: answer for n, answer in answers.items() if not isinstance(answer, Failure)}
    cases = [results.plan.by_id[row.sample] for row in rows if row.sample in sorted_as]
    kinds = []
    for kind in KINDS if cases else ():
        hits = [float(sorted_as[case.id][0] == kind) for case in cases]
        own = [
            Example(case.id, case.instruction, sorted_as[case.id][1]) for case in cases if sorted_as[case.id][0] == kind
        ]
        kinds.append(Kind(kind, len(own), *share_interval(hits, [case.cluster for case in cases]), own[:_EXAMPLES]))
    return sorted(kinds, key=lambda kind: -kind.failures), len(rows) - len(cases)


def _kind(values: Mapping[str, Any]) -> tuple[str, str]:
    if (kind := str(values.get("kind")).strip(" .*").lower()) not in KINDS:
        raise Invalid(f"`kind` must be one of {', '.join(KINDS)}")
    return kind, str(values.get("evidence") or "")


def _faults(row: SampleResult) -> list[str]:
    worst = sorted(
        (a for a in row.answers if a.credit is not None and a.credit < 1), key=lambda a: (a.credit, -a.weight)
    )
    faults = [
        f"{a.question} {f'It should be {a.expected}.' * bool(a.expected)} {a.evidence}".strip() for a in worst[:6]
    ]
    return faults or [f"it loses to other models on {name}" for name, points in row.dimensions.items() if points < 50]


def _likeness(first: set[str], second: set[str]) -> float:
    return 2 * len(first & second) / max(len(first) + len(second), 1)
