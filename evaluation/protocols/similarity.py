"""`similarity`: distances in pixels, and CLIP's and DINO's cosines, as MagicBrush and Emu Edit report them."""

from collections.abc import Sequence
from typing import Literal, Self

from ..benchmarks.cases import Case, TaskRules
from .scores import Scale
from .sheets import Item
from .unjudged import Unjudged

Headline = Literal["DINO to target", "CLIP direction", "CLIP caption gain", "DINO to source"]

# The most telling comes first.
_HEADLINES: dict[Headline, str] = {
    "DINO to target": "the cosine between DINO's vectors of the output and of the target. A target is mostly its "
    "source, so making no edit scores high too: --controls shows how high",
    "CLIP direction": "the cosine between the change in CLIP's vector of the image and that of its caption. Making no "
    "edit scores 0",
    "CLIP caption gain": "how much closer CLIP puts the output to the target's caption than it puts the source. Making "
    "no edit scores 0",
    "DINO to source": "the cosine between DINO's vectors of the output and of the source. It shows only what was kept, "
    "and making no edit scores best, so do not rank editors by it. Give the samples a `target` or a `target_caption`",
}


class Similarity(Unjudged):
    """Every measure is a column. The score is one of them, the same for all samples."""

    name = "similarity"
    description = (
        "no judge. L1, L2, CLIP and DINO against the target, or against the source if there is none, and CLIP\n"
        "against any captions."
    )
    scale = Scale(0, 1)

    clip: str
    dino: str
    headline: Headline

    @classmethod
    def current(cls, prompts: dict[str, str]) -> Self:
        return cls(
            prompts=prompts, clip="openai/clip-vit-base-patch32", dino="facebook/dino-vits16", headline="DINO to target"
        )

    def suited_to(self, cases: Sequence[Case]) -> Self:
        """Take the most telling headline that at least half of these samples allow."""
        allowed = (name for name in _HEADLINES if 2 * sum(_allows(case, name) for case in cases) >= len(cases))
        return self.model_copy(update={"headline": next(allowed)})

    def items(self, case: Case, task: TaskRules) -> list[Item]:
        return [Item("m1", self.headline, "")] if _allows(case, self.headline) else []

    def remarks(self) -> list[str]:
        return [
            f"The similarity score is {self.headline}: {_HEADLINES[self.headline]}.",
            f"CLIP is {self.clip} and DINO is {self.dino}. Lower is better in columns marked ↓. A missing output is "
            "in no measure's column.",
        ]


def _allows(case: Case, headline: Headline) -> bool:
    before = case.notes.get("source_caption")
    after = case.notes.get("target_caption")
    if headline == "DINO to target":
        return bool(case.target)
    if headline == "CLIP direction":
        return bool(before and after) and before != after
    if headline == "CLIP caption gain":
        return bool(after)
    return not case.target


PROTOCOL = Similarity
