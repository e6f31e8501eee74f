"""Measuring a run's outputs. The files are read where they lie, and only the figures are kept."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any

from ...core.errors import EditwrightError
from ...core.formats.files import read_bytes
from ...core.formats.hashing import digest, digest_bytes
from ...core.models.hub import PinnedModel, pin
from ...core.progress import cores, in_parallel, progress
from ...core.workspace.folder import Workspace
from ..benchmarks.benchmark import Benchmark, Originals
from ..benchmarks.cases import Case
from ..benchmarks.controls import UNCHANGED
from ..benchmarks.outputs import Outputs
from ..benchmarks.plan import Plan
from ..protocols.iou import Iou
from ..protocols.scores import Score
from ..protocols.similarity import Similarity
from ..results import SampleResult
from .overlap import overlaps

if TYPE_CHECKING:
    from .likeness import Likeness

_ROLES = ("clip", "dino")


class Measurer:
    """Scores the samples under `iou` and `similarity`. Its `plan` names the networks and the headline that it uses."""

    def __init__(self, workspace: Workspace, benchmark: Benchmark, plan: Plan, models: Sequence[str] = ()) -> None:
        """Each of `models` is `clip=NAME` or `dino=NAME`."""
        self.plan = plan
        self._workspace = workspace
        self._benchmark = benchmark
        self._likeness: Likeness | None = None
        names = _by_role(models)
        rules = plan.protocols.get(Similarity.name)
        if isinstance(rules, Similarity):
            cases = [case for case in plan.cases if case.protocol == Similarity.name]
            rules = rules.suited_to(cases).model_copy(update=names)
            if workspace.scratch is None:  # A dry run downloads nothing.
                rules = self._pinned(rules)
            self.plan = plan.only(plan.cases, plan.protocols | {Similarity.name: rules})
        elif names:
            raise EditwrightError("--similarity-model is for the similarity protocol. Add --protocol similarity.")

    def measured(self, rows: Sequence[SampleResult], outputs: Outputs) -> list[SampleResult]:
        """The same rows, with a score for each output that is measured."""
        plan = self.plan
        ids = {
            case.id for case in plan.cases if isinstance(plan.protocol_of(case), Iou | Similarity) and plan.items(case)
        }
        if not ids:
            return list(rows)
        scores: dict[str, dict[str, Score]] = {}
        samples = self._benchmark.originals(ids)
        with progress("Measuring", len(ids)) as advance:
            for sample, by_model in in_parallel(lambda sample: self._scores(sample, outputs), samples, min(cores(), 8)):
                scores[sample.id] = by_model
                advance(1)
        return [_with_score(row, scores.get(row.sample, {}).get(row.model)) for row in rows]

    def _pinned(self, rules: Similarity) -> Similarity:
        from .likeness import Likeness

        clip = self._pin("clip", rules.clip)
        dino = self._pin("dino", rules.dino)
        self._likeness = Likeness(clip, dino, rules.headline)
        return rules.model_copy(update={"clip": clip.identity, "dino": dino.identity})

    def _pin(self, role: str, name: str) -> PinnedModel:
        try:
            return pin(self._workspace, name)
        except EditwrightError as error:
            fault = str(error).partition("; for a hosted model")[0].rstrip(".")
            raise EditwrightError(f"{fault}. --similarity-model {role}=NAME names another.") from error

    def _scores(self, sample: Originals, outputs: Outputs) -> dict[str, Score]:
        """Each model's score on one sample. What was measured before is looked up."""
        db = self._workspace.db
        case = self.plan.by_id[sample.id]
        files = self._files(sample, outputs)
        rules = case.protocol, self.plan.protocol_of(case).identity()
        basis = rules, case.notes, digest_bytes(sample.source), digest_bytes(sample.target or b"")
        keys = {model: "measured:" + digest(basis, digest_bytes(data))[:32] for model, data in files.items()}
        due = {key: files[model] for model, key in keys.items() if db.fact(key) is None}
        if due:
            for key, score in zip(due, self._measure(case, sample, list(due.values())), strict=True):
                # As pairs, so that the columns keep their order.
                db.set_fact(key, asdict(score) | {"dimensions": list(score.dimensions.items())})
        return {model: _from_fact(db.fact(key)) for model, key in keys.items()}

    def _files(self, sample: Originals, outputs: Outputs) -> dict[str, bytes]:
        files = {}
        for model, assets in outputs.assets.items():
            if sample.id not in assets:
                continue
            if model not in outputs.controls:
                files[model] = read_bytes(outputs.files[model, sample.id])
            elif model == UNCHANGED:
                files[model] = sample.source
            else:
                files[model] = self._workspace.assets.read(assets[sample.id])
        return files

    def _measure(self, case: Case, sample: Originals, outputs: Sequence[bytes]) -> list[Score]:
        rules = self.plan.protocol_of(case)
        if isinstance(rules, Iou):
            return overlaps(sample, outputs, rules.tolerances)
        assert self._likeness
        return self._likeness.scores(case, sample, outputs)


def _by_role(models: Sequence[str]) -> dict[str, str]:
    names = {}
    for given in models:
        role, _, name = given.partition("=")
        if role.lower() not in _ROLES or not name:
            raise EditwrightError(f'--similarity-model is "{given}". Write clip=NAME or dino=NAME.')
        names[role.lower()] = name
    return names


def _from_fact(stored: Mapping[str, Any]) -> Score:
    return Score(stored["value"], dict(stored["dimensions"]))


def _with_score(row: SampleResult, score: Score | None) -> SampleResult:
    if score is None:
        return row
    return replace(row, status="scored", reason="", score=score.value, dimensions=score.dimensions)
