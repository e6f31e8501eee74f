"""Continue a ray of light through layers, by Snell's law."""

import math
from dataclasses import dataclass, replace
from itertools import pairwise
from random import Random

from ...boxes import Box
from ...canvas import Canvas
from ...family import Family, Problem
from ._plane import arc, clipped, step_from

# Refractive indices for yellow light.
_MEDIA = {
    "Air": 1.00,
    "Ice": 1.31,
    "Water": 1.33,
    "Ethanol": 1.36,
    "Olive oil": 1.47,
    "Acrylic": 1.49,
    "Crown glass": 1.52,
    "Flint glass": 1.66,
    "Sapphire": 1.77,
    "Zirconia": 2.16,
    "Diamond": 2.42,
}


@dataclass(frozen=True)
class Ray:
    """It comes from above. Angles are in degrees from the downward normal, so a leg of over 90° rises."""

    layers: tuple[tuple[str, float], ...]  # name and refractive index, from the top
    incidence: int
    legs: tuple[int, ...] = ()  # after each boundary that it meets


def problem(draws: Random, difficulty: int) -> Problem[Ray] | None:
    names = draws.sample(list(_MEDIA), 3 if difficulty == 2 else 2)
    if difficulty == 0:
        names = ["Air", draws.choice(list(_MEDIA)[1:])]
    elif difficulty == 1:
        names.sort(key=lambda name: -_MEDIA[name])
    ray = Ray(tuple((name, _MEDIA[name]) for name in names), draws.randint(28, 62))
    indices = [_MEDIA[name] for name in names]
    sines = [indices[0] * math.sin(math.radians(ray.incidence)) / index for index in indices]
    legs = _traced(sines)
    bends = [abs(after - before) for before, after in zip((ray.incidence, *legs), legs, strict=False)]
    is_borderline = any(0.94 < sine < 1.05 for sine in sines)
    if min(bends) < 8 or is_borderline or (difficulty == 2 and sines[1] > 0.82):
        return None
    inverted = _traced([sines[0] ** 2 / sine for sine in sines])
    unbent = (ray.incidence,) * (len(names) - 1)
    steps = _described(names, legs)
    chinese = "，到下一个分界面再".join(
        f"与法线成 {min(leg, 180 - leg)}° 向右{'上' if leg > 90 else '下'}方传播" for leg in legs
    )
    return Problem(
        before=ray,
        after=replace(ray, legs=legs),
        near_misses=[replace(ray, legs=slip) for slip in (unbent, inverted)],
        wordings=[
            (
                "Continue the ray of light to the edge of the diagram, in its colour. Leave out partial reflections.",
                "用相同的颜色把光线继续画到图的边缘，不画部分反射的光线。",
            ),
            (
                "Use the refractive indices to draw the rest of the ray's path. Ignore partial reflections.",
                "根据图中的折射率画出光线其余的路径，忽略部分反射。",
            ),
        ],
        explicit=(
            f"Continue the ray to the right: {', then '.join(steps)}.",
            f"延长光线：在第一个分界面处改为{chinese}。",
        ),
        checklist=[
            *(f"Does the ray go on to the right, {step}, give or take 5°?" for step in steps),
            "Is it one unbroken ray, with no other branch?",
        ],
        rationale=f"By Snell's law n sin θ stays {indices[0] * sines[0]:.2f}, and a medium of a lower index than that "
        f"reflects the ray totally. So it goes {', then '.join(steps)}.",
    )


def _traced(sines: list[float]) -> tuple[int, ...]:
    """The legs of a ray whose angle would have these sines in the layers."""
    angles: list[int] = []
    for sine in sines:
        if sine >= 1:
            return *angles[1:], *(180 - angle for angle in reversed(angles))
        angles.append(round(math.degrees(math.asin(sine))))
    return tuple(angles[1:])


def _described(names: list[str], legs: tuple[int, ...]) -> list[str]:
    falling = [leg for leg in legs if leg < 90]
    media = [*names[1 : len(falling) + 1], *names[len(falling) :: -1]]
    return [
        f"{'up' if leg > 90 else 'down'} through the {name.lower()} at {min(leg, 180 - leg)}° to the normal"
        for leg, name in zip(legs, media, strict=False)
    ]


def draw(canvas: Canvas, ray: Ray) -> None:
    style = canvas.style
    canvas.title("The path of a ray of light")
    area, count = canvas.area, len(ray.layers)
    cuts = (0, 0.5, 1) if count == 2 else (0, 0.4, 0.67, 1)
    bands = [area.part(0, cuts[place], 1, cuts[place + 1]) for place in range(count)]
    for band, (name, index) in zip(bands, ray.layers, strict=True):
        canvas.box(band, style.pale((70, 150, 210), 0.36 * math.sqrt(index - 1)), style.ink, 2)
        canvas.text((band.left + 18, band.bottom - 62), name, bold=True, anchor="lm")
        canvas.text((band.left + 18, band.bottom - 26), f"n = {index:.2f}", size=24, anchor="lm")
    hit = bands[0].at(0.5 if count == 2 else 0.36, 1)
    reach = 0.9 * bands[0].height
    canvas.line([step_from(hit, 90, reach), step_from(hit, -90, 0.9 * bands[1].height)], width=2, dash=9)
    canvas.line(arc(hit, 70, 90, ray.incidence), width=2)
    canvas.text(step_from(hit, 90 + ray.incidence / 2, 125), f"{ray.incidence}°", size=26)
    path = [step_from(hit, 90 + ray.incidence, reach), hit]
    for number, leg in enumerate(ray.legs, 1):
        length = 2000 if number == len(ray.legs) else bands[1].height / abs(math.cos(math.radians(leg)))
        path.append(step_from(path[-1], leg - 90, length))
    path = clipped(path, area)[0]
    colour = (226, 62, 48)
    canvas.line(path, colour, 5)
    for start, end in pairwise(path):
        canvas.arrow(start, Box(*start, *end).at(0.5, 0.5), colour, 5)


FAMILY = Family("refraction", problem, draw, protocol="reasoning", shape="wide", may_be_dark=False)
