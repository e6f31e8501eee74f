"""What reviewers' rejections can teach the drafter."""

from collections import defaultdict
from collections.abc import Sequence

from ...core.project import OpenProject
from ...core.project.status import SampleStatus, State
from ...core.samples.records import Verdict

_KEPT = 4


def lessons_by_task(project: OpenProject, found: Sequence[SampleStatus]) -> dict[str, list[str]]:
    """Each task's commonest reasons, each with the latest instruction that was rejected for it."""
    rejected = {s.sample.revision: s.sample for s in found if s.state == State.REJECTED}
    cases: dict[str, dict[str, dict[str, str]]] = defaultdict(lambda: defaultdict(dict))
    for decision in project.ledger.decisions() if rejected else []:
        if decision.verdict == Verdict.REJECT and (sample := rejected.get(decision.subject)):
            instruction = project.ledger.current(sample).content.instruction
            reason = " ".join(decision.reason.split())[:200]
            cases[sample.task][reason.partition(":")[0].casefold()][sample.id] = f'{reason} (as in "{instruction}")'
    return {
        task: [f"{len(same)}× {[*same.values()][-1]}" for same in sorted(kinds.values(), key=len, reverse=True)[:_KEPT]]
        for task, kinds in cases.items()
    }
