"""Where a model is weak: its worst tasks, the requirements that it keeps failing, and at which step it goes wrong."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from ...core.errors import EditwrightError, suggest
from ...core.formats.hashing import draw
from ...core.formats.names import KnownNames
from ...core.models import Request
from ...core.models.conversation import Invalid, ask_json, ask_unrefused
from ...core.models.prompting import Prompts
from ...core.progress import gathered
from ...core.samples.checklists import telling_words
from ...evaluation.benchmarks.cases import Case
from ...evaluation.judging.panel import Failure, Judge
from ...evaluation.protocols import protocol_named
from ...evaluation.protocols.sheets import Answer
from ...evaluation.results import Results, SampleResult
from ...evaluation.statistics.aggregation import Aggregator
from ...evaluation.statistics.intervals import share_interval

KINDS = ("perception", "knowledge", "reasoning", "generation")
_EXAMPLES = 3
_ALIKE = 0.6


@dataclass(frozen=True)
class Example:
    """One failed sample, with the judge's words on it."""

    sample: str
    instruction: str
    evidence: str


@dataclass(frozen=True)
class WeakTask:
    """A model's score on one task, from 0 to 100, and the samples that it failed there."""

    task: str
    score: float
    low: float | None
    high: float | None
    others: float | None  # the mean of the other models
    scored: int
    missing: int
    failed: list[str]  # the worst first
    examples: list[Example]


@dataclass(frozen=True)
class Requirement:
    """Questions of one task that are worded alike, and how often a model fails them."""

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
class FailureKind:
    """The failures that the judge puts down to one of `KINDS`."""

    kind: str
    failures: int
    low: float | None  # of its share
    high: float | None
    examples: list[Example]


@dataclass(frozen=True)
class _Asked:
    """One question about one sample, with every answer that it got."""

    case: Case
    answers: list[Answer]

    @property
    def failed(self) -> bool:
        return fmean(answer.credit or 0 for answer in self.answers) <= 0.5


@dataclass(frozen=True)
class _AlikeQuestions:
    """Questions that are worded like the first of them."""

    words: set[str]  # of the first
    members: list[_Asked]


def model_in(results: Results, name: str | None) -> str:
    """Check that a model has scores, and return its name. None stands for the only model."""
    if name is None and len(results.editors) == 1:
        name = results.editors[0]
    if name:
        name = KnownNames("model", results.by_model).find(name, "--model") or name
    if name is None or name not in results.by_model:
        problem = f'The results have no model "{name}".' if name else "Name a model with --model."
        hint = suggest(name or "", results.editors) or f" Choose from: {', '.join(results.editors)}."
        raise EditwrightError(problem + hint)
    if not any(row.status == "scored" for row in results.by_model[name].values()):
        raise EditwrightError(f"No output of {name} is scored. Run `editwright evaluate` again.")
    return name


def weak_tasks(results: Results, model: str) -> list[WeakTask]:
    """Every scored task, the worst first."""
    plan = results.plan
    rows = results.by_model[model]
    tasks = []
    for task in plan.tasks:
        cases = [case for case in plan.cases if case.task == task]
        aggregator = Aggregator(plan, cases, results.by_model, as_percent=True)
        estimate = aggregator.estimate(model)
        if estimate.score is None:
            continue
        other_scores = [aggregator.score(other) for other in results.editors if other != model]
        other_scores = [score for score in other_scores if score is not None]
        scored = [rows[case.id] for case in cases if rows[case.id].status == "scored"]
        failed = sorted(filter(has_failed, scored), key=lambda row: (row.score, row.sample))
        examples = [
            Example(row.sample, plan.by_id[row.sample].instruction, next(iter(_faults(row)), ""))
            for row in failed[:_EXAMPLES]
        ]
        tasks.append(
            WeakTask(
                task=task,
                score=estimate.score,
                low=estimate.low,
                high=estimate.high,
                others=fmean(other_scores) if other_scores else None,
                scored=len(scored),
                missing=sum(rows[case.id].status == "missing" for case in cases),
                failed=[row.sample for row in failed],
                examples=examples,
            )
        )
    return sorted(tasks, key=lambda weak: weak.score)


def has_failed(row: SampleResult) -> bool:
    return row.status == "scored" and (bool(row.flag) or row.percent < protocol_named(row.protocol).pass_mark)


def failed_requirements(results: Results, model: str) -> list[Requirement]:
    """The requirements that failed more than once, the most surely failing first."""
    requirements = []
    for (task, dimension, expected), groups in _grouped_questions(results, model).items():
        for group in groups:
            members = group.members
            failed = [asked for asked in members if asked.failed]
            if len(failed) < 2:
                continue
            low, high = share_interval(
                [float(asked.failed) for asked in members], [asked.case.cluster for asked in members]
            )
            examples = [
                Example(asked.case.id, asked.case.instruction, asked.answers[0].evidence)
                for asked in failed[:_EXAMPLES]
            ]
            question = failed[0].answers[0].question
            requirements.append(
                Requirement(task, dimension, question, expected, len(failed), len(members), low, high, examples)
            )
    return sorted(requirements, key=lambda requirement: (-(requirement.low or 0), -requirement.failed))


def _grouped_questions(results: Results, model: str) -> dict[tuple[str, str, str], list[_AlikeQuestions]]:
    """Group the answered questions by task, dimension and expected answer, and within those by wording."""
    groups: dict[tuple[str, str, str], list[_AlikeQuestions]] = defaultdict(list)
    for row in results.by_model[model].values():
        if row.status != "scored":
            continue
        by_question: dict[str, list[Answer]] = defaultdict(list)
        for answer in row.answers:
            if answer.credit is not None:
                by_question[answer.id].append(answer)
        for answers in by_question.values():
            key = row.task, answers[0].dimension, answers[0].expected
            _add_to_nearest(groups[key], _Asked(results.plan.by_id[row.sample], answers))
    return groups


def _add_to_nearest(groups: list[_AlikeQuestions], asked: _Asked) -> None:
    words = telling_words(asked.answers[0].question)
    nearest = max(groups, key=lambda group: _likeness(words, group.words), default=None)
    if nearest and _likeness(words, nearest.words) >= _ALIKE:
        nearest.members.append(asked)
    else:
        groups.append(_AlikeQuestions(words, [asked]))


def failures_to_sort(results: Results, model: str, most: int) -> list[SampleResult]:
    """Draw a seeded sample of failures, so that the shares of the kinds hold for all of them."""
    return sorted(filter(has_failed, results.by_model[model].values()), key=lambda row: draw(0, row.sample))[:most]


def sort_failures(
    results: Results, rows: Sequence[SampleResult], judge: Judge, prompts: Prompts
) -> tuple[list[FailureKind], int]:
    """Ask the judge for the kind of each failure. Return the kinds, and how many failures it did not sort."""

    def read(request: Request) -> tuple[str, str]:
        if judge.brief:
            return _kind({"kind": ask_unrefused(judge.vlm, request).text})
        return ask_json(judge.vlm, request, _kind, 1)

    def ask(index: int) -> tuple[str, str] | Failure:
        row = rows[index]
        case = results.plan.by_id[row.sample]
        text = prompts.render(
            "failure-kind",
            legend="The last image is its result, and comes after what it was given.",
            instruction=case.instruction,
            rationale=case.rationale,
            faults=_faults(row),
            brief=judge.brief,
        )
        return judge.ask(Request((*case.sources, row.output or ""), (text,), short=judge.brief), read, case.id)

    answers = gathered("Sorting failures", ask, range(len(rows)), judge.vlm.backend.concurrency, judge.vlm.stop)
    sorted_as = {rows[index].sample: answer for index, answer in answers.items() if not isinstance(answer, Failure)}
    cases = [results.plan.by_id[row.sample] for row in rows if row.sample in sorted_as]
    if not cases:
        return [], len(rows)
    kinds = []
    for kind in KINDS:
        evidence = {sample: text for sample, (its_kind, text) in sorted_as.items() if its_kind == kind}
        examples = [Example(case.id, case.instruction, evidence[case.id]) for case in cases if case.id in evidence]
        low, high = share_interval([float(case.id in evidence) for case in cases], [case.cluster for case in cases])
        kinds.append(FailureKind(kind, len(examples), low, high, examples[:_EXAMPLES]))
    return sorted(kinds, key=lambda kind: -kind.failures), len(rows) - len(cases)


def _kind(values: Mapping[str, Any]) -> tuple[str, str]:
    kind = str(values.get("kind")).strip(" .*").lower()
    if kind not in KINDS:
        raise Invalid(f"`kind` must be one of {', '.join(KINDS)}")
    return kind, str(values.get("evidence") or "")


def _faults(row: SampleResult) -> list[str]:
    """Say what is wrong with an output, the worst first."""
    missed = [answer for answer in row.answers if answer.credit is not None and answer.credit < 1]
    missed.sort(key=lambda answer: (answer.credit, -answer.weight))
    faults = []
    for answer in missed[:6]:
        expected = f"It should be {answer.expected}." if answer.expected else ""
        faults.append(f"{answer.question} {expected} {answer.evidence}".strip())
    return faults or [f"it loses to other models on {name}" for name, points in row.dimensions.items() if points < 50]


def _likeness(first: set[str], second: set[str]) -> float:
    return 2 * len(first & second) / max(len(first) + len(second), 1)
