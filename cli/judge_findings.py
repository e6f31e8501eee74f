"""What `validate` found of a judge, in sentences and tables."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from ..core.formats.words import count
from .printing import table

if TYPE_CHECKING:
    from ..evaluation.validation.calibration import AmongPeople, Calibration, Figure
    from ..evaluation.validation.two_judges import JudgeComparison, OrderChange

_LISTED = 5


def calibration_lines(calibration: "Calibration", scale: str) -> Iterator[str]:
    """The judge against people."""
    yield ""
    yield _heading(calibration, scale)
    yield from (f"  {line}" for line in _against_people(calibration))
    yield from _model_table(calibration, "people", "judge", "bias")


def comparison_lines(comparison: "JudgeComparison", first: str, second: str) -> Iterator[str]:
    """The judge of the results in `second` against that of `first`."""
    yield ""
    yield f"The second judge ({second}) against the first ({first}), on {count(comparison.outputs, 'output')}:"
    yield from (f"  Left out {number:,} {reason}." for reason, number in comparison.left_out.items())
    if comparison.by_name:
        yield f"  {comparison.by_name:,} are matched by name alone, since their scores came without images."
    if not comparison.same_rules:
        yield "  Their protocols, prompts or tables of scores differ, so a difference need not be the judge's alone."
    if comparison.uncompared:
        yield f"  Dimensions that are not on both judges' scales are left out: {_some(comparison.uncompared)}."
    if not comparison.scores:
        yield "  A pairwise score depends on the rival, so there is no offset or scatter to give."
    yield from (f"  {line}" for line in _order_lines(comparison.order))
    for calibration in comparison.scores:
        yield ""
        yield _heading(calibration, comparison.scale)
        yield from (f"  {line}" for line in _against_the_first(calibration))
        yield from _model_table(calibration, "first", "second", "offset")


def correlation(value: float | None, digits: int = 2) -> str:
    return "undefined" if value is None else f"{value:.{digits}f}"


def _heading(calibration: "Calibration", scale: str) -> str:
    name = f'On "{calibration.dimension}"' if calibration.dimension else "Overall"
    doubt = "too few for intervals" if calibration.bias.low is None else "with 95% intervals"
    size = f"{count(calibration.outputs, 'output')} of {count(calibration.photos, 'photo')}"
    return f"{name}, from {scale}: {size}, {doubt}."


def _against_people(calibration: "Calibration") -> Iterator[str]:
    bias = calibration.bias
    if bias.differs_from(0):
        yield f"The judge is too {'lenient' if bias.value > 0 else 'harsh'} by {_size(bias)}."
    elif bias.low is None:
        yield f"The judge differs from people by {_signed(bias)} on average, which may be chance."
    else:
        yield f"No bias is shown on average: the judge differs from people by {_signed(bias)}."
    yield from _favour_lines(calibration)
    if calibration.scatter:
        yield f"Bias apart, its scores scatter by {_plain(calibration.scatter)} around people's mean rating."
    if calibration.people:
        yield from _beside_a_person(calibration.people)
    else:
        yield "No output has two ratings, so it is not known how much of the difference is people's own scatter."
    if calibration.model_spearman is not None:
        yield f"Its order of the models has a Spearman of {calibration.model_spearman:z.2f} with people's."


def _beside_a_person(people: "AmongPeople") -> Iterator[str]:
    ratio, person, judge = people.scatter_ratio, people.person_scatter, people.judge_scatter
    if ratio and person and judge:
        verdict = "It cannot be told from a person by its scatter"
        if ratio.low is None:
            verdict = "It is too early to set it beside a person"
        elif ratio.differs_from(1):
            verdict = f"It is {'noisier' if ratio.value > 1 else 'steadier'} than a person"
        yield (
            f"{verdict}: against the other people it scatters {_plain(ratio)} times as much, "
            f"{judge.value:z.2f} to a person's {person.value:z.2f}."
        )
    slope = people.slope
    if slope and slope.differs_from(1):
        fault = "understates" if slope.value < 1 else "overstates"
        yield f"It {fault} differences: where people's ratings move by 1, its scores move by {_plain(slope)}."
    yield (
        f"Against the other people, its Spearman is {correlation(people.judge_spearman)} and a person's is "
        f"{correlation(people.person_spearman)}. Among people, alpha is {correlation(people.alpha)}."
    )
    biases = [bias.value for bias in people.rater_bias.values() if bias.low is not None]
    if len(biases) > 1:
        yield f"People's own biases against one another run from {min(biases):+z.2f} to {max(biases):+z.2f}."


def _against_the_first(calibration: "Calibration") -> Iterator[str]:
    offset = calibration.bias
    if offset.differs_from(0):
        yield f"The second judge scores {'higher' if offset.value > 0 else 'lower'} by {_size(offset)}."
    elif offset.low is None:
        yield f"The second judge differs by {_signed(offset)} on average, which may be chance."
    else:
        yield f"No offset is shown on average: the second judge differs by {_signed(offset)}."
    yield from _favour_lines(calibration)
    if calibration.scatter:
        yield (
            f"Offset apart, their scores of one output scatter by {_plain(calibration.scatter)}. "
            f"Spearman over outputs is {correlation(calibration.spearman)}."
        )


def _favour_lines(calibration: "Calibration") -> Iterator[str]:
    favours = [(model.model, model.favour) for model in calibration.models if model.favour and model.favour_is_real]
    favours.sort(key=lambda entry: -abs(entry[1].value))
    for opening, sign in (
        ("It favours these over the other models", 1),
        ("It is harder on these than on the others", -1),
    ):
        named = [f"{model} by {_size(favour)}" for model, favour in favours if sign * favour.value > 0]
        if named:
            yield f"{opening}: {_some(named)}."
    if not favours and len(calibration.models) > 1 and calibration.bias.low is not None:
        yield "It is not shown to favour any model."


def _order_lines(order: "OrderChange") -> Iterator[str]:
    if len(order.first) < 2:
        yield "Fewer than two models have a score from both, so there is no order to compare."
        return
    if order.first == order.second:
        yield f"The order of the {len(order.first):,} models is the same."
    else:
        strength = "" if order.spearman is None else f", with a Spearman of {order.spearman:z.2f}"
        yield f"The order of the models changes{strength}."
        yield f"  First:  {', '.join(order.first)}"
        yield f"  Second: {', '.join(order.second)}"
    real = len(order.kept) + len(order.lost) + len(order.reversed)
    if real:
        yield f"Real gaps that survive: {len(order.kept):,} of the first judge's {real:,}."
    else:
        yield "The first judge finds no real gap on these outputs."
    changes = {"Reversed by the second judge": order.reversed, "No longer real": order.lost, "Newly real": order.gained}
    for words, pairs in changes.items():
        if pairs:
            yield f"  {words}: {_some([f'{better} over {worse}' for better, worse in pairs])}."


def _model_table(calibration: "Calibration", standard: str, judge: str, difference: str) -> Iterator[str]:
    rows = [["model", "outputs", standard, judge, difference, "scatter", "times a person's"]]
    for model in calibration.models:
        means = [f"{model.rated_mean:.2f}", f"{model.judge_mean:.2f}"]
        scatters = [_plain(figure) if figure else "–" for figure in (model.scatter, model.scatter_ratio)]
        rows.append([model.model, f"{model.outputs:,}", *means, _signed(model.bias), *scatters])
    yield ""
    yield from (f"  {line}" for line in table(row if calibration.people else row[:-1] for row in rows))


def _plain(figure: "Figure", form: str = "z.2f") -> str:
    ends = "" if figure.low is None else f" ({figure.low:{form}} to {figure.high:{form}})"
    return f"{figure.value:{form}}{ends}"


def _signed(figure: "Figure") -> str:
    return _plain(figure, "+z.2f")


def _size(figure: "Figure") -> str:
    """Without the sign, which the sentence gives."""
    sign = 1 if figure.value > 0 else -1
    ends = sorted(sign * end for end in (figure.low, figure.high) if end is not None)
    return f"{abs(figure.value):.2f}" + (f" ({ends[0]:z.2f} to {ends[1]:z.2f})" if ends else "")


def _some(names: Sequence[str]) -> str:
    more = f", and {len(names) - _LISTED:,} more" if len(names) > _LISTED else ""
    return ", ".join(names[:_LISTED]) + more
