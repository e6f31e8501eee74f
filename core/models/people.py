"""Whether an image shows a person. Stages 3 and 5 ask in the same words, so they share the replies."""

from . import Vlm


def sign_of_person(vlm: Vlm, image: str) -> str | None:
    """Why the image may show a person. None only if the model clearly says that it does not."""
    if vlm.shown_as(image) != image:
        return "the detector finds a face"
    return _sign(vlm, image, "person", "a person") or _sign(vlm, image, "face", "a person")


def sign_of_face(vlm: Vlm, image: str) -> str | None:
    """For an image in which the detector found none, though it may have found one that a person ruled out."""
    return _sign(vlm, image, "face", "a face")


def _sign(vlm: Vlm, image: str, prompt: str, thing: str) -> str | None:
    reply = vlm.ask_short(image, vlm.prompts.render(prompt))
    if answer := reply.yes_or_no():
        return f"the model sees {thing}" if answer == "yes" else None
    said = f"it refused: {reply.refusal}" if reply.refusal else f"it said {reply.text[:60]!r}"
    if reply.p_yes is not None:
        said = f"it gives that {reply.p_yes:.0%}"
    return f"the model cannot rule out {thing} ({said})"
