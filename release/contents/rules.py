"""The rules of scoring that a manifest freezes. Stage 7 takes them from the manifest, never from here."""

from typing import Any

from ...core.models.prompting import Prompts
from ...core.settings import Settings

_RULES: dict[str, dict[str, Any]] = {
    "checklist": {"dimension_weights": {"IF": 0.4, "VC": 0.4, "VQ": 0.2}},
    "atomic": {
        "dimension_weights": {"execution": 0.45, "preservation": 0.25, "quality": 0.15, "correctness": 0.15},
    },
    "reasoning": {
        "dimension_weights": {"reasoning": 0.6, "consistency": 0.3, "readability": 0.1},
        "without_consistency": {"reasoning": 0.8, "readability": 0.2},
    },
    "rubric": {
        "default_rubric": {
            "instruction following": "All that the instruction asks for is done, and in the way that it asks.",
            "naturalness": "The result looks whole and believable, with no seams, smears or impossible light.",
            "consistency": "Whatever the instruction does not touch keeps its shape, place and fine detail.",
        },
        "penalty": {"dimension": "knowledge", "at_most": 2, "factor": 0.6},
    },
    "pairwise": {
        "default_rubric": {
            "instruction following": "Prefer the image that does more of what the instruction asks, and more exactly.",
            "visual quality": "Prefer the image with fewer artefacts and more believable light and anatomy.",
            "visual consistency": "Prefer the image that changes less of what it was not asked to change.",
        },
        "without_source": ["visual quality"],
        "ties": "davidson",
        "prior": 0.1,
    },
}
_PROMPTS = {
    "checklist": ("judge-checklist", "judge-brief-question"),
    "atomic": ("judge-atomic", "judge-brief-question"),
    "reasoning": ("judge-reasoning", "judge-levels", "judge-brief-question", "judge-brief-level"),
    "rubric": ("judge-rubric", "judge-brief-level"),
    "pairwise": ("judge-pairwise", "judge-brief-pairwise"),
}
IMAGE_QUALITY = 95


def protocol_rules(name: str, prompts: Prompts) -> dict[str, Any]:
    names = (*_PROMPTS[name], "judge-reply", "again")
    return _RULES[name] | {"prompts": {prompt: prompts.text(prompt) for prompt in names}}


def judging_rules(settings: Settings) -> dict[str, Any]:
    own = settings.evaluate
    return {
        "judges": [
            {"model": judge.public_name, "hosted": bool(judge.url), "brief": judge.is_brief}
            | judge.model_dump(include={"temperature", "max_tokens"})
            for judge in settings.active_judges
        ],
        # After turning upright, converting to sRGB and laying transparency on white.
        "images": {"max_side": own.max_side, "jpeg_quality": IMAGE_QUALITY},
        "questions": own.questions,
        "failures": {"missing": own.missing, "invalid": "unscored", "reasks": own.reasks},
    }
