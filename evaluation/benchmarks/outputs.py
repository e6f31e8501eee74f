"""Reading each model's output for each sample, and saying what is wrong with the rest, before anything is spent."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from ...core.errors import EditwrightError
from ...core.formats.folders import shown
from ...core.images import UnreadableImage
from ...core.progress import cores, gathered
from ..statistics.intervals import MAX_MODELS
from .cases import Case
from .finding import LAYOUT, Found, check_no_shared_key, find_outputs
from .generation_log import Generation, LogEntry, generations, options_in_words, read_log
from .naming import OutputNames, as_path
from .pictures import Pictures

_NAMED = 4
_NUMBER = re.compile(r"[/(](\d{1,9})(\.\w+|\))$")  # in the label of a file, or of a row of an index


@dataclass
class Outputs:
    """What the models handed in."""

    assets: dict[str, dict[str, str]] = field(default_factory=dict)  # by model and sample
    unreadable: dict[str, dict[str, str]] = field(default_factory=dict)  # why, by model and sample
    stray: list[str] = field(default_factory=list)  # files that are no sample's output
    departures: list[str] = field(default_factory=list)  # from the release's own instructions
    controls: tuple[str, ...] = ()
    generated: dict[str, list[Generation]] = field(default_factory=dict)  # by model, if `generate` made its outputs
    files: dict[tuple[str, str], Path | bytes] = field(default_factory=dict)  # by model and sample; not of controls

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
            yield "  They match no scored sample. A file's name, or its `id` in an index, must be a sample's id."


def read_outputs(
    path: Path, cases: Sequence[Case], names: OutputNames, pictures: Pictures, results_folder: Path
) -> Outputs:
    """`path` is a folder or an index. `results_folder` is passed over, since it may lie among the outputs."""
    files, stray = _match_to_samples(find_outputs(path, names, results_folder))
    if not files:
        raise EditwrightError(f"{path} holds no model's outputs. {LAYOUT}")
    if len(files) > MAX_MODELS:
        raise EditwrightError(f"{path} has {len(files):,} models, and the limit is {MAX_MODELS}. {LAYOUT}")
    check_no_shared_key(stray, names)
    unmatched = [found.label for found in stray if found.image]
    if unmatched and not any(files.values()):
        first = names.listings[0]
        by_key = f" or MODEL/{as_path(first.key)}.png" if first.key else ""
        raise EditwrightError(
            f"No output in {path} is named for a sample, so nothing was judged. Expected, for example: "
            f"MODEL/{first.path}.png{by_key}. Found: {unmatched[0]}. Rename the files, name the column of ids with "
            "--map id=COLUMN, or list the files in a JSONL index with `id` and `path`."
        )
    _check_numbering(files, stray, names)
    outputs = Outputs({model: {} for model in sorted(files)}, stray=[found.label for found in stray])
    asked = {case.id: case.asked for case in cases}
    jobs = [(model, id) for model in sorted(files) for id in files[model] if id in asked]
    log_in = cache(read_log)

    def logged(model: str, id: str) -> LogEntry | None:
        found = files[model][id]
        assert found.image
        return log_in(found.image.parent).get(id) or log_in(found.home or found.image.parent).get(id)

    given = {(model, entry.given) for model, id in jobs if (entry := logged(model, id)) and entry.given}
    outputs.departures += [f"{model} was given {words}" for model, words in sorted(given)]
    for model in outputs.assets:
        made = generations(entry for id in files[model] if id in asked and (entry := logged(model, id)))
        if made:
            outputs.generated[model] = made
        ways = sorted({f"{one.editor} with {options_in_words(one.options)}" for one in made})
        if len(ways) > 1:
            outputs.departures.append(f"the outputs of {model} are a mix, from {' and from '.join(ways)}")

    def prepare(job: tuple[str, str]) -> str | UnreadableImage:
        model, id = job
        file = files[model][id].image
        assert file
        try:
            asset = pictures.prepare_file(file)
        except UnreadableImage as error:
            return UnreadableImage(file, f"{shown(file.name)} ({error.reason})")
        entry = logged(model, id)
        if entry and entry.is_outdated(asked[id], file):
            return UnreadableImage(file, f"{shown(file.name)} (it was generated for another version of the sample)")
        return asset

    outputs.files = {(model, id): file for model, id in jobs if (file := files[model][id].image)}
    prepared = gathered("Reading outputs", prepare, jobs, min(cores(), 8))
    for model, id in jobs:
        result = prepared[model, id]
        if isinstance(result, UnreadableImage):
            outputs.unreadable.setdefault(model, {})[id] = result.reason
        else:
            outputs.assets[model][id] = result
    return outputs


def _check_numbering(files: Mapping[str, Mapping[str, Found]], stray: Iterable[Found], names: OutputNames) -> None:
    """Outputs that count from 1 where the samples count from 0 would each be judged against the wrong sample."""
    first, last = names.listings[0].id, names.listings[-1].id
    past_the_end = {len(names.listings)}  # as `sample_index` counts
    if last.isdecimal():
        past_the_end = {int(last) + 1, *past_the_end}
    for found in stray:
        number = _NUMBER.search(found.label)
        own = files.get(found.model, {})
        if number and int(number[1]) in past_the_end and first not in own and last in own:
            raise EditwrightError(
                f"{found.model} has no output for the first sample, {first}, and has one past the last: {found.label}. "
                "So its numbers look one too high, and nothing was judged. Renumber them, or remove that output."
            )


def _match_to_samples(listed: Iterable[Found]) -> tuple[dict[str, dict[str, Found]], list[Found]]:
    """The outputs by model and sample, and the stray files."""
    files: dict[str, dict[str, Found]] = {}
    stray = []
    for found in listed:
        if found.model:
            files.setdefault(found.model, {})
        if found.model and found.image and found.sample:
            first = files[found.model].setdefault(found.sample, found)
            if first.image != found.image:
                raise EditwrightError(
                    f"{found.model} has two outputs for sample {found.sample}: {first.image} and {found.image}. "
                    "Keep one there, or choose in a JSONL index. Each model needs a folder directly under the outputs."
                )
        elif found.label:
            stray.append(found)
    return files, stray


def _first_few(names: Sequence[str]) -> str:
    listed = ", ".join(names[:_NAMED])
    return f"{listed} and {len(names) - _NAMED:,} more" if len(names) > _NAMED else listed
