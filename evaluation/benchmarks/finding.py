"""Finding outputs as inference scripts leave them: in folders, or listed in an index."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ...core.errors import EditwrightError
from ...core.formats.folders import file_named, is_hidden, kind_by_name, shown, walk
from ...core.formats.names import usual_spellings
from ...core.formats.nesting import parse_json
from ...core.formats.tables import Row, cell_text, read_table
from ...core.progress import notice
from .naming import OutputNames

LAYOUT = "Save each output as MODEL/SAMPLE_ID.png under one folder, or name a JSONL index."
_ALIASES = {
    **dict.fromkeys(("sample", "sample_id", "key", "task_id"), "id"),
    **dict.fromkeys(("result", "output", "image", "file_name", "editing_path", "candidates"), "path"),
}


@dataclass(frozen=True)
class Found:
    """Something among the outputs: an image, another file, or a model that may have no file at all."""

    model: str = ""
    sample: str | None = None
    image: Path | None = None
    label: str = ""  # how to name it if it is stray
    home: Path | None = None  # its model's folder
    name: str = ""  # by which its sample was looked for


def find_outputs(path: Path, names: OutputNames, results_folder: Path) -> list[Found]:
    if not path.exists():
        raise EditwrightError(f"{path} does not exist. {LAYOUT} `editwright generate` can make them.")
    if not path.is_dir():
        return list(_in_index(path, names))
    children = [child for child in sorted(path.iterdir()) if not is_hidden(child.name)]
    folders = [child for child in children if child.is_dir() and child.resolve() != results_folder.resolve()]
    files = [child for child in children if not child.is_dir()]
    if not folders and any(kind_by_name(file.name) == "image" for file in files):
        return list(in_model_folder(path, names, results_folder))
    by_folder = [list(in_model_folder(folder, names, results_folder)) for folder in folders]
    found = [entry for entries in by_folder for entry in entries]
    if _is_one_model(path, by_folder, names, results_folder):
        return list(in_model_folder(path, names, results_folder))
    indexes = [file for file in files if file.suffix.lower() == ".jsonl"]
    if indexes and not any(entry.sample for entry in found):
        return [entry for index in indexes for entry in _in_index(index, names)]
    return [Found(label=shown(file.name)) for file in files if not names.is_companion(file.name)] + found


def check_no_shared_key(listed: Iterable[Found], names: OutputNames) -> None:
    """An output that is named by a key of several samples would otherwise count as missing."""
    for found in listed:
        if found.image and found.name and not found.sample:
            names.check_unambiguous(found.name, found.label)


def in_model_folder(folder: Path, names: OutputNames, results_folder: Path | None = None) -> Iterator[Found]:
    model = shown(folder.name or folder.resolve().name)
    listed = walk(folder, [results_folder] if results_folder else [])
    entries = [entry for entry in listed if not is_hidden(posixpath.basename(entry.name))]
    images = {entry for entry in entries if entry.kind == "image" or "cannot be read" in entry.skip}
    # An empty folder is a model that has made nothing. One with only other files, such as logs, is no model.
    if entries and not images:
        yield Found(label=f"{model}/")
        return
    yield Found(model)
    for entry in entries:
        if not names.is_companion(entry.name):
            image = folder / entry.name if entry in images else None
            name = shown(entry.name)
            yield Found(model, names.sample_of(name), image, f"{model}/{name}", folder, name)


def _is_one_model(path: Path, by_folder: Sequence[Sequence[Found]], names: OutputNames, results_folder: Path) -> bool:
    """Whether the folders in `path` are one model's tasks, and not models. It is an error if that is unclear."""
    holding = [entries for entries in by_folder if any(entry.image for entry in entries)]
    if not holding:
        return False
    times = Counter(
        sample for entries in holding for sample in {entry.sample for entry in entries if entry.image} - {None}
    )
    shared = any(number > 1 for number in times.values())
    folders = [entries[0].model for entries in holding]
    # One folder alone is a model even if it is named like a task, unless the benchmark's own paths begin with it.
    if len(folders) == 1 and not any(listing.path.startswith(f"{folders[0]}/") for listing in names.listings):
        return False
    if all(map(names.is_folder, folders)):
        as_one = [
            entry.sample for entry in in_model_folder(path, names, results_folder) if entry.image and entry.sample
        ]
        return bool(as_one) and len(as_one) == len(set(as_one))
    answering = [entries[0].model for entries in holding if any(entry.sample for entry in entries)]
    if len(answering) > 1 and not shared and not _have_the_benchmarks_folders(holding, names):
        raise EditwrightError(
            f"The folders in {path} ({', '.join(answering[:4])}) have no sample in common, so they look like one "
            f"model's tasks and not like models. If so, name a folder that holds {path.resolve().name}. "
            "If they are models, list their files in a JSONL index with `model`, `id` and `path`."
        )
    return False


def _have_the_benchmarks_folders(by_folder: Sequence[Sequence[Found]], names: OutputNames) -> bool:
    """Whether each is laid out as a published benchmark lays out a model's folder, such as images/CATEGORY/."""
    paths = {listing.id: listing.path for listing in names.listings}
    outputs = [(entry, paths.get(entry.sample or "")) for entries in by_folder for entry in entries]
    return all("/" in path and entry.label.startswith(f"{entry.model}/{path}.") for entry, path in outputs if path)


def _in_index(index: Path, names: OutputNames) -> Iterator[Found]:
    rows = [single for row in read_table(index, ["path"], _ALIASES) for single in _one_for_each_model(index, row)]
    models = usual_spellings(row["model"] or index.stem for row in rows)
    for spelling, model in models.items():
        if spelling != model:
            notice(f'{index.name}: "{spelling}" is read as the model "{model}".')
    positions = {listing.position: listing.id for listing in names.listings}
    for row in rows:
        model = models[row["model"] or index.stem]
        where = f"{index.name}:{row.line}"
        if row["id"]:
            name = row["id"]
            sample = names.sample_named(name)
        elif re.fullmatch(r"\d{1,18}(\.0+)?", row["sample_index"]):
            name = row["sample_index"].partition(".")[0]
            if None in positions:
                raise EditwrightError(
                    f"{where}: `sample_index` counts the rows of CPI-Bench, and this release has another order. "
                    "Evaluate against the benchmark's own table, or give each row this release's `id`."
                )
            sample = positions.get(int(name))
        else:
            raise EditwrightError(f"{where}: this row names no sample. Give it `id` or `sample_index`.")
        if row["path"]:
            yield Found(model, sample, file_named(index.parent, row["path"]), f"{where} ({name})", name=row["id"])
        else:
            yield Found(model)


def _one_for_each_model(index: Path, row: Row) -> list[Row]:
    """GEditBench v2 lists every model's image in one row, as `candidates`."""
    if not row["path"].startswith("[{"):
        return [row]
    try:
        pairs = [(cell_text(entry["model"]), cell_text(entry["image"])) for entry in parse_json(row["path"])]
    except (ValueError, KeyError, TypeError):
        raise EditwrightError(
            f"{index.name}:{row.line}: each of its candidates needs a `model` and an `image`."
        ) from None
    return [Row(row.line, row.cells | {"model": model, "path": image}) for model, image in pairs]
