"""Finding each model's output for each sample, and what is wrong with the rest, before anything is spent."""

import json
import posixpath
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from ...core.errors import EditwrightError
from ...core.formats.folders import is_hidden, shown, walk
from ...core.formats.hashing import digest_file
from ...core.formats.tables import read_table
from ...core.images import UnreadableImage
from ...core.progress import cores, gathered
from .pictures import Pictures
from .plan import Case

LOG = ".generated.jsonl"  # what `generate` made each file from
_LAYOUT = "Save each output as MODEL/SAMPLE_ID.png under one folder, or name a JSONL index."
_ALIASES = {
    **dict.fromkeys(("sample", "sample_id", "key"), "id"),
    **dict.fromkeys(("result", "output", "image", "file_name"), "path"),
}


@dataclass
class Outputs:
    assets: dict[str, dict[str, str]] = field(default_factory=dict)  # by model and sample
    unreadable: dict[str, dict[str, str]] = field(default_factory=dict)  # why, by model and sample
    stray: list[str] = field(default_factory=list)
    departures: list[str] = field(default_factory=list)  # from the release's own instructions
    controls: tuple[str, ...] = ()

    def why_missing(self, model: str, sample: str) -> str:
        return self.unreadable.get(model, {}).get(sample, "there is no output")

    def lines(self, cases: Sequence[Case]) -> Iterator[str]:
        for model, own in self.assets.items():
            bad = self.unreadable.get(model, {})
            absent = [case.id for case in cases if case.id not in own and case.id not in bad]
            yield f"{model}: {len(own):,} of {len(cases):,} outputs."
            if absent:
                yield f"  {len(absent):,} missing: {_some(absent)}"
            if bad:
                yield f"  {len(bad):,} unreadable or outdated, and so missing: {_some([*bad.values()])}"
        if self.stray:
            yield f"{len(self.stray):,} stray, and left out: {_some(self.stray)}"
            yield "  A file's name must be its sample's id. Rename any that are outputs, or list them in a JSONL index."


def read_outputs(place: Path, cases: Sequence[Case], pictures: Pictures, ours: Path) -> Outputs:
    """`ours` is the folder of results, which may lie among the outputs."""
    if not place.exists():
        raise EditwrightError(f"{place} does not exist. {_LAYOUT} `editwright generate` can make them.")
    outputs, by_id = Outputs(), {case.id: case for case in cases}
    found: dict[str, dict[str, Path]] = {}
    ids = {case.id.casefold(): case.id for case in cases}
    for model, name, path, label in _in_folder(place, ids, ours) if place.is_dir() else _in_index(place, cases):
        own = found.setdefault(model, {}) if model else {}
        if not (model and path and (id := ids.get(name.casefold()))):
            outputs.stray += [label] * bool(label)
        elif own.setdefault(id, path) != path:
            raise EditwrightError(
                f"{model} has two outputs for sample {id}: {own[id]} and {path}. "
                "Keep one there, and give each model a folder of its own directly under the outputs."
            )
    if not found:
        raise EditwrightError(f"{place} holds no model's outputs. {_LAYOUT}")
    made = {folder: generated_in(folder) for folder in {path.parent for own in found.values() for path in own.values()}}
    for model, own in found.items():
        given = {made[path.parent][id]["given"] for id, path in own.items() if id in made[path.parent]} - {""}
        outputs.departures += [f"{model} was given {words}" for words in sorted(given)]

    def prepare(job: tuple[str, str]) -> str | UnreadableImage:
        model, id = job
        try:
            asset = pictures.prepare_file(path := found[model][id])
        except UnreadableImage as error:
            return error
        if (record := made[path.parent].get(id)) and is_outdated(record, by_id[id].asked, path):
            return UnreadableImage(path, "it was generated for another version of the sample")
        return asset

    jobs = [(model, id) for model in sorted(found) for id in found[model]]
    results = gathered("Reading outputs", prepare, jobs, min(cores(), 8))
    outputs.assets = {model: {} for model in sorted(found)}
    for model, id in jobs:
        if isinstance(result := results[model, id], str):
            outputs.assets[model][id] = result
        else:
            outputs.unreadable.setdefault(model, {})[id] = f"{shown(found[model][id].name)} ({result.reason})"
    return outputs


def generated_in(folder: Path) -> dict[str, dict[str, str]]:
    """The latest record for each sample. A line that a kill cut short is passed over."""
    records = {}
    for line in (folder / LOG).read_bytes().splitlines() if (folder / LOG).is_file() else ():
        with suppress(ValueError, KeyError, TypeError):
            record = json.loads(line)
            records[record["id"]] = {key: record[key] for key in ("asked", "editor", "given", "sha256")}
    return records


def is_outdated(record: Mapping[str, str], asked: str, path: Path) -> bool:
    """A file that was since replaced by hand is taken as it is."""
    return record["asked"] != asked and record["sha256"] == digest_file(path)


# A model, a sample's name, its file, and how to name it if it is stray.
Found = tuple[str, str, Path | None, str]


def _in_folder(folder: Path, ids: Mapping[str, str], ours: Path) -> Iterator[Found]:
    children = [child for child in sorted(folder.iterdir()) if not is_hidden(child.name)]
    models = [child for child in children if child.is_dir() and child.resolve() != ours.resolve()]
    # One model's own folder is taken for that model.
    if not models and any(child.stem.casefold() in ids for child in children):
        children, models = [], [folder]
    yield from (("", "", None, shown(child.name)) for child in children if not child.is_dir())
    for path in models:
        model = shown(path.name or path.resolve().name)
        entries = [entry for entry in walk(path, [ours]) if not is_hidden(posixpath.basename(entry.name))]
        images = {entry for entry in entries if entry.kind == "image" or "cannot be read" in entry.skip}
        # An empty folder is a model that has made nothing. One with only other files, such as logs, is no model.
        yield (model, "", None, "") if images or not entries else ("", "", None, f"{model}/")
        for entry in entries if images else ():
            name = posixpath.splitext(posixpath.basename(entry.name))[0]
            yield model, name, path / entry.name if entry in images else None, f"{model}/{shown(entry.name)}"


def _in_index(index: Path, cases: Sequence[Case]) -> Iterator[Found]:
    for row in read_table(index, ["path"], _ALIASES):
        model, id, where = row["model"] or index.stem, row["id"], f"{index.name}:{row.line}"
        if not id and row["sample_index"].isdecimal():
            id = cases[number].id if (number := int(row["sample_index"])) < len(cases) else row["sample_index"]
        if not id:
            raise EditwrightError(f"{where}: this row names no sample. Give it `id` or `sample_index`.")
        path = index.parent / row["path"].replace("\\", "/") if row["path"] else None
        yield model, id, path, f"{where} ({id})" * bool(path)


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:4]) + f" and {len(names) - 4:,} more" * (len(names) > 4)
