"""The evaluation manifest: all that a score depends on, frozen."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ...core.errors import EditwrightError, check_format
from ...core.formats.hashing import digest
from ...core.models.prompting import Prompts
from ...core.samples.tasks import Task
from ...core.settings import Settings
from .rows import Row, frozen
from .rules import judging_rules, protocol_rules

FORMAT = 1
FILE_NAME = "manifest.json"

Manifest = dict[str, Any]

_OF_A_TASK = {"id", "name", "subset", "category", "images", "protocol", "rubric", "rubric_weights", "edit"}


def describe_release(
    settings: Settings,
    prompts: Prompts,
    tasks: Sequence[Task],
    rows: Sequence[Row],
    *,
    preview: bool,
    part: str,
    held_out: dict[str, Any] | None,
) -> Manifest:
    """The manifest before it has a version and shards. Equal `fingerprint`s mean equal releases."""
    body = {
        "format": FORMAT,
        "name": settings.name,
        "description": settings.release.description,
        "preview": preview,
        "part": part,
        "held_out": held_out,
        "canary": rows[0]["canary"],
        "citation": {
            "authors": list(settings.release.authors),
            "year": settings.release.year,
            "url": settings.release.repo and f"https://huggingface.co/datasets/{settings.release.repo}",
        },
        "license": settings.release.license,
        "languages": list(settings.languages),
        "review": {
            "solo": settings.review.solo,
            "rounds": [round.model_dump() for round in settings.review.active_rounds],
        },
        "judging": judging_rules(settings),
        "protocols": {name: protocol_rules(name, prompts) for name in sorted({task.protocol for task in tasks})},
        "tasks": [task.model_dump(include=_OF_A_TASK) for task in tasks],
    }
    samples = [frozen(row) for row in rows]
    fingerprint = digest(body, [(sample["id"], sample["content_hash"], sample["metadata_hash"]) for sample in samples])
    return body | {"fingerprint": fingerprint, "samples": samples}


def sealed(manifest: Manifest) -> Manifest:
    """With the hash of all its other keys, which results cite."""
    rest = {key: value for key, value in manifest.items() if key != "hash"}
    return {"hash": digest(rest), **rest}


def manifest_text(manifest: Manifest) -> str:
    """One line for each sample, which keeps a diff readable."""
    head = json.dumps({key: value for key, value in manifest.items() if key != "samples"}, indent=1, ensure_ascii=False)
    samples = ",\n  ".join(json.dumps(sample, ensure_ascii=False) for sample in manifest["samples"])
    return f'{head[:-2]},\n "samples": [\n  {samples}\n ]\n}}\n'


def read_manifest(release: Path) -> Manifest:
    path = release / FILE_NAME
    try:
        manifest = json.loads(path.read_bytes())
        check_format(str(path), manifest["format"], FORMAT)
    except OSError as error:
        raise EditwrightError(f"{release} has no {FILE_NAME}. Name a release, such as releases/v1.0.0.") from error
    except (ValueError, KeyError, TypeError) as error:
        raise EditwrightError(f"{path} is damaged. Restore it from a good copy of the release.") from error
    return manifest
