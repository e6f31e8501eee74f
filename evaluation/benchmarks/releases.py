"""A release as a benchmark."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from pydantic import ValidationError

from ...core.errors import EditwrightError, describe
from ...release.contents.manifest import FILE_NAME, Manifest, ManifestSample, trusted_manifest
from ...release.contents.rows import Row, manifest_sample
from ...release.reading import rows_of
from ..protocols import protocol_named
from ..protocols.interface import ScoringProtocol
from .benchmark import Job, Originals, instructions_given
from .cases import Case, NumberedQuestion, TaskRules, groups_of
from .imported_keys import ProjectKeys, names_with_keys
from .naming import Listing
from .pictures import Pictures
from .plan import Plan, ReleaseInfo


class Release:
    """One of our own releases. `language` and `explicit` choose the instructions that editors get."""

    def __init__(
        self, folder: Path, language: str | None = None, *, explicit: bool = False, keys: ProjectKeys | None = None
    ) -> None:
        self.manifest = manifest = trusted_manifest(folder)
        self._folder = folder
        self._language = language or manifest.languages[0]
        self._explicit = explicit
        for sample in manifest.samples:
            if language and language not in sample.instructions:
                raise EditwrightError(
                    f'Sample {sample.id} has no instruction in "{language}". '
                    f"The release has: {', '.join(manifest.languages)}."
                )
        self.fixed_folder: Path | None = folder
        self.judging = manifest.judging
        self.protocols: Collection[str] = manifest.protocols.keys()
        self.departures: list[str] = []
        self.given = instructions_given(
            None if self._language == manifest.languages[0] else language, explicit=explicit
        )
        # CPI-Bench's scripts number outputs by its own rows, whose order an import does not keep.
        renumbered = any(
            row["drafted_by"].startswith("import:cpi") for row in rows_of(folder, manifest, ["drafted_by"])
        )
        listings = [
            Listing(
                id=sample.id,
                task=sample.task,
                subset=sample.subset,
                asked=sample.editor_input_hash,
                position=None if renumbered else position,
                key=sample.key or "",
            )
            for position, sample in enumerate(manifest.samples)
        ]
        self.names = names_with_keys(listings, manifest.canary, keys)
        self.listings: Sequence[Listing] = self.names.listings

    def plan(self, pictures: Pictures, ids: Collection[str]) -> Plan:
        plan = _read_plan(self._folder, self.manifest, pictures)
        if len(ids) == len(plan.cases):
            return plan
        cases = [case for case in plan.cases if case.id in ids]
        return plan.only(cases, {case.protocol: plan.protocol_of(case) for case in cases})

    def jobs(self, ids: Collection[str]) -> Iterator[Job]:
        samples = {sample.id: sample for sample in self.manifest.samples}
        for row in rows_of(self._folder, self.manifest, ["id", "instruction", "source_images"]) if ids else ():
            if row["id"] in ids:
                sample = samples[row["id"]]
                texts = sample.instructions | sample.explicit_instructions if self._explicit else sample.instructions
                sources = [image["bytes"] for image in row["source_images"]]
                yield Job(row["id"], sources, texts.get(self._language) or row["instruction"])

    def originals(self, ids: Collection[str]) -> Iterator[Originals]:
        for row in rows_of(self._folder, self.manifest, ["id", "source_images", "target_image"]):
            if row["id"] in ids:
                target = row["target_image"]
                yield Originals(row["id"], row["source_images"][0]["bytes"], target["bytes"] if target else None)


def _read_plan(release: Path, manifest: Manifest, pictures: Pictures) -> Plan:
    """Prepare the release's images for the judge, unless an earlier run has, and check its rows on the way."""
    protocols = _protocols(release, manifest)
    hashes = {sha for sample in manifest.samples for sha in sample.image_hashes}
    if not all(map(pictures.known, hashes)):
        pictures.prepare_all(_images(release, manifest), len(manifest.samples))
    rows = {row["id"]: row for row in rows_of(release, manifest, ["id", "instruction", "faces", "attribution"])}
    if rows.keys() != {sample.id for sample in manifest.samples} or not all(map(pictures.known, hashes)):
        raise _damaged(release)
    if any(rows[sample.id]["instruction"] not in sample.instructions.values() for sample in manifest.samples):
        raise _damaged(release)
    return Plan(
        release=ReleaseInfo.model_validate(manifest, from_attributes=True),
        judging=manifest.judging,
        headline=manifest.rank_by,
        remarks=_remarks(manifest),
        protocols=protocols,
        tasks={task.id: TaskRules.model_validate(task, from_attributes=True) for task in manifest.tasks},
        cases=tuple(_case(sample, rows[sample.id], pictures) for sample in manifest.samples),
    )


def _remarks(manifest: Manifest) -> tuple[str, ...]:
    if not manifest.piloted_with:
        return ()
    return (
        f"This release was filtered by a pilot with {', '.join(manifest.piloted_with)}, which biases its scores "
        "against those editors and models like them.",
    )


def _protocols(release: Path, manifest: Manifest) -> dict[str, ScoringProtocol]:
    protocols = {}
    for name, rules in manifest.protocols.items():
        try:
            protocols[name] = protocol_named(name).thaw(rules)
        except ValidationError as error:
            raise EditwrightError(
                f"{release / FILE_NAME}: the {name} protocol: {describe(error.errors()[0])}"
            ) from error
    return protocols


def _case(sample: ManifestSample, row: Row, pictures: Pictures) -> Case:
    return Case(
        id=sample.id,
        task=sample.task,
        protocol=sample.protocol,
        instruction=row["instruction"],
        sources=tuple(pictures.known(sha) or "" for sha in sample.source_sha256),
        released=sample.source_sha256,
        size=pictures.size_of(sample.source_sha256[0]),
        target=pictures.known(sample.target_sha256) if sample.target_sha256 else None,
        checklist=tuple(NumberedQuestion(**question.model_dump()) for question in sample.checklist),
        rationale=sample.rationale or "",
        consistency=sample.consistency or "local",
        asked=sample.editor_input_hash,
        faces=row["faces"]["swapped"] + row["faces"]["blurred"],
        consented=any(image.people == "consented" for image in sample.declared),
        attribution=row["attribution"],
        key=sample.key or "",
        groups=groups_of(sample.family, sample.difficulty, sample.skills),
        readings=sample.readings,
    )


def _images(release: Path, manifest: Manifest) -> Iterator[Sequence[bytes]]:
    """Each row's image files."""
    samples = {sample.id: sample for sample in manifest.samples}
    for row in rows_of(release, manifest):
        try:
            sample = manifest_sample(row)
        except ValidationError as error:
            raise _damaged(release) from error
        if sample != samples.get(row["id"]):
            raise _damaged(release)
        yield [image["bytes"] for image in (*row["source_images"], row["target_image"]) if image]


def _damaged(release: Path) -> EditwrightError:
    return EditwrightError(f"{release} differs from its manifest. `editwright verify` says how; restore a good copy.")
