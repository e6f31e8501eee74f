"""The commands for a model's weak spots: diagnose and improve."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..core.errors import EditwrightError
from ..core.formats.words import count
from ..workflows.opening import working
from .app import HERE, app
from .evaluating import RESULTS, ResultsFolder, outputs_folder, own_settings, span
from .options import AsJson
from .printing import shares, show, table

if TYPE_CHECKING:
    from ..training.loop.diagnosis import Example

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
    from ..core.models.prompting import Prompts
    from ..evaluation.results import read_results
    from ..evaluation.run import reopen_run
    from ..training.loop import diagnosis

    found = read_results(results)
    model = diagnosis.model_in(found, model)
    weak, requirements = diagnosis.weak_tasks(found, model)[:tasks], diagnosis.failed_requirements(found, model)
    missing = Counter(row.task for row in found.by_model[model].values() if row.status == "missing")
    kinds, unsorted = [], 0
    failures = diagnosis.failures_to_sort(found, model, sort)
    if not (results / "work").is_dir():  # Joined results have no judge to ask.
        unsorted = len(failures)
    elif failures:
        with reopen_run(results, found.plan) as (_, panel):
            prompts = Prompts.of(Path()) if own_settings() else Prompts({})
            kinds, unsorted = diagnosis.sort_failures(found, failures, panel.judges[0], prompts)
    rows = [
        [
            f"  {w.task}",
            f"{w.score:.1f}",
            span(w.low, w.high),
            "–" if w.others is None else f"{w.others:.1f}",
            f"{len(w.failed)} of {w.scored}",
        ]
        for w in weak
    ]
    lines = [
        f"The worst tasks of {model}, from 0 to 100",
        *table([["  task", "score", "95% interval", "others", "failed"], *rows]),
        f"  In {weak[0].task}:" * bool(weak[0].examples),
        *_examples(weak[0].examples),
        "Outputs are missing in: " * bool(missing) + ", ".join(f"{task} ({n:,})" for task, n in missing.items()),
        "Requirements that it keeps failing, each with those worded like it"
        if requirements
        else "No question of a checklist or rubric fails more than once.",
    ]
    for own in requirements[:8]:
        lines += [f"  {own.task}: {own}", f"    failed {own.failed} of {own.asked}{shares(own.low, own.high)}"]
        lines += _examples(own.examples[:1])
    lines.append("Kinds of failure, model-labelled" * bool(failures))
    for kind in kinds:
        lines += [f"  {kind.kind}: {kind.failures:,}{shares(kind.low, kind.high)}", *_examples(kind.examples[:1])]
    lines.append(f"  The judge did not sort {count(unsorted, 'failure')}." * bool(unsorted))
    parts = {"tasks": weak, "requirements": requirements, "kinds": kinds}
    show(
        as_json,
        {
            "model": model,
            **{key: [*map(asdict, own)] for key, own in parts.items()},
            "unsorted": unsorted,
            "missing": missing,
        },
        lines,
    )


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
    from ..core.formats.files import write_atomically
    from ..evaluation.editing.editors import editor_for
    from ..evaluation.results import read_results
    from ..training.loop import improving
    from ..training.loop.diagnosis import model_in

    if bool(train) != bool(editor):
        raise EditwrightError("Give both --train and --editor to train and score again, or neither for the data alone.")
    found = read_results(results)
    model, trained = model_in(found, model), editor and editor_for(editor, url)
    out, outputs = (
        Path("improved", name := model.replace("/", "-").lstrip(".")),
        outputs_folder(None) / f"{name}-improved",
    )
    changes: dict[str, improving.Change | None] = {}
    with working(HERE) as project:
        data = improving.build_data(
            project, results, found, model, editor_for(teacher, teacher_url), out, tasks=tasks, size=size
        )
    if train and trained:
        improving.train(train, data, out, outputs)  # It may take days, so the project is not locked meanwhile.
        both = improving.score_again(Path("releases"), results, found, model, trained, outputs, out)
        targeted = [task for task, examples in data.examples.items() if examples]
        groups = {"targeted": targeted, "others": [task for task in found.plan.tasks if task not in targeted]}
        changes = {group: improving.change_on(both, model, outputs.name, own) for group, own in groups.items()}
    values: dict[str, Any] = asdict(data) | {"model": model, "outputs": outputs if changes else None}
    values |= {group: (change := changes.get(group)) and asdict(change) for group in ("targeted", "others")}
    write_atomically(out / "round.json", json.dumps({"format": 1} | values, indent=1, default=str) + "\n")
    rows = [
        [
            f"  {group}",
            c.samples,
            f"{c.before:.1f}",
            f"{c.after:.1f}",
            f"{c.difference:+.1f}",
            span(c.low, c.high),
            "yes" if c.real else "no",
        ]
        for group, c in changes.items()
        if c
    ]
    lines = [
        f"{data.folder}: {count(sum(data.examples.values()), 'example')}, "
        + ", ".join(f"{number:,} for {task}" for task, number in data.examples.items())
        + ".",
        *(f"  Left out {number:,}: {reason}." for reason, number in data.dropped.items()),
        *(f"  Passed over {task}: {reason}." for task, reason in data.not_targeted.items()),
        *(table([["  tasks", "samples", "before", "after", "change", "95% interval", "real"], *rows]) if rows else ()),
        f"Open {(out / 'results/report.html').resolve()}" * bool(changes),
    ]
    show(as_json, values, lines)


def _examples(examples: Sequence["Example"]) -> Iterator[str]:
    for example in examples:
        yield f"    as in {example.sample}, " + " ".join(f'"{example.instruction}" {example.evidence}'.split())[:180]
