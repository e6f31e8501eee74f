"""A family of your own. Copy it into a project, and give a task `families: [clock_hands.py]`."""

import math
from random import Random

from editwright.curation.rendering import Box, Canvas, Family, Problem


def problem(draws: Random, difficulty: int) -> Problem[int]:
    """The scene is the time, in minutes after twelve."""
    now = 5 * draws.randrange(144)
    later = draws.choice([(60, 120, 180), (15, 30, 45), (85, 110, 145)][difficulty])
    then = (now + later) % 720
    time = f"{then // 60 or 12}:{then % 60:02}"
    return Problem(
        before=now,
        after=then,
        near_misses=[(now - later) % 720, (then + 60) % 720],
        wordings=[(f"Show this clock {later} minutes later.", f"画出这个钟 {later} 分钟后的样子。")],
        checklist=[f"Does the clock show {time}?", "Does it have just two hands?"],
        rationale=f"{later} minutes later it is {time}.",
    )


def draw(canvas: Canvas, minutes: int) -> None:
    face: Box = canvas.area.fitted()

    def towards(turn: float, length: float) -> tuple[float, float]:
        return face.at(0.5 + length * math.sin(math.tau * turn), 0.5 - length * math.cos(math.tau * turn))

    canvas.circle(face.centre, face.width / 2, outline=canvas.style.ink, width=6)
    for hour in range(1, 13):
        canvas.text(towards(hour / 12, 0.43), str(hour), size=face.width / 14)
    canvas.line([face.centre, towards(minutes / 720, 0.22)], width=14)
    canvas.line([face.centre, towards(minutes / 60, 0.35)], canvas.style.colours[0], width=8)


FAMILY = Family("clock-hands", problem, draw, protocol="reasoning")
