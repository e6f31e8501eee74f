"""Which version of a draft's images a pilot may send."""

from collections import Counter
from collections.abc import Sequence

from ...anonymize.hiding import face_hider
from ...core.formats.words import count
from ...core.progress import notice, progress
from ...core.project import OpenProject
from ...core.project.status import SampleStatus
from ...evaluation.piloting.drafts import Draft


def drafts_to_send(project: OpenProject, statuses: Sequence[SampleStatus], *, hosted: bool) -> list[Draft]:
    """Editors and judges all get these images and no others, so no output can carry a face that was hidden.

    `hosted` is whether any of them is at an endpoint.
    """
    vlm = project.settings.vlm
    # A project that drafts on its own machine has never agreed to send a real face anywhere.
    blurs = vlm.hide_faces or (hosted and not vlm.url)
    if blurs and not vlm.hide_faces and not all(map(_is_treated, statuses)):
        notice("This project drafts with no endpoint, so faces are blurred as with `hide_faces` until stage 5 has run.")
    hide = face_hider(project)
    tasks = project.tasks()
    language = project.settings.languages[0]
    drafts = []
    treated: Counter[bool] = Counter()
    with progress("Preparing the drafts", len(statuses)) as advance:
        for status in statuses:
            sample = status.sample
            originals = [picture.asset for picture in sample.pictures]
            is_treated = _is_treated(status)
            treated[is_treated] += 1
            cleared = status.clearance.outputs if status.clearance and is_treated else None
            images = list(cleared or originals)
            if not status.rendering and (vlm.hide_faces or (blurs and not is_treated)):
                images = [hide(image) if image in originals else image for image in images]
            content = project.ledger.current(sample).content
            instruction = content.instructions.get(language) or content.instruction
            sources = tuple(images[: len(sample.sources)])
            target = images[-1] if sample.target else None
            drafts.append(Draft(sample.id, tasks[sample.task], content, instruction, sources, target))
            advance(1)
    if treated[False]:
        faces = "with the faces that the detector finds blurred"
        if not blurs:
            faces = "with faces as they are; `hide_faces = true` under [vlm] blurs them"
        notice(f"For {count(treated[False], 'draft')} not through stage 5, editors and judges get the photos {faces}.")
    return drafts


def _is_treated(status: SampleStatus) -> bool:
    """Whether a preview could release its images. A figure needs nothing."""
    return bool(status.rendering) or (status.cleared and not (status.doubtful and status.faces.due))
