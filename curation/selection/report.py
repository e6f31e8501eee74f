"""Stage 2's page: the funnel, a map, coverage, and contact sheets. It shows images that are not yet anonymised."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ...core.formats.files import write_atomically
from ...core.formats.hashing import digest, digest_bytes
from ...core.formats.templates import render
from ...core.images import UnreadableImage, data_url, decode
from ...core.progress import cores, in_parallel
from ...core.project import OpenProject
from ...core.project.status import sample_statuses
from ...core.samples.records import Sample
from ...core.samples.tasks import Task
from ...core.workspace.catalog import SourceFile
from ..sources.listing import addresser
from ..sources.reading import Reader, order
from .coverage import Coverage, coverage, flat_map, random_coverage
from .experience import Experience
from .overview import Overview, Supply
from .pools import Pools

_PAGE = Path(__file__).with_name("pages") / "collect.html"
# How many are shown: picks for each task, pairs of copies, and rejected files for each reason.
_PICKS = 24
_COPIES = 36
_REJECTS = 12
_SAMPLE = 3000
_THUMBNAIL = 200


@dataclass(frozen=True)
class _TaskSummary:
    """A task's line on the page: its supply, its picks, and their coverage beside that of random picks."""

    task: Task
    supply: Supply
    pool: int
    samples: Sequence[Sample]
    ours: Coverage | None
    random: Coverage | None


def rejection_kind(reason: str) -> str:
    """A reason without its figures."""
    return reason.split(":")[0].split(" (")[0]


def write_report(project: OpenProject, pools: Pools, files: Sequence[SourceFile], state: Overview) -> Path:
    """Write the page, unless it would come out as it is."""
    path = project.reports / "collect.html"
    tasks = project.tasks()
    statuses = sample_statuses(project)
    live = [
        status.sample
        for status in statuses
        if status.live and all(picture.image in pools.files for picture in status.sample.sources)
    ]
    files_hash = digest_bytes("".join(f"{file.image}{file.path}{file.reason}" for file in files).encode())
    key = digest(files_hash, repr(state), repr(tasks), repr(project.settings.collect))
    if path.exists() and project.db.fact("collect-report") == key:
        return path
    picks = {id: [sample for sample in live if sample.task == id] for id in tasks}
    by_path = {file.path: file for file in pools.files.values()}
    # The least certain matches are the ones to look at.
    near = sorted(
        (file for file in files if file.status == "duplicate" and file.score != 1), key=lambda file: file.score or 0
    )
    copies = [(by_path[file.duplicate_of], file) for file in near if file.duplicate_of in by_path][:_COPIES]
    rejects = _rejects_by_kind(files)
    shown = [file for pair in copies for file in pair]
    for samples in picks.values():
        for sample in samples[:_PICKS]:
            shown += [pools.files[picture.image] for picture in sample.sources]
    for kind, rejected in rejects.items():
        # What fails screening never reaches the classifier, so with one, no rejected image is known to be safe.
        if kind not in ("unsafe", "withdrawn") and not project.settings.collect.unsafe_model:
            shown += [file for file in rejected[:_REJECTS] if file.image]
    picking = [supply for supply in state.tasks if not tasks[supply.id].families]
    page = render(
        _PAGE,
        title=f"{project.settings.name}: image pools",
        funnel=_funnel(files, live),
        dots=_dots(pools, live, list(tasks)),
        tasks=[_task(project, pools, tasks[supply.id], supply, picks[supply.id]) for supply in picking],
        picks={pick.id: pick for pick in state.picks},
        copies=copies,
        near=len(near),
        exact=sum(file.status == "duplicate" for file in files) - len(near),
        rejects=[(kind, len(rejected), rejected[:_REJECTS]) for kind, rejected in rejects.items()],
        thumbnails=_thumbnails(project, shown),
        files=pools.files,
    )
    write_atomically(path, page, 0o600)
    project.db.set_fact("collect-report", key)
    return path


def _rejects_by_kind(files: Sequence[SourceFile]) -> dict[str, list[SourceFile]]:
    """The rejected files under each kind of reason, the commonest first."""
    rejects: dict[str, list[SourceFile]] = defaultdict(list)
    for file in files:
        if file.status == "rejected":
            rejects[rejection_kind(file.reason)].append(file)
    return dict(sorted(rejects.items(), key=lambda item: -len(item[1])))


def _funnel(files: Sequence[SourceFile], live: Sequence[Sample]) -> dict[str, int]:
    statuses = Counter(file.status for file in files)
    readable = len(files) - statuses["skipped"]
    return {
        "Files": len(files),
        "Images": readable,
        "Passed screening": readable - statuses["rejected"],
        "Distinct": statuses["ok"],
        "Picked": len({picture.image for sample in live for picture in sample.sources}),
    }


def _task(project: OpenProject, pools: Pools, task: Task, supply: Supply, samples: Sequence[Sample]) -> _TaskSummary:
    pool = sorted(pools.ranking(task, 0, Experience.none(task)).images)
    firsts = [sample.sources[0].image for sample in samples]
    ours = random = None
    if pool and firsts:
        # Images are in order of their hashes, so any stretch of them is a random sample.
        judged = pools.embeddings.of_images(pool[:_SAMPLE])
        drawn = pools.embeddings.of_images(pool[-max(_SAMPLE, 4 * len(firsts)) :])
        ours = coverage(judged, pools.embeddings.of_images(firsts))
        random = random_coverage(judged, drawn, len(firsts), project.settings.seed)
    return _TaskSummary(task, supply, len(pool), samples[:_PICKS], ours, random)


def _dots(pools: Pools, live: Sequence[Sample], tasks: list[str]) -> list[tuple[float, float, int | None, str]]:
    """The map's points: x, y, the task's number if the image is a pick, and its path."""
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
