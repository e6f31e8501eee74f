"""Finding each model's output for each sample, and what is wrong with the rest, before anything is spent."""

import posixpath
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ...core.errors import EditwrightError
from ...core.formats.folders import file_named, is_hidden, shown, walk
from ...core.formats.names import KnownNames, usual_spellings
from ...core.formats.tables import read_table
from ...core.images import UnreadableImage
from ...core.progress import cores, gathered, notice
from ..statistics.intervals import MAX_MODELS
from .cases import Case
from .generation_log import read_log
from .pictures import Pictures

_LAYOUT = "Save each output as MODEL/SAMPLE_ID.png under one folder, or name a JSONL index."
_ALIASES = {
    **dict.fromkeys(("sample", "sample_id", "key"), "id"),
    **dict.fromkeys(("result", "output", "image", "file_name"), "path"),
}
_NAMED = 4


@dataclass
class Outputs:
    """What the models handed in."""

    assets: dict[str, dict[str, str]] = field(default_factory=dict)  # by model and sample
    unreadable: dict[str, dict[str, str]] = field(default_factory=dict)  # why, by model and sample
    stray: list[str] = field(default_factory=list)  # files that are no sample's output
    departures: list[str] = field(default_factory=list)  # from the release's own instructions
    controls: tuple[str, ...] = ()

    def why_missing(self, model: str, sample: str) -> str:
        return self.unreadable.get(model, {}).get(sample, "there is no output")

    def lines(self, cases: Sequence[Case]) -> Iterator[str]:
        """Tell a person how complete each model's outputs are."""
        for model, assets in self.assets.items():
            bad = self.unreadable.get(model, {})
            absent = [case.id for case in cases if case.id not in assets and case.id not in bad]
            yield f"{model}: {len(assets):,} of {len(cases):,} outputs."
            if absent:
                yield f"  {len(absent):,} missing: {_first_few(absent)}"
            if bad:
                yield f"  {len(bad):,} unreadable or outdated, and so missing: {_first_few([*bad.values()])}"
        if self.stray:
            yield f"{len(self.stray):,} stray, and left out: {_first_few(self.stray)}"
            yield "  A file's name must be its sample's id. Rename any that are outputs, or list them in a JSONL index."


@dataclass(frozen=True)
class _Listed:
    """Something among the outputs: an image, another file, or a model that may have no file at all."""

    model: str = ""
    sample: str = ""  # as its name has it
    image: Path | None = None
    label: str = ""  # how to name it if it is stray


def read_outputs(path: Path, cases: Sequence[Case], pictures: Pictures, results_folder: Path) -> Outputs:
    """`path` is a folder or an index. `results_folder` is passed over, since it may lie among the outputs."""
    if not path.exists():
        raise EditwrightError(f"{path} does not exist. {_LAYOUT} `editwright generate` can make them.")
    if path.is_dir():
        listed = _in_folder(path, {case.id.casefold() for case in cases}, results_folder)
    else:
        listed = _in_index(path, cases)
    files, stray = _match_to_samples(listed, cases)
    if not files:
        raise EditwrightError(f"{path} holds no model's outputs. {_LAYOUT}")
    if len(files) > MAX_MODELS:
        raise EditwrightError(f"{path} has {len(files):,} models, and the limit is {MAX_MODELS}. {_LAYOUT}")
    outputs = Outputs({model: {} for model in sorted(files)}, stray=stray)

    folders = {file.parent for by_sample in files.values() for file in by_sample.values()}
    logs = {folder: read_log(folder) for folder in folders}
    for model, by_sample in files.items():
        given = {logs[file.parent][id].given for id, file in by_sample.items() if id in logs[file.parent]}
        outputs.departures += [f"{model} was given {words}" for words in sorted(given) if words]
    asked = {case.id: case.asked for case in cases}

    def prepare(job: tuple[str, str]) -> str | UnreadableImage:
        model, id = job
        file = files[model][id]
        try:
            asset = pictures.prepare_file(file)
        except UnreadableImage as error:
            return error
        entry = logs[file.parent].get(id)
        if entry and entry.is_outdated(asked[id], file):
            return UnreadableImage(file, "it was generated for another version of the sample")
        return asset

    jobs = [(model, id) for model in sorted(files) for id in files[model]]
    prepared = gathered("Reading outputs", prepare, jobs, min(cores(), 8))
    for model, id in jobs:
        result = prepared[model, id]
        if isinstance(result, UnreadableImage):
            outputs.unreadable.setdefault(model, {})[id] = f"{shown(files[model][id].name)} ({result.reason})"
        else:
            outputs.assets[model][id] = result
    return outputs


def _match_to_samples(listed: Iterable[_Listed], cases: Sequence[Case]) -> tuple[dict[str, dict[str, Path]], list[str]]:
    """The files by model and sample, and the labels of the stray ones."""
    ids = {case.id.casefold(): case.id for case in cases}
    files: dict[str, dict[str, Path]] = {}
    stray = []
    for entry in listed:
        if entry.model:
            files.setdefault(entry.model, {})
        id = ids.get(entry.sample.casefold())
        if entry.model and entry.image and id:
            first = files[entry.model].setdefault(id, entry.image)
            if first != entry.image:
                raise EditwrightError(
                    f"{entry.model} has two outputs for sample {id}: {first} and {entry.image}. "
                    "Keep one there, and give each model a folder of its own directly under the outputs."
                )
        elif entry.label:
            stray.append(entry.label)
    return files, stray


def _in_folder(folder: Path, folded_ids: Collection[str], results_folder: Path) -> Iterator[_Listed]:
    children = [child for child in sorted(folder.iterdir()) if not is_hidden(child.name)]
    models = [child for child in children if child.is_dir() and child.resolve() != results_folder.resolve()]
    if not models and any(child.stem.casefold() in folded_ids for child in children):
        yield from _in_model_folder(folder, results_folder)  # It is one model's own folder.
        return
    yield from (_Listed(label=shown(child.name)) for child in children if not child.is_dir())
    for model_folder in models:
        yield from _in_model_folder(model_folder, results_folder)


def _in_model_folder(folder: Path, results_folder: Path) -> Iterator[_Listed]:
    model = shown(folder.name or folder.resolve().name)
    entries = [entry for entry in walk(folder, [results_folder]) if not is_hidden(posixpath.basename(entry.name))]
    images = {entry for entry in entries if entry.kind == "image" or "cannot be read" in entry.skip}
    # An empty folder is a model that has made nothing. One with only other files, such as logs, is no model.
    if entries and not images:
        yield _Listed(label=f"{model}/")
        return
    yield _Listed(model)
    for entry in entries:
        sample = posixpath.splitext(posixpath.basename(entry.name))[0]
        yield _Listed(model, sample, folder / entry.name if entry in images else None, f"{model}/{shown(entry.name)}")


def _in_index(index: Path, cases: Sequence[Case]) -> Iterator[_Listed]:
    rows = read_table(index, ["path"], _ALIASES)
    models = usual_spellings(row["model"] or index.stem for row in rows)
    for spelling, model in models.items():
        if spelling != model:
            notice(f'{index.name}: "{spelling}" is read as the model "{model}".')
    samples = KnownNames("sample", (case.id for case in cases))
    for row in rows:
        model = models[row["model"] or index.stem]
        where = f"{index.name}:{row.line}"
        id = samples.find(row["id"], where) or row["id"]
        if not id and re.fullmatch(r"\d{1,18}(\.0+)?", row["sample_index"]):
            number = int(row["sample_index"].partition(".")[0])
            id = cases[number].id if number < len(cases) else row["sample_index"]
        if not id:
            raise EditwrightError(f"{where}: this row names no sample. Give it `id` or `sample_index`.")
        if row["path"]:
            yield _Listed(model, id, file_named(index.parent, row["path"]), f"{where} ({id})")
        else:
            yield _Listed(model)


def _first_few(names: Sequence[str]) -> str:
    listed = ", ".join(names[:_NAMED])
    return f"{listed} and {len(names) - _NAMED:,} more" if len(names) > _NAMED else listed
