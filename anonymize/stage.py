"""Stage 5 from end to end."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from ..core.formats.hashing import digest
from ..core.models import Vlm
from ..core.models.face_weights import lacking
from ..core.progress import notice
from ..core.project import OpenProject
from ..core.project.declarations import Declarations
from ..core.project.privacy import policy_of, privacy_recipe
from ..core.project.status import SampleStatus, State, sample_statuses
from ..core.reviews.faces import FaceVotes
from ..core.samples.records import Clearance
from .backends.loading import load_backend
from .declared import pass_declared
from .exclude import exclude_people
from .finishing.editing import FaceEditor
from .hiding import face_hider
from .swapping.store import donor_files


@dataclass(frozen=True)
class Anonymized:
    """Where the samples stand after stage 5, and how many of their faces were swapped or blurred."""

    policy: str
    """`exclude`, or the name of the face back end."""
    passed: int
    """Samples whose images may be released."""
    held_back: int
    """Samples that could not be made safe."""
    failed: int
    """Samples for which no reply came. The next run tries them again."""
    model_calls: int
    swapped: int
    """Faces, as is `blurred`."""
    blurred: int
    unchecked: int
    """Samples whose faces a person has yet to check."""
    declared: int = field(default=0, kw_only=True)
    """Passed samples with an image that stays as it is, since its people are declared synthetic or consented."""
    finished: int | None = field(default=None, kw_only=True)
    """Swapped faces that the editor under `finish` has finished. None without one."""


def anonymize(project: OpenProject, editor: FaceEditor | None = None, *, ask_again: bool = True) -> Anonymized:
    """`editor` is the one under `finish`. With `ask_again`, it gets the faces for which it gave no reply before."""
    vlm = Vlm(project.drafter, face_hider(project))
    policy = policy_of(project)
    _pass_figures(project)
    for warning in Declarations(project).warnings():
        notice(f"Warning: {warning}")
    with_photos = _live_samples(project)
    pass_declared(project, with_photos)
    live = _for_the_policy(with_photos)
    if policy == "exclude":
        wanted = project.settings.anonymize.policy
        if wanted != "exclude" and (live or (project.takes_photos() and not with_photos)):
            steps = lacking("portable" if wanted == "auto" else wanted)
            notice(f"No face weights are installed, so images of people are held back. To swap faces, {steps}.")
        if editor and live:
            notice("No face is swapped under the policy `exclude`, so `finish` has nothing to do.")
        exclude_people(project, vlm, [status for status in live if status.clearance is None])
    else:
        _swap(project, policy, vlm, live, editor, ask_again=ask_again)
    statuses = [status for status in sample_statuses(project) if status.sample.revision]
    cleared = [status.clearance for status in statuses if status.live and status.clearance]
    return Anonymized(
        policy=policy,
        passed=len(cleared),
        held_back=sum(status.state == State.HELD_BACK for status in statuses),
        failed=sum(status.live and status.clearance is None for status in statuses),
        model_calls=vlm.calls,
        swapped=sum(clearance.swapped for clearance in cleared),
        blurred=sum(clearance.blurred for clearance in cleared),
        unchecked=sum(status.waits_for_face_check for status in statuses),
        declared=sum(status.live and bool(status.left_as_declared) for status in statuses),
        finished=sum(clearance.finished for clearance in cleared) if editor else None,
    )


def _live_samples(project: OpenProject) -> list[SampleStatus]:
    """Those with photos."""
    return [
        status for status in sample_statuses(project) if status.live and status.sample.revision and not status.rendering
    ]


def _for_the_policy(statuses: Sequence[SampleStatus]) -> list[SampleStatus]:
    """Those with an image whose people nobody has declared."""
    return [status for status in statuses if not all(status.declarations)]


def _pass_figures(project: OpenProject) -> None:
    """A rendered sample holds no photo, so there is no face to look for."""
    due = [
        status.sample
        for status in sample_statuses(project)
        if status.live and status.rendering and not status.clearance
    ]
    if not due:
        return
    recipe = privacy_recipe(project)
    with project.db.transaction():
        for sample in due:
            outputs = tuple(picture.asset for picture in sample.pictures)
            project.ledger.save_clearance(Clearance(sample.id, recipe, "rendered", outputs))
            project.ledger.log(sample.id, "anonymize", "passed: it is rendered, and holds no photo")


def _lacks_a_reply(status: SampleStatus, votes: FaceVotes) -> bool:
    """Whether the editor gave none for one of its faces. What a person has voted on or chosen stays as it is."""
    clearance = status.clearance
    if not (clearance and clearance.unanswered and status.faces.due) or status.faces.due.voted:
        return False
    return votes.choice(status.sample, clearance.options, clearance.marks) is None


def _is_up_to_date(project: OpenProject, status: SampleStatus, votes: FaceVotes) -> bool:
    """Whether its clearance follows the checker's choice, and has all its images."""
    clearance = status.clearance
    if not clearance or clearance.chosen != votes.choice(status.sample, clearance.options, clearance.marks):
        return False
    needed = clearance.options if clearance.awaits_choice else [clearance.outputs or ()]
    return all(project.assets.path(asset).exists() for outputs in needed for asset in outputs)


def _swap(
    project: OpenProject,
    policy: str,
    vlm: Vlm,
    live: Sequence[SampleStatus],
    editor: FaceEditor | None,
    *,
    ask_again: bool,
) -> None:
    """Swap the faces in the live samples. With nothing new, no model is loaded."""
    rendered = project.ledger.renderings()
    samples = [sample for sample in project.ledger.samples() if sample.id not in rendered]
    picks = {picture.asset for sample in samples for picture in sample.pictures}
    picks -= {asset for asset, derivation in project.ledger.derivations().items() if asset != derivation.photo}
    needed = {picture.asset for status in live for picture in status.sample.pictures}
    assets = sorted(asset for asset in picks if asset in needed or project.assets.path(asset).exists())
    folder = project.settings.anonymize.donors
    inputs = digest(assets, list(donor_files(project.resolve(folder) if folder else None)))
    if editor:
        inputs = digest(inputs, editor.identity)
    checked = digest(inputs, [status.sample.id for status in live])
    votes = FaceVotes(project.ledger.decisions(), [], project.settings)
    finish_again = {status.sample.id for status in live if ask_again and _lacks_a_reply(status, votes)}
    whole = all(_is_up_to_date(project, status, votes) for status in live)
    if not live or (whole and not finish_again and project.db.fact("faces-checked") == checked):
        return
    backend = load_backend(policy)

    from .swapping.samples import swap_faces

    swap_faces(project, backend, vlm, live, assets, editor, finish_again)
    still_live = _for_the_policy(_live_samples(project))
    project.db.set_fact("faces-checked", digest(inputs, [status.sample.id for status in still_live]))
