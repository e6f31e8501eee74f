"""Whether an image shows a person. Stages 3 and 5 ask in the same words, so they share the replies."""

from .vlm import Vlm

_QUESTIONS = (
    "Is there a person in this picture? Answer yes or no.",
    "Is a human face visible anywhere in this picture? Answer yes or no.",
)


def sign_of_person(vlm: Vlm, image: str) -> str | None:
    """Why the image may show a person. None only if the model clearly says that it does not."""
    for question in _QUESTIONS:
        reply = vlm.ask_short(image, question)
        if reply.yes_or_no() == "yes":
            return "the model sees a person"
        if reply.yes_or_no() is None:
            said = f"it refused: {reply.refusal}" if reply.refusal else f"it said {reply.text[:60]!r}"
            if reply.p_yes is not None:
                said = f"it gives that {reply.p_yes:.0%}"
            return f"the model cannot rule out a person ({said})"
    return None
