"""The readiness report: what a curator should know about a release before it goes out."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from ...core.formats.words import count
from ...core.project import OpenProject
from ...core.samples.records import DIFFICULTIES, Difficulty
from ...core.samples.tasks import Task
from ..contents.rows import credit_of
from .gates import FIXES, MISMATCHED, Entry, Gated
from .licensing import needs_credit

FindingKind = Literal["empty-tasks", "short-tasks", "no-target", "no-credit", "mismatches", "easy"]

_NAMED = 5
_UNRATED = "unrated"


@dataclass(frozen=True)
class Finding:
    """Something that a release lacks. It does not stop the release."""

    kind: FindingKind
    problem: str
    fix: str
    subjects: list[str]
    """The tasks, samples or source files concerned."""


@dataclass(frozen=True)
class Readiness:
    """What a release would hold and lack, with its held-out part."""

    samples: int
    left_out: dict[str, int]
    """The number of samples that each gate stops."""
    difficulty: dict[str, int]
    """The number of samples that are `easy`, `medium`, `hard` and `unrated`."""
    findings: list[Finding]
    version: str | None = None
    """None if the release would be refused."""
    is_new: bool = False
    """False if it would be refused, or if that version exists and has this content."""
    refusal: str | None = None
    """Why no release can be made, and the fix."""

    def lines(self) -> Iterator[str]:
        for finding in self.findings:
            yield f"  {finding.problem}. Fix: {finding.fix}."
        if not self.findings:
            yield "  Nothing is lacking in tasks, targets, credits or texts."
        if self.difficulty[_UNRATED] < self.samples:
            yield f"  Difficulty: {', '.join(f'{number:,} {level}' for level, number in self.difficulty.items())}."
        elif self.samples:
            yield "  Difficulty: no sample states one. `editwright pilot` measures it on editors."


def assess(project: OpenProject, gated: Gated) -> Readiness:
    entries = gated.entries
    levels = Counter(entry.revision.content.difficulty or _UNRATED for entry in entries)
    findings = [
        *_unfilled_tasks(project, gated),
        *_without_target(project, entries),
        *_without_credit(entries),
        *_mismatches(gated),
        *_too_easy(entries),
    ]
    return Readiness(
        len(entries), gated.left_out, {level: levels[level] for level in (*DIFFICULTIES, _UNRATED)}, findings
    )


def _unfilled_tasks(project: OpenProject, gated: Gated) -> Iterator[Finding]:
    released = Counter(entry.task.id for entry in gated.entries)
    live = Counter(status.sample.task for status in gated.statuses if status.live)
    unfilled = [task for task in project.tasks().values() if released[task.id] < task.quota]
    empty = [task for task in unfilled if not released[task.id]]
    short = [task for task in unfilled if released[task.id]]

    def finding(kind: FindingKind, tasks: Sequence[Task], state: str) -> Finding:
        fixes = []
        if any(live[task.id] > released[task.id] for task in tasks):
            fixes.append("finish the samples that are left out, as `editwright status` says")
        if any(live[task.id] < task.quota for task in tasks):
            fixes.append("add photos that suit and run `make all`, or lower `quota` in taxonomy.yaml")
        sizes = _first_few([f"{task.id} ({released[task.id]:,} of {task.quota:,})" for task in tasks])
        problem = f"{count(len(tasks), 'task')} {state}: {sizes}"
        return Finding(kind, problem, "; ".join(fixes), [task.id for task in tasks])

    if empty:
        yield finding("empty-tasks", empty, "empty")
    if short:
        yield finding("short-tasks", short, "short of quota")


def _without_target(project: OpenProject, entries: Sequence[Entry]) -> Iterator[Finding]:
    """A reasoning sample has an implicit instruction, or a protocol that is made for those."""
    reasoning = [
        entry for entry in entries if entry.task.implicit or project.protocols[entry.protocol].uses_consistency
    ]
    lacking = [entry for entry in reasoning if not entry.target and entry.task.target != "none"]
    if lacking:
        tasks = _first_few(list(dict.fromkeys(entry.task.id for entry in lacking)))
        yield Finding(
            "no-target",
            f"{count(len(lacking), 'reasoning sample')} with no target to show the judge, in {tasks}",
            "veto them and pick photos that have a `target` in metadata.csv, or give the task `families`; "
            "`target: none` says that it needs none",
            [entry.id for entry in lacking],
        )


def _without_credit(entries: Sequence[Entry]) -> Iterator[Finding]:
    """Credits count as they are released: without e-mail addresses, local paths or links to replaced faces."""
    licences = {}
    for file in (file for entry in entries for file in entry.credits):
        credit = credit_of("", file)
        if needs_credit(file.license) and not (credit["author"] or credit["url"]):
            licences[file.path] = file.license
    if licences:
        paths = sorted(licences)
        yield Finding(
            "no-credit",
            f"{count(len(paths), 'image')} with no author or address, though under "
            f"{_first_few(sorted(set(licences.values())))}: {_first_few(paths)}",
            "give `author` or `url` in metadata.csv, or `author` under [[sources]], and run `make stage-2`; "
            "for imported samples, add those columns and run `import` again",
            paths,
        )


def _mismatches(gated: Gated) -> Iterator[Finding]:
    mismatched = [status for status in gated.statuses if status.live and status.mismatches]
    if not mismatched:
        return
    ids = [status.sample.id for status in mismatched]
    included = len({entry.id for entry in gated.entries}.intersection(ids))
    if not included:
        fate = "left out"
    elif included == len(ids):
        fate = "in this preview but in no full release"
    else:
        fate = f"{included:,} of them in this preview but none in a full release"
    example = f"{ids[0]}: {mismatched[0].mismatches[0].rstrip('.')}"
    yield Finding("mismatches", f"{count(len(ids), 'sample')} {MISMATCHED}, {fate} ({example})", FIXES[MISMATCHED], ids)


def _too_easy(entries: Sequence[Entry]) -> Iterator[Finding]:
    """Tasks in which most of the samples that a model rated are easy, unless the task asks for that."""
    by_task: dict[str, Counter[Difficulty]] = {}
    for entry in entries:
        challenge = entry.revision.content.challenge
        if challenge and not _is_mostly_easy(entry.task.difficulty):
            by_task.setdefault(entry.task.id, Counter())[challenge.difficulty] += 1
    easy = [task for task, levels in by_task.items() if _is_mostly_easy(levels)]
    if easy:
        yield Finding(
            "easy",
            f"{count(len(easy), 'task')} with mostly easy samples: {_first_few(easy)}",
            "ask for harder edits in `difficulty` or `guidance` and run `make stage-3`, which redrafts what no person "
            "has worked on",
            easy,
        )


def _is_mostly_easy(shares: Mapping[Difficulty, float]) -> bool:
    return shares.get("easy", 0) > sum(shares.values()) / 2


def _first_few(names: Sequence[str]) -> str:
    listed = ", ".join(names[:_NAMED])
    return f"{listed} and {len(names) - _NAMED:,} more" if len(names) > _NAMED else listed
