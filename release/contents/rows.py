"""A sample as a row of the data set."""

import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from ...core.formats.evidence import CREDENTIAL
from ...core.formats.hashing import digest, digest_bytes
from ...core.project.declarations import kinds_of
from ...core.samples.protocols import Protocol
from ...core.samples.records import Content, Declaration, Rendering
from ...core.workspace.catalog import SourceFile
from ..building.gates import Entry
from .manifest import DIFFICULTY_FIELDS, DeclaredImage, ManifestSample

Row = dict[str, Any]  # as pyarrow takes and gives it; `shards.features` has its columns

_METADATA = (
    "subset",
    "category",
    "task",
    "instruction",
    "license",
    "attribution",
    "review",
    "drafted_by",
    "anonymization",
    "faces",
    "canary",
)
_ADDRESS = re.compile(r"[\s,]*[<(]?(mailto:)?[\w.+-]+@[\w-]+(\.[\w-]+)+[>)]?")


def row_of(entry: Entry, protocol: type[Protocol], language: str, canary: str) -> Row:
    """Make a row with asset names in place of images. `instruction` is in `language`, if the sample has it."""
    content = entry.revision.content
    roles = _roles(len(entry.sources))
    return {
        "id": entry.id,
        "subset": entry.task.subset,
        "category": entry.task.category,
        "task": entry.task.id,
        "instruction": content.instructions.get(language) or content.instruction,
        "instructions": [{"language": code, "text": text} for code, text in content.instructions.items()],
        "explicit_instructions": [{"language": code, "text": text} for code, text in content.explicit.items()],
        "rationale": content.rationale or None,
        "consistency": (content.consistency or entry.task.consistency) if protocol.uses_consistency else None,
        "source_images": list(entry.sources),
        "target_image": entry.target,
        "checklist": [{"id": f"q{n}", **item.model_dump()} for n, item in enumerate(content.checklist, 1)],
        "protocol": entry.protocol,
        "license": " AND ".join(sorted({file.license for file in entry.credits})),
        "attribution": [credit_of(role, file) for role, file in zip(roles, entry.credits, strict=False)],
        "review": entry.review,
        "drafted_by": entry.drafted_by,
        "anonymization": _anonymization(entry),
        "faces": {
            "swapped": entry.clearance.swapped,
            "blurred": entry.clearance.blurred,
            "checked": entry.faces_checked,
        },
        "canary": canary,
    }


def _roles(sources: int) -> list[str]:
    return [f"source-{number}" for number in range(1, sources + 1)] + ["target"]


def _anonymization(entry: Entry) -> str:
    """`no-face` and `exclude` promise that no face is shown, so a sample with a declared image has neither."""
    if entry.declared and not entry.clearance.method.startswith("swap:"):
        return f"declared:{kinds_of(entry.declared.values())}"
    return entry.clearance.method


def declared_images(sources: int, declared: Mapping[int, Declaration]) -> tuple[DeclaredImage, ...]:
    """Name each declaration's image as `attribution` does, in a sample with this many sources."""
    roles = _roles(sources)
    return tuple(
        DeclaredImage(image=roles[index], people=declaration.people, evidence=declaration.evidence)
        for index, declaration in declared.items()
    )


def declared_column(entry: Entry) -> Row:
    """The further column of a release in which some people are declared synthetic or consented."""
    return {"declared": [image.model_dump() for image in declared_images(len(entry.sources), entry.declared)]}


def rendering_columns(rendering: Rendering | None) -> Row:
    """The further columns of a release that has rendered samples."""
    if rendering is None:
        return {"family": None, "difficulty": None, "readings": []}
    return rendering.model_dump(mode="json", include={"family", "difficulty", "readings"})


def difficulty_columns(content: Content) -> Row:
    """The further columns of a release in which a model judged the difficulty of some samples."""
    challenge = content.challenge
    return {
        "difficulty": content.difficulty,
        "difficulty_reason": (challenge.why or None) if challenge else None,
        "skills": list(dict.fromkeys(challenge.skills)) if challenge else [],
    }


def instruction_columns(row: Row, columns: Mapping[str, str]) -> Row:
    """A row's instruction in each language, or None. `columns` names each language's column."""
    texts = {item["language"]: item["text"] for item in row["instructions"]}
    return {column: texts.get(code) for code, column in columns.items()}


def manifest_sample(row: Row) -> ManifestSample:
    """What the manifest keeps of a row, whose images are asset names or Parquet's bytes."""
    target = row["target_image"]
    scored: dict[str, Any] = {
        "instructions": {item["language"]: item["text"] for item in row["instructions"]},
        "source_sha256": [_image_hash(image) for image in row["source_images"]],
        "target_sha256": _image_hash(target) if target else None,
        "checklist": [item | {"weight": float(item["weight"])} for item in row["checklist"]],
        "protocol": row["protocol"],
        "explicit_instructions": {item["language"]: item["text"] for item in row["explicit_instructions"]},
        "rationale": row["rationale"],
        "consistency": row["consistency"],
    }
    if row.get("readings"):
        scored["readings"] = row["readings"]
    drawn_as = [row["family"], row["difficulty"]] if row.get("family") else []
    tags = {key: row[key] for key in ("family", "declared", *DIFFICULTY_FIELDS) if row.get(key)}
    return ManifestSample(
        id=row["id"],
        subset=row["subset"],
        task=row["task"],
        content_hash=digest(scored),
        metadata_hash=digest([*(row[key] for key in _METADATA), *drawn_as]),
        key=row.get("key"),
        **tags,
        **scored,
    )


def _image_hash(image: str | dict[str, bytes]) -> str:
    return image.partition(".")[0] if isinstance(image, str) else digest_bytes(image["bytes"])


def credit_of(role: str, file: SourceFile) -> dict[str, str]:
    """An image's credit as it is released."""
    return {
        "image": role,
        "license": file.license,
        "author": _ADDRESS.sub("", file.author).strip(),
        "url": _public_url(file.url),
    }


def _public_url(url: str) -> str:
    """Strip any login or signature from a web address. Anything else may be a local path, and is dropped."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return ""
    if parts.scheme not in ("http", "https"):
        return ""
    query = "" if CREDENTIAL.search(parts.query) else parts.query
    return parts._replace(netloc=parts.netloc.rpartition("@")[2], query=query).geturl()
