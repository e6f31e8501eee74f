"""What is to be scored and by which rules, taken from a release. Results keep it, so they need no release."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import Field

from ...core.errors import EditwrightError
from ...core.formats.hashing import digest
from ...core.models.prompting import Prompts
from ...core.samples.records import Consistency, Question, Record
from ...core.samples.tasks import Edit, ScoringProtocol
from ...release.contents.manifest import FILE_NAME, Manifest, read_manifest, sealed
from ...release.contents.rows import frozen
from ...release.contents.rules import protocol_rules
from ...release.reading import rows_of
from .pictures import Pictures


class Point(Question):
    id: str


class Case(Record):
    """A sample. Its images are assets, prepared for the judge."""

    id: str
    task: str
    protocol: ScoringProtocol
    instruction: str
    sources: tuple[str, ...]
    released: tuple[str, ...] = ()  # the sources' hashes in the release
    size: tuple[int, int] = (1, 1)  # of the first source, as it was released
    target: str | None = None
    checklist: tuple[Point, ...] = ()
    rationale: str = ""
    consistency: Consistency = "local"
    asked: str = ""  # a hash of what an editor is given
    faces: int = 0  # that stage 5 changed
    attribution: tuple[dict[str, str], ...] = ()

    @property
    def cluster(self) -> str:
        """Samples of one photo succeed and fail together, so they are resampled together."""
        return self.sources[0]


class TaskRules(Record):
    name: str
    subset: str
    rubric: dict[str, str] = Field(default_factory=dict)
    rubric_weights: dict[str, float] = Field(default_factory=dict)
    edit: Edit = "global"


class Origin(Record):
    name: str
    version: str
    hash: str
    preview: bool
    part: str
    license: str
    canary: str


class Plan(Record):
    release: Origin
    judging: dict[str, Any]
    protocols: dict[str, dict[str, Any]]
    tasks: dict[str, TaskRules]
    cases: tuple[Case, ...]
    dimension: str | None = None  # the only one on which pairs are compared

    @cached_property
    def by_id(self) -> dict[str, Case]:
        return {case.id: case for case in self.cases}

    def rubric(self, case: Case) -> dict[str, str]:
        """Each dimension with what it asks."""
        default = self.protocols[case.protocol]["default_rubric"]
        own = self.tasks[case.task].rubric or default
        if case.protocol != "pairwise" or not self.dimension:
            return own
        return {name: text for name, text in (default | own).items() if name == self.dimension}

    def only(self, cases: Sequence[Case], protocols: dict[str, dict[str, Any]] | None = None) -> "Plan":
        values = {name: getattr(self, name) for name in Plan.model_fields}
        return Plan.model_validate(values | {"cases": cases, "protocols": protocols or self.protocols})

    def rated(self) -> "Plan":
        """With pairwise samples under `rubric`, where an output needs a score that depends on no rival."""
        if "pairwise" not in self.protocols:
            return self
        alone = self.under("rubric")
        cases = [alone.by_id[case.id] if case.protocol == "pairwise" else case for case in self.cases]
        rules = alone.protocols | self.protocols
        return self.only(cases, {name: rules[name] for name in sorted({case.protocol for case in cases})})

    def under(self, protocol: ScoringProtocol | None, dimension: str | None = None) -> "Plan":
        """With every sample under `protocol`, if one is given. One that the release lacks has the usual rules."""
        cases, protocols = self.cases, self.protocols
        if protocol:
            cases = tuple(case.model_copy(update={"protocol": protocol}) for case in cases)
            protocols = {protocol: protocols.get(protocol) or protocol_rules(protocol, Prompts({}))}
        values = {name: getattr(self, name) for name in ("release", "judging", "tasks")}
        plan = Plan(**values, protocols=protocols, cases=cases)
        if not dimension:
            return plan
        if not (compared := [case for case in cases if case.protocol == "pairwise"]):
            raise EditwrightError("--dimension is for the pairwise protocol. Add --protocol pairwise.")
        known = {name for case in compared for name in plan.rubric(case)} | {*protocols["pairwise"]["default_rubric"]}
        if dimension not in known:
            raise EditwrightError(f'There is no dimension "{dimension}". Choose from: {", ".join(sorted(known))}.')
        return plan.model_copy(update={"dimension": dimension})


def trusted_manifest(release: Path) -> Manifest:
    manifest = read_manifest(release)
    if sealed(manifest)["hash"] != manifest.get("hash"):
        raise EditwrightError(
            f"{release / FILE_NAME} was edited: its content does not match its hash. Restore it from a good copy."
        )
    return manifest


def asked_of(sample: dict[str, Any]) -> str:
    """`sample` is the manifest's. A changed checklist leaves an output valid; a changed instruction does not."""
    return digest([sample[key] for key in ("source_sha256", "instructions", "explicit_instructions")])[:16]


def read_plan(release: Path, manifest: Manifest, pictures: Pictures) -> Plan:
    samples = {sample["id"]: sample for sample in manifest["samples"]}
    hashes = {sha for sample in samples.values() for sha in _hashes(sample)}
    if not all(map(pictures.known, hashes)):
        pictures.prepare_all(_images(release, manifest, samples), len(samples))
    rows = {row["id"]: row for row in rows_of(release, manifest, ["id", "instruction", "faces", "attribution"])}
    if rows.keys() != samples.keys() or not all(map(pictures.known, hashes)):
        raise _damaged(release)

    def case(sample: dict[str, Any]) -> Case:
        row = rows[sample["id"]]
        if row["instruction"] not in sample["instructions"].values():
            raise _damaged(release)
        return Case(
            **{key: sample[key] for key in ("id", "task", "protocol", "checklist")},
            instruction=row["instruction"],
            sources=tuple(pictures.known(sha) or "" for sha in sample["source_sha256"]),
            released=sample["source_sha256"],
            size=pictures.size_of(sample["source_sha256"][0]),
            target=sample["target_sha256"] and pictures.known(sample["target_sha256"]),
            rationale=sample["rationale"] or "",
            consistency=sample["consistency"] or "local",
            asked=asked_of(sample),
            faces=row["faces"]["swapped"] + row["faces"]["blurred"],
            attribution=row["attribution"],
        )

    return Plan(
        release=Origin(**{key: manifest[key] for key in Origin.model_fields}),
        judging=manifest["judging"],
        protocols=manifest["protocols"],
        tasks={t["id"]: TaskRules(**{key: t[key] for key in TaskRules.model_fields}) for t in manifest["tasks"]},
        cases=tuple(map(case, samples.values())),
    )


def _hashes(sample: dict[str, Any]) -> list[str]:
    return [*sample["source_sha256"], *filter(None, [sample["target_sha256"]])]


def _images(release: Path, manifest: Manifest, samples: dict[str, Any]) -> Iterator[Sequence[bytes]]:
    for row in rows_of(release, manifest):
        if frozen(row) != samples.get(row["id"]):
            raise _damaged(release)
        yield [image["bytes"] for image in (*row["source_images"], row["target_image"]) if image]


def _damaged(release: Path) -> EditwrightError:
    return EditwrightError(f"{release} differs from its manifest. `editwright verify` says how; restore a good copy.")
