"""The dataset card and the attribution table, from recorded facts."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from urllib.parse import urlsplit

import yaml

from ...core.formats.tables import csv_text
from ...core.formats.templates import as_markdown_text, render
from ...core.formats.words import count
from ...core.project.quality import Agreement
from ...core.samples.protocols import Protocols
from .manifest import Manifest
from .rows import Row

_TEMPLATE = Path(__file__).with_name("templates") / "card.md"
_HUB_LICENSES = re.compile(r"cc0-1\.0|cc-by(-nc)?(-sa|-nd)?-4\.0|mit|apache-2\.0")


def card(
    manifest: Manifest,
    rows: Sequence[Row],
    agreement: Sequence[Agreement],
    protocols: Protocols,
    derived: Mapping[str, int],
) -> str:
    """`derived` counts the samples whose source was made from their target, by the way."""
    configs = {"default": manifest.shard_names, **manifest.shards}
    header = {
        "pretty_name": manifest.name,
        "license": hub_license(manifest.license),
        "language": list(dict.fromkeys(code.split("-")[0] for code in manifest.languages)),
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
    measured = [row for row in rows if not protocols[row["protocol"]].needs_judge]
    body = render(
        _TEMPLATE,
        faces=faces,
        derived=derived,
        declared=_declared(manifest),
        agreement={row.round: row for row in agreement},
        sources=_sources(rows),
        citation=citation(manifest),
        manifest=manifest,
        descriptions={name: protocols[name].description for name in manifest.protocols},
        is_judged=len(measured) < len(rows),
        without_target=Counter(row["protocol"] for row in measured if not row["target_image"]),
        families=_families(rows),
        difficulties=_difficulties(manifest),
        skills=Counter(skill for sample in manifest.samples for skill in sample.skills),
        protocols={task: sorted({row["protocol"] for row in rows if row["task"] == task}) for task in counts["task"]},
        counts=counts,
        total=len(rows),
        text=as_markdown_text,
        counted=count,
    )
    return f"---\n{yaml.safe_dump(header, sort_keys=False, allow_unicode=True)}---\n\n{body}"


def hub_license(spdx: str) -> str:
    return spdx.lower() if _HUB_LICENSES.fullmatch(spdx.lower()) else "other"


def citation(manifest: Manifest) -> str:
    """A BibTeX entry for the release."""

    def tex(words: object) -> str:
        return re.sub(r"([&%$#_])", r"\\\1", re.sub(r"[{}\\`<>]", "", " ".join(str(words).split())))

    cited = manifest.citation
    fields = {
        "title": "{" + tex(manifest.name) + "}",
        "author": " and ".join(map(tex, cited.authors)),
        "year": cited.year,
        "url": re.sub(r"[{}`\s]", "", cited.url),
        "note": f"Version {manifest.version}, manifest {manifest.hash[:12]}",
    }
    key = re.sub(r"[^a-z0-9]+", "-", f"{manifest.name} {manifest.version}".lower()).strip("-")
    lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
    return f"@misc{{{key},\n{lines}}}"


def _families(rows: Sequence[Row]) -> dict[tuple[str, str], Counter[str]]:
    """For each family with its protocol, the number of samples of each difficulty."""
    families: dict[tuple[str, str], Counter[str]] = {}
    for row in rows:
        if row.get("family"):
            families.setdefault((row["family"], row["protocol"]), Counter())[row["difficulty"]] += 1
    return families


def _declared(manifest: Manifest) -> Counter[tuple[str, str]]:
    """For each declaration with its evidence, the number of samples that have an image under it."""
    counts: Counter[tuple[str, str]] = Counter()
    for sample in manifest.samples:
        counts.update(sorted({(image.people, image.evidence) for image in sample.declared}))
    return counts


def _difficulties(manifest: Manifest) -> dict[str, Counter[str | None]]:
    """For each task, the number of samples that a model judged to be of each difficulty."""
    tasks: dict[str, Counter[str | None]] = {}
    for sample in manifest.samples:
        if sample.is_rated:
            tasks.setdefault(sample.task, Counter())[sample.difficulty] += 1
    return tasks


def _sources(rows: Sequence[Row]) -> list[tuple[str, str, int]]:
    """Count distinct images by site and licence. Only the ten largest sites are named."""
    credits = {}
    for row in rows:
        images = [*row["source_images"], row["target_image"]]
        credits.update(zip(images, row["attribution"], strict=False))
    counts = Counter((urlsplit(credit["url"]).hostname or "", credit["license"]) for credit in credits.values())
    sites = {site for site, _ in Counter(site for site, _ in counts.elements()).most_common(10)}
    merged = Counter((site if site in sites else "other sites", license) for site, license in counts.elements())
    return [(site, license, count) for (site, license), count in merged.most_common()]


def attribution(rows: Sequence[Row]) -> str:
    """The text of ATTRIBUTION.csv, with a line for each image of each row."""
    credits = ({"id": row["id"], **credit} for row in rows for credit in row["attribution"])
    return csv_text(["id", "image", "license", "author", "url"], credits)
