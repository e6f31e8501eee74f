"""What is wrong with a judge's scores: bias, which moves them all one way, apart from scatter, which is noise."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from ...core.reviews.agreement import alpha
from ..statistics.intervals import FEW_CLUSTERS, ROUNDS, Array, Lead, gaps, interval, resamples
from .numbers import spearman
from .ratings import Rated


@dataclass(frozen=True)
class Figure:
    """A value with its 95% interval, which it lacks if the photos are too few."""

    value: float
    low: float | None
    high: float | None

    def differs_from(self, other: float) -> bool:
        return self.low is not None and self.high is not None and not self.low <= other <= self.high


@dataclass(frozen=True)
class ModelCalibration:
    """The judge on one model's outputs."""

    model: str
    outputs: int
    judge_mean: float
    rated_mean: float
    bias: Figure
    scatter: Figure | None
    scatter_ratio: Figure | None
    favour: Figure | None  # its bias less the bias on all other models' outputs
    favour_is_real: bool  # after Holm's correction for the number of models


@dataclass(frozen=True)
class AmongPeople:
    """Each rating is set aside in turn. That person and the judge are then both compared with the other people."""

    outputs: int  # that two or more people rated
    alpha: float | None
    person_scatter: Figure | None
    judge_scatter: Figure | None
    scatter_ratio: Figure | None  # the judge's over a person's
    person_spearman: float | None
    judge_spearman: float | None
    slope: Figure | None  # how far the judge's score moves where a person's rating moves by 1
    rater_bias: dict[str, Figure]  # against the other people, for each who is named


@dataclass(frozen=True)
class Calibration:
    """The judge against the mean rating of each output, in the ratings' units."""

    dimension: str | None  # None is overall
    outputs: int
    photos: int
    bias: Figure  # above 0, the judge gives more
    scatter: Figure | None  # the standard deviation of the difference, once each model's bias is taken out
    spearman: float | None
    model_spearman: float | None  # of the models' means
    models: list[ModelCalibration]  # the best rated first
    people: AmongPeople | None


class _Bootstrap:
    """Means over outputs. Each is an array: first of the photos as they are, then of each resample of them."""

    def __init__(self, clusters: Sequence[str]) -> None:
        names, self._photo_of_output = np.unique(np.array(clusters), return_inverse=True)
        self._photos = len(names)
        self._counts = np.vstack([np.ones(self._photos), *resamples(self._photos, ROUNDS)])

    def mean(self, values: Array, outputs: Array) -> Array:
        """`outputs` has the index of the output that each value is about. NaN counts as no value."""
        known = np.isfinite(values)
        photos = self._photo_of_output[outputs[known]]
        sums = np.bincount(photos, values[known], self._photos)
        return _ratio(self._counts @ sums, self._counts @ np.bincount(photos, minlength=self._photos))

    def root_mean_square(self, values: Array, outputs: Array) -> Array:
        return np.sqrt(self.mean(values**2, outputs))

    def covariance(self, first: Array, second: Array, outputs: Array) -> Array:
        return self.mean(first * second, outputs) - self.mean(first, outputs) * self.mean(second, outputs)

    def photos_of(self, outputs: Array) -> int:
        return len(np.unique(self._photo_of_output[outputs]))

    def figure(self, draws: Array, outputs: Array) -> Figure:
        value = round(float(draws[0]), 10)
        photos = self.photos_of(outputs)
        if photos < FEW_CLUSTERS:
            return Figure(value, None, None)
        low, high = interval(draws[1:], photos)
        if low is None or high is None:  # Every resample gave the same.
            return Figure(value, value, value)
        return Figure(value, round(low, 10), round(high, 10))

    def figure_if_any(self, draws: Array, outputs: Array) -> Figure | None:
        return self.figure(draws, outputs) if np.isfinite(draws[0]) else None


@dataclass(frozen=True)
class _SetAside:
    """A row for each rating of an output that has several."""

    outputs: Array
    raters: Array
    ratings: Array
    others: Array  # the mean of the output's other ratings
    person_error: Array  # against `others`, without bias
    judge_error: Array


def calibrate(rated: Sequence[Rated], dimension: str | None = None) -> Calibration:
    """There must be at least one output."""
    bootstrap = _Bootstrap([output.cluster for output in rated])
    everything = np.arange(len(rated))
    scores = np.array([output.score for output in rated])
    means = np.array([fmean(output.ratings) for output in rated])
    residuals = _without_bias(scores - means, [output.model for output in rated])
    aside = _set_aside(rated, residuals)
    models = _by_model(rated, bootstrap, residuals, aside)
    judge_means, rated_means = np.array([(model.judge_mean, model.rated_mean) for model in models]).T
    return Calibration(
        dimension=dimension,
        outputs=len(rated),
        photos=bootstrap.photos_of(everything),
        bias=bootstrap.figure(bootstrap.mean(scores - means, everything), everything),
        scatter=bootstrap.figure_if_any(bootstrap.root_mean_square(residuals, everything), everything),
        spearman=spearman(scores, means),
        model_spearman=spearman(judge_means, rated_means) if len(models) > 2 else None,
        models=models,
        people=_among_people(rated, bootstrap, aside) if aside else None,
    )


def _by_model(
    rated: Sequence[Rated], bootstrap: _Bootstrap, residuals: Array, aside: _SetAside | None
) -> list[ModelCalibration]:
    makers = np.array([output.model for output in rated])
    scores = np.array([output.score for output in rated])
    means = np.array([fmean(output.ratings) for output in rated])
    outputs_of = {model: np.flatnonzero(makers == model) for model in sorted(set(makers.tolist()))}

    def bias(outputs: Array) -> Array:
        return bootstrap.mean((scores - means)[outputs], outputs)

    favours = {model: bias(own) - bias(np.flatnonzero(makers != model)) for model, own in outputs_of.items()}
    real = _real_favours(favours, lambda model: bootstrap.photos_of(outputs_of[model]))
    models = [
        ModelCalibration(
            model=model,
            outputs=len(own),
            judge_mean=round(float(scores[own].mean()), 10),
            rated_mean=round(float(means[own].mean()), 10),
            bias=bootstrap.figure(bias(own), own),
            scatter=bootstrap.figure_if_any(bootstrap.root_mean_square(residuals[own], own), own),
            scatter_ratio=_scatters(bootstrap, aside, own)[2] if aside else None,
            favour=bootstrap.figure_if_any(favours[model], own),
            favour_is_real=model in real,
        )
        for model, own in outputs_of.items()
    ]
    return sorted(models, key=lambda model: -model.rated_mean)


def _real_favours(favours: dict[str, Array], photos_of: Callable[[str], int]) -> set[str]:
    leads = [
        Lead(model, "", round(float(draws[0]), 10), draws[1:], photos_of(model))
        for model, draws in favours.items()
        if np.isfinite(draws[0])
    ]
    if len(leads) == 2:  # One's favour is the other's disfavour, so that is one test.
        fewer_photos = min(leads, key=lambda lead: lead.clusters)
        return set(favours) if gaps([fewer_photos])[0].real else set()
    return {lead.first for lead, gap in zip(leads, gaps(leads), strict=True) if gap.real}


def _set_aside(rated: Sequence[Rated], residuals: Array) -> _SetAside | None:
    shared = [index for index, output in enumerate(rated) if len(output.ratings) > 1]
    if not shared:
        return None
    outputs = np.array([index for index in shared for _ in rated[index].ratings])
    ratings = np.array([rating for index in shared for rating in rated[index].ratings])
    raters = [rater for index in shared for rater in rated[index].raters]
    people = np.bincount(outputs)[outputs]
    others = (np.bincount(outputs, ratings)[outputs] - ratings) / (people - 1)
    # A person's bias for each model is taken out as the judge's is, unless one rating is all there is to tell it by.
    groups = [(rater, rated[index].model) for rater, index in zip(raters, outputs, strict=True)]
    sizes = Counter(groups)
    labels = [repr(group if sizes[group] > 1 else ("", group[1])) for group in groups]
    person_error = _without_bias(ratings - others, labels)
    # The mean of all lies 1/n of the way from the others to the person, so this is the judge less the others.
    judge_error = residuals[outputs] + person_error / people
    person_error[np.isnan(judge_error)] = np.nan
    return _SetAside(outputs, np.array(raters), ratings, others, person_error, judge_error)


def _among_people(rated: Sequence[Rated], bootstrap: _Bootstrap, aside: _SetAside) -> AmongPeople:
    outputs = aside.outputs
    scores = np.array([output.score for output in rated])[outputs]
    person_scatter, judge_scatter, scatter_ratio = _scatters(bootstrap, aside, outputs)
    # A plain regression on noisy ratings is too flat. The other people serve as its instrument, without their
    # bias: a lenient person has harsh others, which would read as disagreement.
    times = Counter(aside.raters.tolist())
    instrument = np.nan_to_num(_without_bias(aside.others, [name if times[name] > 1 else "" for name in aside.raters]))
    agreed = bootstrap.covariance(aside.ratings, instrument, outputs)
    people_agree = agreed[0] > 0 and bootstrap.figure(agreed, outputs).differs_from(0)
    slope = _ratio(bootstrap.covariance(scores, instrument, outputs), agreed)
    rater_bias = {}
    for rater in sorted(set(aside.raters.tolist()) - {""}):
        own = aside.raters == rater
        lead = bootstrap.mean((aside.ratings - aside.others)[own], outputs[own])
        rater_bias[rater] = bootstrap.figure(lead, outputs[own])
    return AmongPeople(
        outputs=len(np.unique(outputs)),
        alpha=alpha([output.ratings for output in rated], "interval"),
        person_scatter=person_scatter,
        judge_scatter=judge_scatter,
        scatter_ratio=scatter_ratio,
        person_spearman=spearman(aside.ratings, aside.others.round(10)),
        judge_spearman=spearman(scores, aside.others.round(10)),
        slope=bootstrap.figure_if_any(slope, outputs) if people_agree else None,
        rater_bias=rater_bias,
    )


def _scatters(bootstrap: _Bootstrap, aside: _SetAside, among: Array) -> list[Figure | None]:
    """On some outputs: a person's scatter against the others, the judge's, and the second over the first."""
    rows = np.isin(aside.outputs, among)
    outputs = aside.outputs[rows]
    person = bootstrap.root_mean_square(aside.person_error[rows], outputs)
    judge = bootstrap.root_mean_square(aside.judge_error[rows], outputs)
    return [bootstrap.figure_if_any(draws, outputs) for draws in (person, judge, _ratio(judge, person))]


def _without_bias(errors: Array, groups: Sequence[str]) -> Array:
    """Take out each group's mean, and make up for the spread that goes with it. A group of one gives NaN."""
    _, group, sizes = np.unique(np.array(groups), return_inverse=True, return_counts=True)
    means = np.bincount(group, errors) / sizes
    return (errors - means[group]) * np.sqrt(_ratio(sizes, sizes - 1))[group]


def _ratio(above: Array, below: Array) -> Array:
    """NaN where there is nothing to divide by."""
    return above / np.where(abs(below) > 1e-12, below, np.nan)
