"""Running an editor over a release. Each output is saved as it comes, and none is made twice."""

import json
import re
import threading
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from ...core.errors import EditwrightError
from ...core.formats.files import write_atomically
from ...core.formats.folders import kind_by_name
from ...core.formats.hashing import digest_bytes, digest_file
from ...core.models import CallFailed
from ...core.progress import in_parallel, progress
from ...release.contents.manifest import Manifest
from ...release.contents.rows import Row
from ...release.reading import rows_of
from ..benchmarks.outputs import LOG, generated_in, is_outdated
from ..benchmarks.plan import asked_of
from .editors import Editor

_GIVE_UP_AFTER = 10


@dataclass
class Generated:
    folder: Path
    made: int = 0
    kept: int = 0
    left: int = 0  # not tried in this run
    failed: dict[str, str] = field(default_factory=dict)


def folder_name(editor: Editor) -> str:
    return re.sub(r"[^\w.+-]+", "-", editor.name).strip(".-") or "model"


def generate(
    release: Path,
    manifest: Manifest,
    editor: Editor,
    folder: Path,
    *,
    language: str | None = None,
    explicit: bool = False,
    limit: int | None = None,
) -> Generated:
    """With `explicit`, an implicit instruction is given in its explicit version."""
    samples, result = {sample["id"]: sample for sample in manifest["samples"]}, Generated(folder)
    if language and (lacking := [id for id, sample in samples.items() if language not in sample["instructions"]]):
        raise EditwrightError(
            f'Sample {lacking[0]} has no instruction in "{language}". '
            f"The release has: {', '.join(manifest['languages'])}."
        )
    foreign = language not in (None, manifest["languages"][0])
    given = f"{'the explicit' if explicit else 'the'} instructions{f' in {language}' * foreign}" * (explicit or foreign)
    maker, saving = editor.name + f" with {given}" * bool(given), threading.Lock()
    made = generated_in(folder)
    files = {path.stem: path for path in folder.glob("*") if kind_by_name(path.name) == "image"}
    if others := {record["editor"] for id, record in made.items() if id in files} - {maker}:
        raise EditwrightError(f'{folder} holds outputs of "{min(others)}", not of "{maker}". Choose another --name.')
    outdated = {
        id
        for id in files.keys() & made.keys() & samples.keys()
        if is_outdated(made[id], asked_of(samples[id]), files[id])
    }
    due = [id for id in samples if id not in files or id in outdated]
    result.kept, due = len(samples) - len(due), set(due[:limit])

    def edit(row: Row) -> CallFailed | None:
        """It saves too, so that an image which arrives while the run is being stopped is not lost."""
        sample = samples[id := row["id"]]
        texts = sample["instructions"] | (sample["explicit_instructions"] if explicit else {})
        text = texts.get(language or manifest["languages"][0]) or row["instruction"]
        try:
            data = editor.edit([image["bytes"] for image in row["source_images"]], text)
        except CallFailed as failure:
            return failure
        with saving:
            if id in outdated:
                write_atomically(folder / ".earlier" / f"{id}-{digest_file(files[id])[:8]}.png", files[id].read_bytes())
            _save(folder, id, data, {"id": id, "asked": asked_of(sample), "editor": maker, "given": given})
            result.made += 1

    def rows() -> Iterator[Row]:
        columns = ["id", "instruction", "source_images"]
        yield from (row for row in (rows_of(release, manifest, columns) if due else ()) if row["id"] in due)

    with progress("Editing", len(due)) as advance, closing(in_parallel(edit, rows(), editor.concurrency)) as edited:
        for row, failure in edited:
            advance(1)
            if failure:
                result.failed[row["id"]] = str(failure)
                # Samples that a model always refuses must not keep a later run from the others.
                if len(result.failed) >= _GIVE_UP_AFTER and not (result.made or result.kept):
                    break
    if result.failed and not (result.made or result.kept):
        id, reason = next(iter(result.failed.items()))
        raise EditwrightError(f"{editor.name} made no output. For sample {id}: {reason}. Fix that and run this again.")
    result.left = len(samples) - result.kept - result.made - len(result.failed)
    return result


def _save(folder: Path, id: str, data: bytes, record: dict[str, str]) -> None:
    if not re.fullmatch(r"\w[\w.-]*", id):
        raise EditwrightError(
            f"The sample id {id!r} cannot be a file's name. Check the release with `editwright verify`."
        )
    write_atomically(folder / f"{id}.png", data)
    with (folder / LOG).open("a", encoding="utf-8") as log:
        log.write("\n" + json.dumps(record | {"sha256": digest_bytes(data)}))
