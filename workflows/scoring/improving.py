"""Finding a model's weak spots, and one round of training on data that is aimed at them."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from ...core.errors import EditwrightError
from ...core.formats.files import write_atomically
from ...core.models.prompting import Prompts
from ...core.project import is_project
from ...evaluation.editing.editors import editor_for
from ...evaluation.results import Results, SampleResult, read_results
from ...evaluation.run import reopen_run
from ...training.loop import diagnosis, improving
from ...training.loop.diagnosis import FailureKind, Requirement, WeakTask
from ...training.loop.improving import Change, TrainingData
from ..arguments import check_at_least
from ..locating import outputs_folder
from ..opening import working

_ROUND_FORMAT = 1


@dataclass(frozen=True)
class Diagnosis:
    """Where and how one model fails."""

    model: str
    tasks: list[WeakTask]  # the worst first
    requirements: list[Requirement]
    kinds: list[FailureKind]
    unsorted: int  # failures to which the judge gave no kind
    missing: dict[str, int]  # outputs, by task


@dataclass(frozen=True)
class ImproveOptions:
    """The teacher and the size of a round. With `train` and `editor`, the model is also trained and scored again."""

    teacher: str  # FILE.py:FUNCTION, or a model at `teacher_url`
    teacher_url: str | None = None
    model: str | None = None  # as on the leaderboard; by default, the only one
    train: str | None = None  # a shell command, in which {data} is the set's folder
    editor: str | None = None  # the model once trained: FILE.py:FUNCTION, or a model at `url`
    url: str | None = None
    tasks: int = 5  # how many of the worst
    size: int = 200  # images to try for each task


@dataclass(frozen=True)
class ImprovementRound(TrainingData):
    """The training data of one round and, if the model was trained on it, how its scores changed."""

    model: str
    outputs: Path | None = None  # of the trained model
    targeted: Change | None = None  # on the tasks that got examples
    others: Change | None = None

    @property
    def report(self) -> Path | None:
        """The page that compares the model before and after."""
        return self.folder.parent / "results" / "report.html" if self.outputs else None


def diagnose(root: Path, folder: Path, model: str | None = None, *, tasks: int = 5, sort: int = 100) -> Diagnosis:
    """Diagnose a model from the results in `folder`. The judge sorts up to `sort` failures into kinds, a call each."""
    check_at_least("tasks", tasks, 1)
    check_at_least("sort", sort, 0)
    results = read_results(folder)
    model = diagnosis.model_in(results, model)
    worst = diagnosis.weak_tasks(results, model)[:tasks]
    requirements = diagnosis.failed_requirements(results, model)
    missing = Counter(row.task for row in results.by_model[model].values() if row.status == "missing")
    kinds, unsorted = _sort_failures(root, folder, results, diagnosis.failures_to_sort(results, model, sort))
    return Diagnosis(model, worst, requirements, kinds, unsorted, dict(missing))


def improve(root: Path, folder: Path, options: ImproveOptions) -> ImprovementRound:
    """Build training data for the worst tasks in the results in `folder`, under improved/ in the project."""
    check_at_least("tasks", options.tasks, 1)
    check_at_least("size", options.size, 1)
    if bool(options.train) != bool(options.editor):
        raise EditwrightError("Give both --train and --editor to train and score again, or neither for the data alone.")
    results = read_results(folder)
    model = diagnosis.model_in(results, options.model)
    trained_editor = editor_for(options.editor, options.url, root=root) if options.editor else None
    name = model.replace("/", "-").lstrip(".")
    out = root / "improved" / name
    outputs = outputs_folder(root, None) / f"{name}-improved"
    with working(root) as project:
        teacher = editor_for(options.teacher, options.teacher_url, root=root)
        data = improving.build_data(
            project, folder, results, model, teacher, out, tasks=options.tasks, size=options.size
        )
    round = ImprovementRound(**vars(data), model=model)
    if options.train and trained_editor:
        # It may take days, so the project is not locked meanwhile.
        improving.train(root, options.train, data, out, outputs)
        both = improving.score_again(root, folder, results, model, trained_editor, outputs, out)
        round = _with_changes(round, both, outputs)
    record = {"format": _ROUND_FORMAT, **asdict(round)}
    write_atomically(out / "round.json", json.dumps(record, indent=1, default=str) + "\n")
    return round


def _sort_failures(
    root: Path, folder: Path, results: Results, failures: Sequence[SampleResult]
) -> tuple[list[FailureKind], int]:
    has_judge = results.conditions.judges and (folder / "work").is_dir()  # Joined results have none.
    if not (failures and has_judge):
        return [], len(failures)
    with reopen_run(folder, results.plan, root=root) as (_, panel):
        prompts = Prompts.of(root) if is_project(root) else Prompts({})
        return diagnosis.sort_failures(results, failures, panel.judges[0], prompts)


def _with_changes(round: ImprovementRound, both: Results, outputs: Path) -> ImprovementRound:
    targeted = [task for task, examples in round.examples.items() if examples]
    others = [task for task in both.plan.tasks if task not in targeted]
    return replace(
        round,
        outputs=outputs,
        targeted=improving.change_on(both, round.model, outputs.name, targeted),
        others=improving.change_on(both, round.model, outputs.name, others),
    )
