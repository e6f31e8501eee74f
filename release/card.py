"""The dataset card and the attribution table, from recorded facts."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import yaml

from ..core.tables import csv_text
from ..core.templates import render
from .manifest import Manifest
from .rows import Row

_TEMPLATE = Path(__file__).with_name("templates") / "card.md"
_HUB_LICENSES = re.compile(r"cc0-1\.0|cc-by(-nc)?(-sa|-nd)?-4\.0|mit|apache-2\.0")


def card(manifest: Manifest, rows: Sequence[Row]) -> str:
    shards = manifest["shards"]
    configs = {"default": [name for names in shards.values() for name in names], **shards}
    license = manifest["license"].lower()
    header = {
        "pretty_name": manifest["name"],
        "license": license if _HUB_LICENSES.fullmatch(license) else "other",
        "language": list(dict.fromkeys(code.split("-")[0] for code in manifest["languages"])),
        "task_categories": ["image-to-image"],
        "tags": ["image-editing", "benchmark", "editwright"],
        "configs": [
            {"config_name": name, "data_files": [{"split": "test", "path": list(paths)}]}
            for name, paths in configs.items()
        ],
    }
    counts = {
        key: Counter(row[key] for row in rows) for key in ("task", "license", "review", "drafted_by", "anonymization")
    }
    faces = {key: sum(row["faces"][key] for row in rows) for key in ("swapped", "blurred")}
    faces["checked"] = sum(row["faces"]["checked"] for row in rows if row["anonymization"].startswith("swap:"))
    body = render(_TEMPLATE, faces=faces, manifest=manifest, counts=counts, total=len(rows), text=_as_text)
    return f"---\n{yaml.safe_dump(header, sort_keys=False, allow_unicode=True)}---\n\n{body}"


def attribution(rows: Sequence[Row]) -> str:
    credits = ({"id": row["id"], **credit} for row in rows for credit in row["attribution"])
    return csv_text(["id", "image", "license", "author", "url"], credits)


def _as_text(words: str) -> str:
    """Users' words on one line, with nothing that Markdown would act on."""
    return re.sub(r"([\\`*_\[\]<>|#$~&!])", r"\\\1", " ".join(words.split()))
