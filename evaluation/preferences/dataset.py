"""Preference sets: pairs of outputs with a winner, as a versioned data set that `datasets` and TRL read."""

import json
import shutil
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

import yaml

from ...core.errors import EditwrightError, check_format
from ...core.formats.files import write_atomically
from ...core.formats.hashing import digest, digest_file
from ...core.formats.licenses import HOW_TO_NAME, spdx_id
from ...core.formats.templates import as_markdown_text, render
from ...core.formats.versions import Version, released_versions
from ...core.models.hub import quiet_libraries
from ...core.progress import progress
from ...core.workspace.assets import Assets
from ...release.building.licensing import conflict
from ...release.building.splitting import assign_parts
from ...release.contents import checksums
from ...release.contents.card import attribution, hub_license
from ..benchmarks.plan import Case, Plan
from ..protocols.sheets import Item, comparison
from .output_faces import OutputFaceCheck

FORMAT = 1
FILE_NAME = "preferences.json"
_CARD = Path(__file__).with_name("templates") / "preferences.md"
_GROUP_ROWS = 50

Labeller = Literal["metrics", "model", "people"]


@dataclass(frozen=True)
class Pair:
    case: Case
    item: Item  # what was compared
    models: tuple[str, str]
    outputs: tuple[str, str]
    winner: Literal["A", "B"]
    labelled_by: Labeller
    evidence: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Terms:
    license: str  # of the set
    outputs: str


@dataclass(frozen=True)
class Written:
    path: Path
    written: bool  # False if that version had this content already
    splits: dict[str, int]
    labelled_by: dict[str, int]
    left_out: dict[str, int]


def check_terms(plan: Plan, outputs: str | None, license: str | None, allowed: Collection[str] = ()) -> Terms:
    """The gates that need no image, so they come before any work."""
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
    # Under the release's own licence, its images have passed this gate already.
    images = {
        credit["license"] for case in plan.cases for credit in case.attribution if terms.license != plan.release.license
    }
    for own in (terms.outputs, *sorted(images)):
        if reason := conflict(own, terms.license, allowed):
            raise EditwrightError(
                f"Images under {own} cannot be in a set under {terms.license or 'no licence'}: that licence {reason}. "
                "Name one that fits with --license."
            )
    return terms


def through_gates(pairs: Sequence[Pair], face_check: OutputFaceCheck) -> tuple[list[Pair], Counter[str], bool]:
    """Those that pass, why the others do not, and whether any shows a changed face that no person has checked."""
    left_out: Counter[str] = Counter()
    due, cleared = {(p.case.id, output): p.case for p in pairs for output in p.outputs}, {}
    with progress("Looking for faces", len(due)) as advance:
        for (id, output), case in due.items():
            cleared[id, output] = face_check.clear(case.sources, output, has_faces=case.faces > 0)
            advance(1)
    kept, unchecked = [], False
    for pair in pairs:
        own = [cleared[pair.case.id, output] for output in pair.outputs]
        if reason := own[0].held_back or own[1].held_back:
            left_out[f"held back: {reason.partition(' (')[0]}"] += 1
        else:
            kept.append(pair)
            unchecked |= own[0].unchecked or own[1].unchecked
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
    method: dict[str, Any],
) -> Written:
    """A new version under `folder`, unless the latest has this content. `method` says how the labels were made."""
    if not pairs:
        causes = "".join(f"\n  {number:,}: {reason}" for reason, number in left_out.most_common())
        raise EditwrightError(f"No pair is left for a preference set.{causes}")
    splits = _splits(folder, pairs, test_share)
    plan, rows = plan.under("pairwise"), {"train": [], "test": []}
    for pair in pairs:
        rows[splits[pair.case.id]].append(_row(plan, pair, terms))
    rows = {split: sorted(own, key=lambda row: row["id"]) for split, own in rows.items() if own}
    about = {
        "format": FORMAT,
        "release": plan.release.model_dump(),
        "preview": plan.release.preview or unchecked,
        "unchecked_faces": unchecked,
        "license": terms.license,
        "outputs_license": terms.outputs,
        "labelled_by": dict(sorted(Counter(pair.labelled_by for pair in pairs).items())),
        "splits": {split: len(own) for split, own in rows.items()},
        "method": method,
        "images": _placed(folder) | {source: splits[pair.case.id] for pair in pairs for source in pair.case.sources},
    }
    about["fingerprint"] = digest(about, rows)
    versions = released_versions(folder)
    same = bool(versions) and read_about(folder / str(versions[-1]))["fingerprint"] == about["fingerprint"]
    version = (
        versions[-1] if same else Version((versions[-1].numbers[0] + 1 if versions else 1, 0, 0), about["preview"])
    )
    if not same:
        shutil.rmtree(scratch := folder / ".partial", ignore_errors=True)
        credits = [
            {"id": id, "attribution": case.attribution[: len(case.sources)]}
            for id, case in plan.by_id.items()
            if id in splits
        ]
        _write(scratch, about | {"version": str(version)}, rows, credits, assets.read)
        scratch.rename(folder / str(version))
    return Written(folder / str(version), not same, about["splits"], about["labelled_by"], dict(left_out))


def read_about(folder: Path) -> dict[str, Any]:
    try:
        about = json.loads((folder / FILE_NAME).read_bytes())
        check_format(str(folder / FILE_NAME), about["format"], FORMAT)
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise EditwrightError(f"{folder} is not a preference set, or is damaged. Choose another folder.") from error
    return about


def _placed(folder: Path) -> dict[str, str]:
    versions = released_versions(folder)
    return read_about(folder / str(versions[-1]))["images"] if versions else {}


def _splits(folder: Path, pairs: Sequence[Pair], test_share: float) -> dict[str, str]:
    """Samples that share a source stay together, and an image stays in the split in which it first appeared."""
    samples = {pair.case.id: ("", pair.case.sources) for pair in pairs}
    placed: Any = {image: "private" if split == "test" else "public" for image, split in _placed(folder).items()}
    parts = assign_parts(samples, placed, [], test_share, 0)
    if torn := [id for id, part in parts.items() if part is None]:
        raise EditwrightError(
            f"Sample {torn[0]} joins images of both earlier splits in {folder}. Choose another folder."
        )
    return {id: "test" if part == "private" else "train" for id, part in parts.items()}


def _row(plan: Plan, pair: Pair, terms: Terms) -> dict[str, Any]:
    case = pair.case.model_copy(update={"protocol": "pairwise"})
    # With the sources even where a judge would not see them, so that every row has the same images.
    request = replace(comparison(plan, case, pair.item, *pair.outputs, brief=True), with_source=True).request(plan)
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


def _write(
    folder: Path,
    about: dict[str, Any],
    rows: dict[str, list[dict[str, Any]]],
    credits: Sequence[dict[str, Any]],
    read: Callable[[str], bytes],
) -> None:
    quiet_libraries()
    import pyarrow as pa
    import pyarrow.parquet as pq
    from datasets import Features, Image, List, Value

    turns = List({"role": Value("string"), "content": Value("string")})
    kinds = {"images": List(Image()), "prompt": turns, "chosen": turns, "rejected": turns}
    schema = Features({name: kinds.get(name, Value("string")) for name in next(iter(rows.values()))[0]}).arrow_schema
    (folder / "data").mkdir(parents=True)
    files = {}
    for split, own in rows.items():
        with pq.ParquetWriter(scratch := folder / "data" / split, schema) as writer:
            for start in range(0, len(own), _GROUP_ROWS):
                group = [
                    row | {"images": [{"bytes": read(name), "path": name} for name in row["images"]]}
                    for row in own[start : start + _GROUP_ROWS]
                ]
                writer.write_table(pa.Table.from_pylist(group, schema))
        # The hash keeps `datasets` from serving another version's cache.
        files[split] = f"data/{split}-{digest_file(scratch)[:16]}.parquet"
        scratch.rename(folder / files[split])
    header = {
        "license": hub_license(about["license"]),
        "tags": ["image-editing", "preference", "editwright"],
        "configs": [{"config_name": "default", "data_files": [{"split": s, "path": p} for s, p in files.items()]}],
    }
    card = render(_CARD, about=about, text=as_markdown_text)
    write_atomically(folder / "README.md", f"---\n{yaml.safe_dump(header, sort_keys=False)}---\n\n{card}")
    write_atomically(folder / "ATTRIBUTION.csv", attribution(credits))
    write_atomically(folder / FILE_NAME, json.dumps(about | {"files": files}, indent=1, ensure_ascii=False))
    write_atomically(folder / checksums.FILE_NAME, checksums.checksum_text(checksums.checksums_of(folder)))
