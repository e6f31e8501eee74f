"""Stage 2's page: the funnel, a map, coverage, and contact sheets. It shows images that are not yet anonymised."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..core.formats.files import write_atomically
from ..core.formats.hashing import digest, digest_bytes
from ..core.formats.templates import render
from ..core.images import UnreadableImage, data_url, decode
from ..core.progress import cores, in_parallel
from ..core.project import OpenProject
from ..core.project.status import sample_statuses
from ..core.samples.records import Sample
from ..core.samples.tasks import Task
from ..core.workspace.catalog import SourceFile
from .selection.coverage import coverage, flat_map, random_coverage
from .selection.pools import Pools
from .sources.listing import addresser
from .sources.reading import Reader, order

_PAGE = Path(__file__).with_name("pages") / "collect.html"
_PICKS, _COPIES, _REJECTS = 24, 36, 12
_SAMPLE = 3000
_THUMBNAIL = 200


def kind_of(reason: str) -> str:
    """A reason without its figures."""
    return reason.split(":")[0].split(" (")[0]


def write_report(project: OpenProject, pools: Pools, files: Sequence[SourceFile]) -> Path:
    """Written again only when it would change."""
    path, tasks = project.reports / "collect.html", project.tasks()
    live = [
        status.sample
        for status in sample_statuses(project)
        if status.live and all(p.image in pools.files for p in status.sample.sources)
    ]
    seen = digest_bytes("".join(f"{file.image}{file.path}{file.reason}" for file in files).encode())
    key = digest(seen, [s.id for s in live], repr(tasks), repr(project.settings.collect))
    if path.exists() and project.db.fact("collect-report") == key:
        return path
    picks = {id: [sample for sample in live if sample.task == id] for id in tasks}
    by_path = {file.path: file for file in pools.files.values()}
    # The least certain matches are the ones to look at.
    near = sorted((f for f in files if f.status == "duplicate" and f.score != 1), key=lambda file: file.score or 0)
    copies = [(by_path[file.duplicate_of], file) for file in near if file.duplicate_of in by_path][:_COPIES]
    rejects: dict[str, list[SourceFile]] = defaultdict(list)
    for file in files:
        if file.status == "rejected":
            rejects[kind_of(file.reason)].append(file)
    shown = [pools.files[p.image] for own in picks.values() for sample in own[:_PICKS] for p in sample.sources]
    shown += [file for pair in copies for file in pair]
    shown += [
        file
        for kind, own in rejects.items()
        if kind not in ("unsafe", "withdrawn")
        for file in own[:_REJECTS]
        if file.image
    ]
    statuses = Counter(file.status for file in files)
    readable = len(files) - statuses["skipped"]
    funnel = {
        "Files": len(files),
        "Images": readable,
        "Passed screening": readable - statuses["rejected"],
        "Distinct": statuses["ok"],
        "Picked": len({picture.image for sample in live for picture in sample.sources}),
    }
    page = render(
        _PAGE,
        title=f"{project.settings.name}: image pools",
        funnel=funnel,
        dots=_dots(pools, live, list(tasks)),
        tasks=[_task(project, pools, task, picks[id]) for id, task in tasks.items()],
        copies=copies,
        near=len(near),
        exact=statuses["duplicate"] - len(near),
        rejects=[
            (kind, len(own), own[:_REJECTS]) for kind, own in sorted(rejects.items(), key=lambda item: -len(item[1]))
        ],
        thumbnails=_thumbnails(project, shown),
        files=pools.files,
    )
    write_atomically(path, page, 0o600)
    project.db.set_fact("collect-report", key)
    return path


def _task(project: OpenProject, pools: Pools, task: Task, samples: Sequence[Sample]) -> dict[str, Any]:
    pool, firsts = (
        pools.of(task, task.roles[0] if task.roles else None),
        [sample.sources[0].image for sample in samples],
    )
    values = {"task": task, "pool": len(pool), "picked": len(samples), "samples": samples[:_PICKS], "ours": None}
    if pool and firsts:
        # Images are in order of their hashes, so any stretch of them is a random sample.
        judged, drawn = (
            pools.embeddings.of_images(part) for part in (pool[:_SAMPLE], pool[-max(_SAMPLE, 4 * len(firsts)) :])
        )
        values["ours"] = coverage(judged, pools.embeddings.of_images(firsts))
        values["random"] = random_coverage(judged, drawn, len(firsts), project.settings.seed)
    return values


def _dots(pools: Pools, live: Sequence[Sample], tasks: list[str]) -> list[tuple[float, float, int | None, str]]:
    """Each with its task's number if it is a pick."""
    picked = {picture.image: tasks.index(sample.task) for sample in live for picture in sample.sources}
    images = [image for image in sorted(pools.files)[:_SAMPLE] if image not in picked] + sorted(picked)[:_SAMPLE]
    points = flat_map(pools.embeddings.of_images(images)).tolist()
    return [(x, y, picked.get(image), pools.files[image].path) for image, (x, y) in zip(images, points, strict=True)]


def _thumbnails(project: OpenProject, files: Sequence[SourceFile]) -> dict[str | None, str]:
    address_of = addresser(project)

    def read(file: SourceFile) -> tuple[SourceFile, bytes]:
        with suppress(UnreadableImage):
            return file, reader.read(address_of(file))
        return file, b""

    def shrink(loaded: tuple[SourceFile, bytes]) -> str:
        with suppress(UnreadableImage):
            return data_url(decode(loaded[1], _THUMBNAIL).image, 70)
        return ""

    with Reader() as reader:
        loaded = map(read, sorted(set(files), key=lambda file: order(address_of(file))))
        return {file.image: link for (file, _), link in in_parallel(shrink, loaded, min(cores(), 8))}
