"""Preference sets: pairs of outputs with a winner, as a versioned data set that `datasets` and TRL read."""

import json
import shutil
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

import yaml
from pydantic import Field

from ...core.errors import EditwrightError, check_format
from ...core.formats.files import write_atomically
from ...core.formats.hashing import digest, digest_file
from ...core.formats.licenses import HOW_TO_NAME, spdx_id
from ...core.formats.templates import as_markdown_text, render
from ...core.formats.versions import Version, released_versions
from ...core.models.hub import quiet_libraries
from ...core.progress import progress
from ...core.samples.records import Record
from ...core.workspace.assets import Assets
from ...release.building.licensing import conflict
from ...release.building.splitting import assign_parts
from ...release.contents import checksums
from ...release.contents.card import attribution, hub_license
from ...release.contents.manifest import Part
from ...release.contents.rows import Row
from ..benchmarks.cases import Case
from ..benchmarks.plan import Plan, ReleaseInfo
from ..protocols.pairwise import Pairwise
from ..protocols.sheets import Item
from .output_faces import FaceFinding, OutputFaceCheck

FORMAT = 1
FILE_NAME = "preferences.json"
_CARD = Path(__file__).with_name("templates") / "preferences.md"
_GROUP_ROWS = 50

Labeller = Literal["metrics", "model", "people"]


@dataclass(frozen=True)
class Pair:
    """Two models' outputs for one sample, and which is better."""

    case: Case
    item: Item  # what was compared
    models: tuple[str, str]
    outputs: tuple[str, str]
    winner: Literal["A", "B"]
    labelled_by: Labeller
    evidence: Mapping[str, object] = field(default_factory=dict)  # what the label rests on, as JSON


@dataclass(frozen=True)
class Terms:
    """The licence of a preference set, and that of the models' outputs in it."""

    license: str
    outputs: str


class AutomaticLabelling(Record):
    """How pairs were labelled with no person involved."""

    metrics: list[str]
    networks: dict[str, str]  # the model that did each job
    unavailable: list[str]  # the jobs that had none
    judges: list[str]


class StudyLabelling(Record):
    """How pairs were labelled by people."""

    quorum: int


class SetDescription(Record):
    """What preferences.json holds."""

    format: int
    release: ReleaseInfo
    preview: bool
    unchecked_faces: bool
    license: str
    outputs_license: str
    labelled_by: dict[str, int]  # pairs, by their `Labeller`
    splits: dict[str, int]  # pairs, by their split
    method: AutomaticLabelling | StudyLabelling
    images: dict[str, str]  # the split of each source image, in this version or an earlier one
    # These are known only once the set is written.
    fingerprint: str = ""  # equal for sets with the same content
    version: str = ""
    files: dict[str, str] = Field(default_factory=dict)  # by split


@dataclass(frozen=True)
class Written:
    """The version of a preference set that has the given pairs."""

    path: Path
    written: bool  # False if that version had this content already
    splits: dict[str, int]
    labelled_by: dict[str, int]
    left_out: dict[str, int]


def check_terms(plan: Plan, outputs: str | None, license: str | None, allowed: Collection[str] = ()) -> Terms:
    """Pass the gates that need no image, and so come before any work. `allowed` is the project's `also_allow`."""
    if plan.outside:
        raise EditwrightError(
            "These samples come from a table, so their licences and faces are unchecked, and they must not be in "
            "another data set. Bring them into a project with `editwright import`, and use its release."
        )
    if plan.release.part != "public":
        raise EditwrightError(
            "This is a held-out part, whose images must not be in another data set. Use the public one."
        )
    if not outputs:
        raise EditwrightError(
            "Give --outputs-license: the terms under which the models' outputs may be shared. Check each model's "
            f"own terms. {HOW_TO_NAME}"
        )
    for name in filter(None, (outputs, license)):
        if not spdx_id(name):
            raise EditwrightError(f'"{name}" is not a licence that Editwright knows. {HOW_TO_NAME}')
    terms = Terms(spdx_id(license or "") or plan.release.license, spdx_id(outputs) or "")
    licenses = [terms.outputs]
    if terms.license != plan.release.license:  # Under its own licence, the release's images have passed already.
        licenses += sorted({credit["license"] for case in plan.cases for credit in case.attribution})
    for name in licenses:
        reason = conflict(name, terms.license, allowed)
        if reason:
            raise EditwrightError(
                f"Images under {name} cannot be in a set under {terms.license or 'no licence'}: that licence {reason}. "
                "Name one that fits with --license."
            )
    return terms


def through_gates(pairs: Sequence[Pair], face_check: OutputFaceCheck) -> tuple[list[Pair], Counter[str], bool]:
    """Check each output for faces.

    Returns the pairs that pass, why the others do not, and whether any shows a changed face that no person has checked.
    """
    due = {(pair.case.id, output): pair.case for pair in pairs for output in pair.outputs}
    findings = {}
    with progress("Looking for faces", len(due)) as advance:
        for (id, output), case in due.items():
            if case.consented:
                findings[id, output] = FaceFinding("its people consented to a benchmark, and this is training data")
            else:
                findings[id, output] = face_check.clear(case.sources, output, has_faces=case.faces > 0)
            advance(1)
    kept = []
    left_out: Counter[str] = Counter()
    unchecked = False
    for pair in pairs:
        first, second = (findings[pair.case.id, output] for output in pair.outputs)
        reason = first.held_back or second.held_back
        if reason:
            left_out[f"held back: {reason.partition(' (')[0]}"] += 1
        else:
            kept.append(pair)
            unchecked = unchecked or first.unchecked or second.unchecked
    return kept, left_out, unchecked


def write_preferences(
    folder: Path,
    plan: Plan,
    pairs: Sequence[Pair],
    assets: Assets,
    terms: Terms,
    *,
    test_share: float,
    unchecked: bool,
    left_out: Counter[str],
    method: AutomaticLabelling | StudyLabelling,
) -> Written:
    """Write a new version under `folder`, unless the latest has this content."""
    if not pairs:
        causes = "".join(f"\n  {number:,}: {reason}" for reason, number in left_out.most_common())
        raise EditwrightError(f"No pair is left for a preference set.{causes}")
    versions = released_versions(folder)
    latest = read_description(folder / str(versions[-1])) if versions else None
    placed = latest.images if latest else {}
    splits = _splits(folder, pairs, placed, test_share)
    rows = _rows_by_split(plan.under(Pairwise.name), pairs, splits, terms)
    about = SetDescription(
        format=FORMAT,
        release=plan.release,
        preview=plan.release.preview or unchecked,
        unchecked_faces=unchecked,
        license=terms.license,
        outputs_license=terms.outputs,
        labelled_by=dict(sorted(Counter(pair.labelled_by for pair in pairs).items())),
        splits={split: len(group) for split, group in rows.items()},
        method=method,
        images=placed | {source: splits[pair.case.id] for pair in pairs for source in pair.case.sources},
    )
    fingerprint = digest(about.model_dump(exclude={"fingerprint", "version", "files"}), rows)
    if latest and latest.fingerprint == fingerprint:
        return Written(folder / str(versions[-1]), False, about.splits, about.labelled_by, dict(left_out))

    major = versions[-1].numbers[0] + 1 if versions else 1
    version = str(Version((major, 0, 0), about.preview))
    about = about.model_copy(update={"fingerprint": fingerprint, "version": version})
    credits = [
        {"id": case.id, "attribution": case.attribution[: len(case.sources)]}
        for case in plan.cases
        if case.id in splits
    ]
    scratch = folder / ".partial"
    shutil.rmtree(scratch, ignore_errors=True)
    files = _write_parquet(scratch, rows, assets.read)
    _write_documents(scratch, about.model_copy(update={"files": files}), credits)
    scratch.rename(folder / version)
    return Written(folder / version, True, about.splits, about.labelled_by, dict(left_out))


def read_description(folder: Path) -> SetDescription:
    """Read the preferences.json of one version."""
    try:
        stored = json.loads((folder / FILE_NAME).read_bytes())
        check_format(str(folder / FILE_NAME), stored["format"], FORMAT)
        return SetDescription.model_validate(stored)
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise EditwrightError(f"{folder} is not a preference set, or is damaged. Choose another folder.") from error


def _splits(folder: Path, pairs: Sequence[Pair], placed: Mapping[str, str], test_share: float) -> dict[str, str]:
    """Give each sample a split. Those that share a source stay together, and an image keeps its first split."""
    samples = {pair.case.id: ("", pair.case.sources) for pair in pairs}
    earlier: dict[str, Part] = {image: "private" if split == "test" else "public" for image, split in placed.items()}
    parts = assign_parts(samples, earlier, [], test_share, 0)
    torn = [id for id, part in parts.items() if part is None]
    if torn:
        raise EditwrightError(
            f"Sample {torn[0]} joins images of both earlier splits in {folder}. Choose another folder."
        )
    return {id: "test" if part == "private" else "train" for id, part in parts.items()}


def _rows_by_split(plan: Plan, pairs: Sequence[Pair], splits: Mapping[str, str], terms: Terms) -> dict[str, list[Row]]:
    rows: dict[str, list[Row]] = {"train": [], "test": []}
    for pair in pairs:
        rows[splits[pair.case.id]].append(_row(plan, pair, terms))
    return {split: sorted(group, key=lambda row: row["id"]) for split, group in rows.items() if group}


def _row(plan: Plan, pair: Pair, terms: Terms) -> Row:
    case = pair.case.model_copy(update={"protocol": Pairwise.name})
    # With the sources even where a judge would not see them, so that every row has the same images.
    request = plan.request(replace(plan.comparison(case, pair.item, *pair.outputs, brief=True), with_source=True))
    licenses = {credit["license"] for credit in case.attribution[: len(case.sources)]} | {terms.outputs}
    return {
        "id": "p" + digest(case.id, pair.item.dimension, pair.models, pair.outputs)[:12],
        "sample": case.id,
        "task": case.task,
        "instruction": case.instruction,
        "dimension": pair.item.dimension,
        "question": pair.item.text,
        "images": request.images,
        "winner": pair.winner,
        "prompt": [{"role": "user", "content": request.turns[0]}],
        "chosen": [{"role": "assistant", "content": pair.winner}],
        "rejected": [{"role": "assistant", "content": "B" if pair.winner == "A" else "A"}],
        "model_a": pair.models[0],
        "model_b": pair.models[1],
        "labelled_by": pair.labelled_by,
        "evidence": json.dumps(pair.evidence, sort_keys=True),
        "license": " AND ".join(sorted(licenses)),
        "canary": plan.release.canary,
    }


def _write_parquet(folder: Path, rows: Mapping[str, list[Row]], read: Callable[[str], bytes]) -> dict[str, str]:
    """Write a file for each split, and return their names."""
    quiet_libraries()
    import pyarrow as pa
    import pyarrow.parquet as pq
    from datasets import Features, Image, List, Value

    turns = List({"role": Value("string"), "content": Value("string")})
    kinds = {"images": List(Image()), "prompt": turns, "chosen": turns, "rejected": turns}
    schema = Features({name: kinds.get(name, Value("string")) for name in next(iter(rows.values()))[0]}).arrow_schema
    (folder / "data").mkdir(parents=True)
    files = {}
    for split, split_rows in rows.items():
        scratch = folder / "data" / split
        with pq.ParquetWriter(scratch, schema) as writer:
            for start in range(0, len(split_rows), _GROUP_ROWS):
                group = [
                    row | {"images": [{"bytes": read(name), "path": name} for name in row["images"]]}
                    for row in split_rows[start : start + _GROUP_ROWS]
                ]
                writer.write_table(pa.Table.from_pylist(group, schema))
        # The hash keeps `datasets` from serving another version's cache.
        files[split] = f"data/{split}-{digest_file(scratch)[:16]}.parquet"
        scratch.rename(folder / files[split])
    return files


def _write_documents(folder: Path, about: SetDescription, credits: Sequence[Row]) -> None:
    data_files = [{"split": split, "path": path} for split, path in about.files.items()]
    header = {
        "license": hub_license(about.license),
        "tags": ["image-editing", "preference", "editwright"],
        "configs": [{"config_name": "default", "data_files": data_files}],
    }
    card = render(_CARD, about=about, text=as_markdown_text)
    write_atomically(folder / "README.md", f"---\n{yaml.safe_dump(header, sort_keys=False)}---\n\n{card}")
    write_atomically(folder / "ATTRIBUTION.csv", attribution(credits))
    write_atomically(folder / FILE_NAME, json.dumps(about.model_dump(), indent=1, ensure_ascii=False))
    write_atomically(folder / checksums.FILE_NAME, checksums.checksum_text(checksums.checksums_of(folder)))
