"""Filling the tasks that name families. Each sample enters the ledger finished, as an imported one does."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from itertools import islice

from ...core.errors import EditwrightError
from ...core.formats.hashing import digest
from ...core.images import encode
from ...core.progress import progress
from ...core.project import OpenProject
from ...core.project.status import sample_statuses, vacancies
from ...core.samples.records import Content, Drafting, Origin, Picture, Rendering, Revision, Sample
from ...core.samples.tasks import family_name
from ...core.workspace.catalog import RENDERED, SourceFile
from .drawing import Drawing, draw_one
from .naming import load_family
from .samples import Rendered
from .seeds import SECRET_SEED, seed_of

_LICENSE = "CC0-1.0"


def render_due(project: OpenProject, only: Collection[str] | None = None) -> int:
    """Draw a sample for each free place, and say how many that was. With `only`, other tasks get nothing."""
    tasks = {id: task for id, task in project.tasks().items() if task.families and (only is None or id in only)}
    if not tasks:
        return 0
    statuses = sample_statuses(project)
    free = {id: places for id, places in vacancies(statuses, tasks).items() if places}
    if not free:
        return 0
    seed = seed_of(project, secret=bool(project.settings.release.held_out))
    ranks = Counter(status.sample.task for status in statuses)
    drawn = [status.rendering for status in statuses if status.rendering]
    before = len(drawn)
    with progress("Drawing figures", sum(free.values())) as advance:
        for id, places in free.items():
            own = [status for status in statuses if status.sample.task == id]
            standing = [status.rendering for status in own if status.rendering and status.live]
            drawing = Drawing(project.root, tasks[id], standing, drawn)
            for sample, rendering in islice(drawing.samples(seed), places):
                sample_id = "s" + digest(seed, rendering.family, rendering.number)[:12]
                _store(project, Sample(sample_id, id, ranks[id], ()), sample, rendering)
                ranks[id] += 1
                drawn.append(rendering)
                advance(1)
    return len(drawn) - before


def restore_figures(project: OpenProject) -> None:
    """Draw again any figure that was deleted from the workspace."""
    tasks = project.tasks()
    for status in sample_statuses(project):
        sample, rendering = status.sample, status.rendering
        assets = [picture.asset for picture in sample.pictures]
        if not (rendering and status.live) or all(project.assets.path(asset).exists() for asset in assets):
            continue
        entry = next(entry for entry in tasks[sample.task].families if family_name(entry) == rendering.family)
        seed = seed_of(project, secret=rendering.secret)
        again = draw_one(entry, load_family(project.root, entry), seed, rendering.number)
        if _add_assets(project, again) != assets:
            raise EditwrightError(
                f"The deleted figures of {sample.id} now come out differently, since its family, `seed` or "
                f"{SECRET_SEED} has changed. Restore work/images, or run `editwright withdraw {sample.id}`."
            )


def _add_assets(project: OpenProject, sample: Rendered) -> list[str]:
    """The sources, and then the target."""
    return [project.assets.add(encode(image, lossless=True)) for image in (*sample.sources, sample.target)]


def _store(project: OpenProject, place: Sample, sample: Rendered, rendering: Rendering) -> None:
    """`place` gives the id, the task and the rank."""
    *sources, target = pictures = [Picture(asset.partition(".")[0], asset) for asset in _add_assets(project, sample)]
    languages = project.settings.languages
    content = Content(
        sources=tuple(picture.asset for picture in sources),
        target=target.asset,
        instructions=_in_languages(sample.instructions, languages),
        checklist=sample.checklist,
        explicit=_in_languages(sample.explicit, languages),
        rationale=sample.rationale,
        rendering=rendering,
    )
    roles = [*(f"source-{number}" for number in range(1, len(sources) + 1)), "target"]
    folder = f"rendered/{rendering.family}/{rendering.difficulty}"
    files = [_file(picture, f"{folder}/{place.id}-{role}.png") for picture, role in zip(pictures, roles, strict=True)]
    ledger = project.ledger
    with project.db.transaction():
        project.catalog.add(files)
        first = Revision(sample=place.id, content=content, origin=Origin.RENDER, author=rendering.family)
        id = ledger.add_revision(first)
        ledger.save(
            Sample(place.id, place.task, place.rank, tuple(sources), target, Drafting.DONE, revision=id, imported=id)
        )
        ledger.log(place.id, "collect", f"rendered for task {place.task}: {rendering.label}")
        fields = set(project.db.fact("imported-fields") or [])  # which reviewers are shown
        project.db.set_fact("imported-fields", sorted(fields | content.text_fields))


def _in_languages(texts: Mapping[str, str], languages: Sequence[str]) -> dict[str, str]:
    """A project with none of a family's languages gets English, from which stage 3 translates."""
    own = {code: texts[code] for code in languages if code in texts}
    return own or {code: text for code, text in texts.items() if code == "en"}


def _file(picture: Picture, name: str) -> SourceFile:
    location = f"{picture.asset[:2]}/{picture.asset}\0".encode()
    return SourceFile(RENDERED, name, location, "", picture.image, "ok", license=_LICENSE)
