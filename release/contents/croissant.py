"""Croissant 1.0 metadata, with which `mlcroissant` reads a release."""

import json
import re
from collections.abc import Mapping
from typing import Any

from .card import citation
from .manifest import Manifest

_TERMS = (
    "citeAs",
    "column",
    "dataBiases",
    "dataCollection",
    "extract",
    "field",
    "fileObject",
    "fileProperty",
    "fileSet",
    "format",
    "includes",
    "isLiveDataset",
    "jsonPath",
    "key",
    "md5",
    "parentField",
    "path",
    "personalSensitiveInformation",
    "recordSet",
    "references",
    "regex",
    "repeated",
    "replace",
    "separator",
    "source",
    "subField",
    "transform",
)
_CONTEXT = {
    "@language": "en",
    "@vocab": "https://schema.org/",
    "sc": "https://schema.org/",
    "cr": "http://mlcommons.org/croissant/",
    "rai": "http://mlcommons.org/croissant/RAI/",
    "dct": "http://purl.org/dc/terms/",
    "conformsTo": "dct:conformsTo",
    "data": {"@id": "cr:data", "@type": "@json"},
    "dataType": {"@id": "cr:dataType", "@type": "@vocab"},
    "examples": {"@id": "cr:examples", "@type": "@json"},
    **{term: f"cr:{term}" for term in _TERMS},
}
_TEXTS = ("id", "subset", "task", "instruction", "rationale", "protocol", "license", "review")
_QUESTION = {"dimension": "sc:Text", "question": "sc:Text", "expected": "sc:Text", "weight": "sc:Float"}


def croissant(manifest: Manifest, shards: Mapping[str, str]) -> str:
    """`shards` gives each Parquet file's checksum."""
    cited = manifest.citation
    parquet = {"encodingFormat": "application/x-parquet"}
    texts = (*_TEXTS, "key") if manifest.imported_keys else _TEXTS
    texts = (*texts, *manifest.language_columns.values())
    if manifest.has_rendered:
        texts = (*texts, "family")
    if manifest.has_rendered or manifest.has_rated:
        texts = (*texts, "difficulty")
    fields = [
        *(_field(name, name, "sc:Text") for name in texts),
        _field("source_images", "source_images", "sc:ImageObject", "bytes") | {"repeated": True},
        _field("target_image", "target_image", "sc:ImageObject", "bytes"),
        {
            "@type": "cr:Field",
            "@id": "test/checklist",
            "repeated": True,
            "subField": [_field(f"checklist/{key}", "checklist", kind, key) for key, kind in _QUESTION.items()],
        },
    ]
    if manifest.has_rated:
        fields.append(_field("difficulty_reason", "difficulty_reason", "sc:Text"))
        fields.append(_field("skills", "skills", "sc:Text") | {"repeated": True})
    if manifest.has_declared:
        parts = [_field(f"declared/{key}", "declared", "sc:Text", key) for key in ("image", "people", "evidence")]
        fields.append({"@type": "cr:Field", "@id": "test/declared", "repeated": True, "subField": parts})
    described = {
        "@context": _CONTEXT,
        "@type": "sc:Dataset",
        "conformsTo": "http://mlcommons.org/croissant/1.0",
        "name": re.sub(r"[^A-Za-z0-9_.-]+", "_", manifest.name).strip("_") or "benchmark",
        "alternateName": manifest.name,
        "description": f"{manifest.description or 'An image-editing benchmark.'} ({manifest.canary})",
        "version": manifest.version[1:].removesuffix("-preview"),
        "license": _license_url(manifest.license),
        "url": cited.url,
        "creator": [{"@type": "sc:Person", "name": name} for name in cited.authors],
        "datePublished": str(cited.year) if cited.year else None,
        "citeAs": citation(manifest),
        "distribution": [
            *(
                {"@type": "cr:FileObject", "@id": name, "contentUrl": name, "sha256": sha, **parquet}
                for name, sha in shards.items()
            ),
            {"@type": "cr:FileSet", "@id": "shards", "includes": "data/*.parquet", **parquet},
        ],
        "recordSet": [{"@type": "cr:RecordSet", "@id": "test", "key": {"@id": "test/id"}, "field": fields}],
    }
    return json.dumps({key: value for key, value in described.items() if value}, indent=1, ensure_ascii=False) + "\n"


def _license_url(license: str) -> str:
    """A licence that SPDX has no page for keeps its name."""
    return f"https://spdx.org/licenses/{license}.html" if license and "Ref-" not in license else license


def _field(name: str, column: str, kind: str, json_path: str = "") -> dict[str, Any]:
    source = {"fileSet": {"@id": "shards"}, "extract": {"column": column}}
    if json_path:
        source["transform"] = {"jsonPath": json_path}
    return {"@type": "cr:Field", "@id": f"test/{name}", "dataType": kind, "source": source}
