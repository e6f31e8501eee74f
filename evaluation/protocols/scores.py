"""From answers to one sample's score, under each protocol but `pairwise`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from ..judging.answers import Answer
from .sheets import Item

SCALES = {"checklist": (0, 100), "reasoning": (0, 100), "rubric": (1, 5), "atomic": (1, 5)}


@dataclass(frozen=True)
class Score:
    value: float
    dimensions: dict[str, float]
    strict: float | None = None  # under `reasoning`: the share of judges by whom it passes


def score_of(protocol: str, rules: Mapping[str, Any], answers: Sequence[Answer]) -> Score | None:
    """The mean over judges. None if for any of them nothing applies."""
    judges = dict.fromkeys(answer.judge for answer in answers)
    each = [_by_one(protocol, rules, [(a, a.credit) for a in answers if a.judge == judge]) for judge in judges]
    if not each or len(scores := [score for score in each if score]) < len(each):
        return None
    names = dict.fromkeys(name for score in scores for name in score.dimensions)
    return Score(
        round(fmean(score.value for score in scores), 10),
        {name: fmean(score.dimensions[name] for score in scores if name in score.dimensions) for name in names},
        fmean(score.strict or 0 for score in scores) if protocol == "reasoning" else None,
    )


def lowest_score(protocol: str, rules: Mapping[str, Any], items: Sequence[Item]) -> Score | None:
    """What an output gets that fails in everything."""
    return _by_one(protocol, rules, [(item, 0) for item in items])


def weights_for(rules: Mapping[str, Any], dimensions: Sequence[str]) -> list[float]:
    """Of the dimensions that are there, to be divided by their sum."""
    weights = rules["dimension_weights"]
    if "consistency" not in dimensions:
        weights = rules.get("without_consistency", weights)
    return [weights[name] for name in dimensions]


def _by_one(
    protocol: str, rules: Mapping[str, Any], credits: Sequence[tuple[Answer | Item, float | None]]
) -> Score | None:
    low, high = SCALES[protocol]
    groups: dict[str, list[tuple[float, float]]] = {}
    for item, credit in credits:
        if credit is not None:
            groups.setdefault(item.dimension, []).append((credit, item.weight))
    if not groups:
        return None
    shares = {name: fmean(*zip(*group, strict=True)) for name, group in groups.items()}
    dimensions = {name: low + (high - low) * share for name, share in shares.items()}
    if protocol == "rubric":
        value, penalty = fmean(dimensions.values(), [group[0][1] for group in groups.values()]), rules["penalty"]
        if dimensions.get(penalty["dimension"], high) <= penalty["at_most"]:
            value *= penalty["factor"]  # This can go below 1.
        return Score(value, dimensions)
    value = fmean(dimensions.values(), weights_for(rules, list(dimensions)))
    if protocol != "reasoning":
        return Score(value, dimensions)
    whole = round(shares["reasoning"], 9) > 0.99 and shares.get("consistency", 1) == shares["readability"] == 1
    return Score(value, dimensions, float(whole))
