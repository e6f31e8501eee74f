"""The commands for a model's weak spots: diagnose and improve."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from ..core.formats.words import count
from .app import HERE, app
from .options import RESULTS, AsJson, ResultsFolder
from .printing import shares, show, span, table

if TYPE_CHECKING:
    from ..training.loop.diagnosis import Example, WeakTask
    from ..training.loop.improving import Change
    from ..workflows.scoring.improving import Diagnosis, ImprovementRound

Model = Annotated[str | None, typer.Option(metavar="NAME", help="As on the leaderboard. Default: the only one.")]
Tasks = Annotated[int, typer.Option(min=1, metavar="N", help="How many of the worst tasks.")]


@app.command()
def diagnose(
    results: ResultsFolder = RESULTS,
    model: Model = None,
    tasks: Tasks = 5,
    sort: Annotated[int, typer.Option(min=0, metavar="N", help="Have the judge sort N failures, a call each.")] = 100,
    as_json: AsJson = False,
) -> None:
    """Name a model's worst tasks, the requirements that it keeps failing, and the kinds of its failures."""
    from ..workflows.scoring.improving import diagnose

    result = diagnose(HERE, results, model, tasks=tasks, sort=sort)
    show(as_json, result, _diagnosis_lines(result))


@app.command()
def improve(
    teacher: Annotated[str, typer.Option(metavar="FILE.py:FUNCTION|MODEL", help="The editor that makes the targets.")],
    results: ResultsFolder = RESULTS,
    model: Model = None,
    teacher_url: Annotated[str | None, typer.Option(metavar="URL", help="The teacher's endpoint.")] = None,
    train: Annotated[
        str | None, typer.Option(metavar="COMMAND", help="Run by the shell; {data} is the set's folder.")
    ] = None,
    editor: Annotated[
        str | None, typer.Option(metavar="FILE.py:FUNCTION|MODEL", help="The model once trained.")
    ] = None,
    url: Annotated[str | None, typer.Option(help="The trained model's endpoint.")] = None,
    tasks: Tasks = 5,
    size: Annotated[int, typer.Option(min=1, metavar="N", help="Images to try for each task.")] = 200,
    as_json: AsJson = False,
) -> None:
    """Build training data for a model's worst tasks. With --train and --editor, also train it and score it again."""
    from ..workflows.scoring.improving import ImproveOptions, improve

    options = ImproveOptions(
        teacher, teacher_url=teacher_url, model=model, train=train, editor=editor, url=url, tasks=tasks, size=size
    )
    result = improve(HERE, results, options)
    show(as_json, result, _round_lines(result))


def _diagnosis_lines(result: "Diagnosis") -> Iterator[str]:
    yield f"The worst tasks of {result.model}, from 0 to 100"
    yield from table([["  task", "score", "95% interval", "others", "failed"], *map(_task_row, result.tasks)])
    worst = result.tasks[0]
    if worst.examples:
        yield f"  In {worst.task}:"
        yield from _example_lines(worst.examples)
    if result.missing:
        yield "Outputs are missing in: " + ", ".join(f"{task} ({number:,})" for task, number in result.missing.items())

    if result.requirements:
        yield "Requirements that it keeps failing, each with those worded like it"
    else:
        yield "No question of a checklist or rubric fails more than once."
    for requirement in result.requirements[:8]:
        yield f"  {requirement.task}: {requirement}"
        yield f"    failed {requirement.failed} of {requirement.asked}{shares(requirement.low, requirement.high)}"
        yield from _example_lines(requirement.examples[:1])

    if result.kinds or result.unsorted:
        yield "Kinds of failure, model-labelled"
    for kind in result.kinds:
        yield f"  {kind.kind}: {kind.failures:,}{shares(kind.low, kind.high)}"
        yield from _example_lines(kind.examples[:1])
    if result.unsorted:
        yield f"  The judge did not sort {count(result.unsorted, 'failure')}: no usable reply came, or `work` is gone."


def _task_row(weak: "WeakTask") -> list[str]:
    others = "–" if weak.others is None else f"{weak.others:.1f}"
    return [
        f"  {weak.task}",
        f"{weak.score:.1f}",
        span(weak.low, weak.high),
        others,
        f"{len(weak.failed)} of {weak.scored}" if weak.scored else f"all {weak.missing} missing",
    ]


def _example_lines(examples: Sequence["Example"]) -> Iterator[str]:
    for example in examples:
        one_line = " ".join(f'"{example.instruction}" {example.evidence}'.split())
        yield f"    as in {example.sample}, {one_line[:180]}"


def _round_lines(result: "ImprovementRound") -> Iterator[str]:
    by_task = ", ".join(f"{number:,} for {task}" for task, number in result.examples.items())
    yield f"{result.folder}: {count(sum(result.examples.values()), 'example')}, {by_task}."
    for reason, number in result.dropped.items():
        yield f"  Left out {number:,}: {reason}."
    for task, reason in result.not_targeted.items():
        yield f"  Passed over {task}: {reason}."
    changes = {"targeted": result.targeted, "others": result.others}
    rows = [_change_row(group, change) for group, change in changes.items() if change]
    if rows:
        yield from table([["  tasks", "samples", "before", "after", "change", "95% interval", "real"], *rows])
    if result.report:
        yield f"Open {result.report.resolve()}"


def _change_row(group: str, change: "Change") -> list[object]:
    return [
        f"  {group}",
        change.samples,
        f"{change.before:.1f}",
        f"{change.after:.1f}",
        f"{change.difference:+z.1f}",
        span(change.low, change.high),
        "yes" if change.real else "no",
    ]
