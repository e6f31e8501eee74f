"""`editwright pairs` from end to end."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ...core.errors import EditwrightError
from ...core.formats.tables import write_csv
from ...core.models.face_weights import best_installed
from ...core.models.prompting import Prompts
from ...core.project import OpenProject
from ...core.project.privacy import policy_of
from ...evaluation.benchmarks.plan import Plan
from ...evaluation.preferences.dataset import AutomaticLabelling, Terms, Written, through_gates, write_preferences
from ...evaluation.preferences.output_faces import OutputFaceCheck, taken_back
from ...evaluation.run import Run
from .networks import NetworkNames, Networks
from .pairing import Pairing, balanced
from .regions import read_boxes


@dataclass(frozen=True)
class ProjectRules:
    """What a project adds to a preference set's making: its privacy policy, takedowns, licences and prompts."""

    policy: str = field(default_factory=lambda: best_installed() or "exclude")
    barred: Mapping[str, str] = field(default_factory=dict)
    also_allow: Sequence[str] = ()
    prompts: Prompts = field(default_factory=lambda: Prompts({}))

    @classmethod
    def of(cls, project: OpenProject, plan: Plan) -> "ProjectRules":
        barred = taken_back(project, {case.id: case.released for case in plan.cases})
        return cls(policy_of(project), barred, project.settings.release.also_allow, Prompts.of(project.root))


@dataclass(frozen=True)
class PairSet:
    """A preference set that was built, and how it was labelled."""

    written: Written
    skipped: dict[str, str]  # why each sample gave no pair
    metrics: list[str]
    networks: dict[str, str]
    unavailable: dict[str, str]
    model_calls: int


def build_pair_set(
    run: Run,
    out: Path,
    rules: ProjectRules,
    terms: Terms,
    names: NetworkNames,
    *,
    boxes: Path | None,
    edit: str | None,
    test_share: float,
) -> PairSet:
    """Label pairs of the run's outputs, and write those that pass the privacy gates as a version under `out`."""

    def check_budget() -> None:
        if run.panel.budget.exhausted:
            raise EditwrightError("The budget is used up, so no set was written. Run this again to go on.")

    judge = run.panel.judges[0]
    networks = Networks(judge.workspace, names)
    given_boxes = read_boxes(boxes, run.plan.by_id) if boxes else {}
    paired = Pairing(run, networks, given_boxes, rules.policy, rules.prompts).pair_up(edit, rules.barred)
    write_csv(out / "skipped.csv", ["id", "reason"], ({"id": id, "reason": why} for id, why in paired.skipped.items()))
    check_budget()
    if not paired.pairs:
        causes = "".join(f"\n  {number:,}: {why}." for why, number in Counter(paired.skipped.values()).most_common(8))
        raise EditwrightError(f"No sample gives a pair.{causes}")
    kept, left_out, unchecked = through_gates(paired.pairs, OutputFaceCheck(judge.workspace, judge.vlm, rules.policy))
    check_budget()
    method = AutomaticLabelling(
        metrics=sorted(paired.metrics),
        networks=networks.used,
        unavailable=sorted(networks.unavailable),
        judges=[judge.name for judge in run.panel.judges],
    )
    written = write_preferences(
        out,
        run.plan,
        balanced(kept),
        run.pictures.assets,
        terms,
        test_share=test_share,
        unchecked=unchecked,
        left_out=left_out,
        method=method,
    )
    return PairSet(written, paired.skipped, method.metrics, networks.used, networks.unavailable, run.panel.calls)
