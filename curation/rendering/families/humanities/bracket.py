"""Advance the winners through a knockout bracket."""

from dataclasses import dataclass, replace
from random import Random

from ...boxes import Box
from ...canvas import Canvas
from ...family import Family, Problem

_TEAMS = (
    "Arrows Badgers Bears Dragons Eagles Falcons Foxes Giants Hawks Herons Hornets Lions Rangers Ravens Rovers Tigers"
)
_SPORTS = {"Football": range(5), "Hockey": range(7), "Handball": range(19, 36), "Basketball": range(62, 99)}
_ROUNDS = ("Quarter-finals", "Semi-finals", "Final", "Champion")


@dataclass(frozen=True)
class Bracket:
    """Its places are listed round by round, from the top. Places 2n and 2n + 1 meet, and the last is the champion's."""

    title: str
    names: tuple[str, ...]
    scores: tuple[tuple[int, ...], ...]  # at each place but the last, one for each leg


def problem(draws: Random, difficulty: int) -> Problem[Bracket] | None:
    teams = draws.sample(_TEAMS.split(), 8 if difficulty else 4)
    sport = draws.choice(list(_SPORTS)[: 3 if difficulty == 2 else 4])
    scores: list[tuple[int, ...]] = []
    while len(scores) < 2 * len(teams) - 2:
        match = [tuple(draws.choices(_SPORTS[sport], k=2 if difficulty == 2 else 1)) for _ in range(2)]
        if sum(match[0]) != sum(match[1]):
            scores += match
    title = f"{draws.choice(['County', 'Schools', 'City', 'Regional', 'University'])} {sport} Cup"
    bracket = Bracket(title, (*teams, *[""] * (len(teams) - 1)), tuple(scores))

    def played(upset: int | None = None) -> Bracket:
        names = list(teams)
        for match in range(len(teams) - 1):
            loser, winner = sorted((2 * match, 2 * match + 1), key=lambda place: sum(scores[place]))
            names.append(names[loser if match == upset else winner])
        return replace(bracket, names=tuple(names))

    names = played().names
    rounds = [", ".join(names[place] for place in places) for places in _rounds(bracket)[1:]]
    results = list(zip(_ROUNDS[-len(rounds) :], rounds, strict=True))
    spelt = "; ".join(f"{stage}: {winners}" for stage, winners in results)
    rule, chinese = ("total over both legs", "两回合总分") if difficulty == 2 else ("score", "得分")
    return Problem(
        before=bracket,
        after=played(),
        near_misses=[played(draws.randrange(len(teams) // 2)), played(len(teams) - 2)],
        wordings=[
            (
                f"Complete the bracket: the team with the higher {rule} advances. Spell the names as they are shown.",
                f"补全对阵图：{chinese}较高的队伍晋级。队名的拼写与图中一致。",
            ),
            (
                f"Copy the name of each match's winner, by {rule}, into the next empty box, up to the champion.",
                f"根据{chinese}，把每场比赛中胜者的队名照抄到下一轮的空框中，直到决出冠军。",
            ),
        ],
        explicit=(f"Fill in the empty boxes from the top. {spelt}.", f"从上到下填写空框。{spelt}。"),
        checklist=[f"Does the column “{stage}” read {winners} from the top?" for stage, winners in results],
        rationale=f"The higher {rule} wins each match. {spelt}.",
    )


def _rounds(bracket: Bracket) -> list[range]:
    """The places of each round."""
    end = len(bracket.names) + 1
    return [range(end - 2 * size, end - size) for size in (8, 4, 2, 1) if 2 * size <= end]


def draw(canvas: Canvas, bracket: Bracket) -> None:
    style, rounds, legs = canvas.style, _rounds(bracket), len(bracket.scores[0])
    canvas.title(bracket.title)
    if legs == 2:
        canvas.caption("Each tie is played over two legs, and decided on the total.")
    area, gap, score_width = canvas.area, 26, 36 if legs == 2 else 50
    name_width = (area.width - (len(rounds) - 1) * (gap + legs * score_width)) / len(rounds)
    height = min(76, (area.height - 44) / len(rounds[0]) - 12)
    boxes = []
    for number, (places, stage) in enumerate(zip(rounds, _ROUNDS[-len(rounds) :], strict=True)):
        left = area.left + number * (name_width + legs * score_width + gap)
        column = Box(left, area.top + 44, left + name_width, area.bottom)
        canvas.text((left, area.top + 18), stage, size=24, bold=True, anchor="lm")
        boxes += [
            Box.around(column.cell(0, row, 1, len(places)).centre, name_width, height) for row in range(len(places))
        ]
    for place, scores in enumerate(bracket.scores):
        box, onward = boxes[place], boxes[len(rounds[0]) + place // 2]
        y, bend = box.centre[1], onward.left - gap / 2
        canvas.line([(box.right, y), (bend, y), (bend, onward.centre[1]), onward.at(0, 0.5)], width=2)
        for leg, score in enumerate(scores):
            cell = Box.around((box.right + (leg + 0.5) * score_width, y), score_width, height)
            canvas.box(cell, style.pale(style.colours[0], 0.3), style.ink, 2)
            canvas.text(cell.centre, str(score), size=22 if legs == 2 else 28, bold=True)
    for box, name in zip(boxes, bracket.names, strict=True):
        canvas.box(box, outline=style.ink, width=2)
        canvas.field(box.inset(3), name, size=26 if len(rounds) == 4 else 34)


FAMILY = Family("bracket", problem, draw)
