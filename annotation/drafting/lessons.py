"""What reviewers' rejections can teach the drafter."""

from collections import defaultdict
from collections.abc import Sequence

from ...core.project import OpenProject
from ...core.project.status import SampleStatus, State
from ...core.samples.records import Verdict

_KEPT = 4


def lessons_by_task(project: OpenProject, statuses: Sequence[SampleStatus]) -> dict[str, list[str]]:
    """Each task's commonest reasons, each with the latest instruction that was rejected for it."""
    rejected = {status.sample.revision: status.sample for status in statuses if status.state == State.REJECTED}
    if not rejected:
        return {}
    # By task, then by kind of reason, then by sample.
    rejections: dict[str, dict[str, dict[str, str]]] = defaultdict(lambda: defaultdict(dict))
    for decision in project.ledger.decisions():
        sample = rejected.get(decision.subject)
        if sample and decision.verdict == Verdict.REJECT:
            instruction = project.ledger.current(sample).content.instruction
            reason = " ".join(decision.reason.split())[:200]
            kind = reason.partition(":")[0].casefold()
            rejections[sample.task][kind][sample.id] = f'{reason} (as in "{instruction}")'
    lessons = {}
    for task, kinds in rejections.items():
        commonest = sorted(kinds.values(), key=len, reverse=True)[:_KEPT]
        lessons[task] = [f"{len(by_sample)}× {list(by_sample.values())[-1]}" for by_sample in commonest]
    return lessons
