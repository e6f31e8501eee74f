"""Reading a release into a plan."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from pydantic import ValidationError

from ...core.errors import EditwrightError, describe
from ...release.contents.manifest import FILE_NAME, Manifest, ManifestSample
from ...release.contents.rows import Row, manifest_sample
from ...release.reading import rows_of
from ..protocols import protocol_named
from ..protocols.interface import ScoringProtocol
from .cases import Case, NumberedQuestion, TaskRules
from .pictures import Pictures
from .plan import Plan, ReleaseInfo


def read_plan(release: Path, manifest: Manifest, pictures: Pictures) -> Plan:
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
        protocols=protocols,
        tasks={task.id: TaskRules.model_validate(task, from_attributes=True) for task in manifest.tasks},
        cases=tuple(_case(sample, rows[sample.id], pictures) for sample in manifest.samples),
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
        attribution=row["attribution"],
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
