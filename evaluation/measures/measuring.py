"""Measuring a run's outputs. The files are read where they lie, and only the figures are kept."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING, Any

from PIL import Image

from ...core.errors import EditwrightError
from ...core.formats.files import read_bytes
from ...core.formats.hashing import digest, digest_bytes
from ...core.images import encode
from ...core.models.hub import PinnedModel, pin
from ...core.progress import cores, in_parallel, progress
from ...core.workspace.folder import Workspace
from ..benchmarks.benchmark import Originals
from ..benchmarks.cases import Case
from ..benchmarks.controls import UNCHANGED
from ..benchmarks.outputs import Outputs
from ..benchmarks.plan import Plan
from ..protocols.exact import Exact
from ..protocols.iou import Iou
from ..protocols.scores import Score
from ..protocols.similarity import Similarity
from ..results import SampleResult
from .changes import is_registered
from .pinned import pinned_scores

if TYPE_CHECKING:
    from .likeness import Likeness

_ROLES = ("clip", "dino")


@dataclass(frozen=True)
class _Measured:
    score: Score
    map: str | None  # an asset


class Measurer:
    """Scores the samples that need no judge. Its `plan` names the networks and the headline that `similarity` uses."""

    def __init__(self, workspace: Workspace, plan: Plan, models: Sequence[str] = (), *, maps: bool = True) -> None:
        """Each of `models` is `clip=NAME` or `dino=NAME`. With `maps`, each map of faults is kept as an asset."""
        self._maps = maps
        self.plan = plan
        self._workspace = workspace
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

    def measured(
        self,
        rows: Sequence[SampleResult],
        outputs: Outputs,
        originals: Callable[[Collection[str]], Iterable[Originals]],
    ) -> list[SampleResult]:
        """The same rows, with a score for each output that is measured."""
        ids = {row.sample for row in rows if self.measures(self.plan.by_id[row.sample])}
        if not ids:
            return list(rows)
        scores: dict[str, dict[str, _Measured]] = {}
        with progress("Measuring", len(ids)) as advance:
            for sample, by_model in in_parallel(
                lambda one: self._scores(one, outputs), originals(ids), min(cores(), 8)
            ):
                scores[sample.id] = by_model
                advance(1)
        return [_with_score(row, scores.get(row.sample, {}).get(row.model)) for row in rows]

    def measures(self, case: Case) -> bool:
        return isinstance(self.plan.protocol_of(case), Exact | Iou | Similarity) and bool(self.plan.items(case))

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

    def _scores(self, sample: Originals, outputs: Outputs) -> dict[str, _Measured]:
        """Each model's score on one sample. What was measured before is looked up."""
        db, assets = self._workspace.db, self._workspace.assets
        case = self.plan.by_id[sample.id]
        files = self._files(sample, outputs)
        rules = case.protocol, self.plan.protocol_of(case).identity(), is_registered(case, self.plan.tasks[case.task])
        readings = [reading.model_dump() for reading in case.readings]
        basis = rules, self._maps, case.notes, readings, digest_bytes(sample.source), digest_bytes(sample.target or b"")
        keys = {model: "measured:" + digest(basis, digest_bytes(data))[:32] for model, data in files.items()}

        def is_kept(key: str) -> bool:
            stored = db.fact(key)
            return stored is not None and (not stored["map"] or assets.path(stored["map"]).exists())

        due = {key: files[model] for model, key in keys.items() if not is_kept(key)}
        if due:
            for key, (score, faults) in zip(due, self._measure(case, sample, list(due.values())), strict=True):
                asset = assets.add(encode(faults, lossless=True)) if faults and self._maps else None
                # As pairs, so that the columns keep their order.
                db.set_fact(key, asdict(score) | {"dimensions": list(score.dimensions.items()), "map": asset})
        return {model: _from_fact(db.fact(key)) for model, key in keys.items()}

    def _files(self, sample: Originals, outputs: Outputs) -> dict[str, bytes]:
        files = {}
        for model, assets in outputs.assets.items():
            if sample.id not in assets:
                continue
            if model not in outputs.controls:
                file = outputs.files[model, sample.id]
                files[model] = file if isinstance(file, bytes) else read_bytes(file)
            elif model == UNCHANGED:
                files[model] = sample.source
            else:
                files[model] = self._workspace.assets.read(assets[sample.id])
        return files

    def _measure(
        self, case: Case, sample: Originals, outputs: Sequence[bytes]
    ) -> Iterable[tuple[Score, Image.Image | None]]:
        rules = self.plan.protocol_of(case)
        if isinstance(rules, Exact | Iou):
            return pinned_scores(sample, outputs, rules, case.readings)
        assert self._likeness
        registered = is_registered(case, self.plan.tasks[case.task])
        return [(score, None) for score in self._likeness.scores(case, sample, outputs, registered=registered)]


def _by_role(models: Sequence[str]) -> dict[str, str]:
    names = {}
    for given in models:
        role, _, name = given.partition("=")
        if role.lower() not in _ROLES or not name:
            raise EditwrightError(f'--similarity-model is "{given}". Write clip=NAME or dino=NAME.')
        names[role.lower()] = name
    return names


def _from_fact(stored: Mapping[str, Any]) -> _Measured:
    return _Measured(Score(stored["value"], dict(stored["dimensions"]), stored["strict"]), stored["map"])


def _with_score(row: SampleResult, measured: _Measured | None) -> SampleResult:
    if measured is None:
        return row
    score = measured.score
    row = replace(row, score=score.value, dimensions=score.dimensions, strict=score.strict, map=measured.map)
    return replace(row, status="scored", reason="")
