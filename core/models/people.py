"""Whether an image shows a person. Stages 3 and 5 ask in the same words, so they share the replies."""

from . import Vlm


def sign_of_person(vlm: Vlm, image: str) -> str | None:
    """Why the image may show a person. None only if the model clearly says that it does not."""
    if vlm.shown_as(image) != image:
        return "the detector finds a face"
    return _sign(vlm, image, "person", "a person") or _sign(vlm, image, "face", "a person")


def sign_of_face(vlm: Vlm, image: str) -> str | None:
    """Why the image may show a face, by the model alone: what the detector found, a person may have ruled out."""
    return _sign(vlm, image, "face", "a face")


def _sign(vlm: Vlm, image: str, prompt: str, thing: str) -> str | None:
    reply = vlm.ask_short(image, vlm.prompts.render(prompt))
    answer = reply.yes_or_no()
    if answer == "yes":
        return f"the model sees {thing}"
    if answer == "no":
        return None
    if reply.p_yes is not None:
        said = f"it gives that {reply.p_yes:.0%}"
    elif reply.refusal:
        said = f"it refused: {reply.refusal}"
    else:
        said = f"it said {reply.text[:60]!r}"
    return f"the model cannot rule out {thing} ({said})"
