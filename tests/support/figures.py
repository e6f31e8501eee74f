"""Edits with one right answer: each has a source, a target, and near misses that a person would call wrong."""

import colorsys
import math
import random
from dataclasses import dataclass

from PIL import Image, ImageDraw, ImageFont

SIZES = [(1024, 1024), (1024, 768), (1280, 720), (768, 1024), (640, 480)]
WORDS = ["Apples", "Bread", "Coffee", "Honey", "Lemons", "Olives", "Pepper", "Rice", "Sugar", "Walnuts"]
LOOKALIKES = {"0": "8", "1": "7", "2": "7", "3": "8", "4": "1", "5": "6", "6": "8", "7": "1", "8": "6", "9": "8"}


@dataclass
class Figure:
    source: Image.Image
    target: Image.Image
    near_misses: dict


class Canvas:
    """It draws at twice the size, for smooth edges. Places are shares of the sides, and widths are pixels."""

    def __init__(self, size, paper):
        self.size = size
        self.image = Image.new("RGB", (2 * size[0], 2 * size[1]), paper)
        self.pen = ImageDraw.Draw(self.image)

    def at(self, x, y):
        return 2 * x * self.size[0], 2 * y * self.size[1]

    def line(self, start, end, colour, width):
        self.pen.line([self.at(*start), self.at(*end)], colour, round(2 * width))

    def box(self, start, end, colour):
        self.pen.rectangle([self.at(*start), self.at(*end)], colour)

    def shape(self, place, radius, sides, colour):
        self.pen.regular_polygon((*self.at(*place), 2 * radius * min(self.size)), sides, 10, colour)

    def text(self, place, words, colour, size, anchor="lm"):
        self.pen.text(self.at(*place), words, colour, ImageFont.load_default(2 * size), anchor)

    def done(self):
        return self.image.reduce(2)


def hue(turn):
    return tuple(round(255 * part) for part in colorsys.hsv_to_rgb(turn % 1, 0.75, 0.85))


def _style(rng):
    paper, ink = rng.choice(
        [("white", "black"), ("#f6f1e4", "#333333"), ("#1c2230", "#e8e8e8"), ("#dfeaf5", "#203050")]
    )
    return rng.choice(SIZES), paper, ink


def shapes(rng):
    """Recolour one shape."""
    size, paper, _ = _style(rng)
    cells = rng.sample([(x, y) for x in (0.15, 0.38, 0.62, 0.85) for y in (0.2, 0.5, 0.8)], rng.randint(3, 8))
    scene = [(cell, rng.uniform(0.03, 0.09), rng.choice([3, 4, 5, 6, 60]), rng.random()) for cell in cells]

    def draw(turn, second_turn=0, second_move=0):
        canvas = Canvas(size, paper)
        for number, ((x, y), radius, sides, colour) in enumerate(scene):
            change, move = {0: (turn, 0), 1: (second_turn, second_move)}.get(number, (0, 0))
            canvas.shape((x + move, y), radius, sides, hue(colour + change))
        return canvas.done()

    misses = {"wrong colour": draw(0.65), "second recoloured": draw(0.5, 0.15), "second moved": draw(0.5, 0, 0.03)}
    return Figure(draw(0), draw(0.5), misses)


def bars(rng):
    """Raise one bar of a chart."""
    size, paper, ink = _style(rng)
    heights = [rng.uniform(0.15, 0.5) for _ in range(rng.randint(4, 7))]
    chosen, other = rng.sample(range(len(heights)), 2)
    colour, letters = rng.random(), rng.randint(14, 20)

    def draw(more, other_more=0):
        canvas = Canvas(size, paper)
        for step in range(6):
            canvas.line((0.1, 0.88 - 0.15 * step), (0.94, 0.88 - 0.15 * step), "#999999", 1)
            canvas.text((0.085, 0.88 - 0.15 * step), str(20 * step), ink, letters, "rm")
        for number, height in enumerate(heights):
            left = 0.12 + 0.82 * number / len(heights)
            top = 0.88 - height - {chosen: more, other: other_more}.get(number, 0)
            canvas.box((left, top), (left + 0.55 / len(heights), 0.88), hue(colour))
            canvas.text((left, 0.92), WORDS[number], ink, letters)
        canvas.line((0.1, 0.1), (0.1, 0.88), ink, 2)
        return canvas.done()

    misses = {"bar too high": draw(0.22), "bar too low": draw(0.18), "second bar": draw(0.2, 0.03)}
    return Figure(draw(0), draw(0.2), misses)


def text(rng):
    """Correct one price on a receipt, in letters of 16 to 40 pixels."""
    size, paper, ink = _style(rng)
    prices = [f"{rng.randint(100, 999)}" for _ in range(8)]
    chosen, other = rng.sample(range(8), 2)
    right, letters = f"{(int(prices[chosen]) + 345) % 900 + 100}", rng.randint(16, 40)
    place = rng.randrange(3)

    def misread(number):
        return number[:place] + LOOKALIKES[number[place]] + number[place + 1 :]

    def draw(changes):
        canvas = Canvas(size, paper)
        for row, price in enumerate(prices):
            canvas.text((0.15, 0.12 + 0.105 * row), WORDS[row], ink, letters)
            canvas.text((0.85, 0.12 + 0.105 * row), changes.get(row, price), ink, letters, "rm")
        canvas.line((0.15, 0.92), (0.85, 0.92), ink, 1)
        return canvas.done()

    misses = {
        "wrong digit": draw({chosen: misread(right)}),
        "second digit": draw({chosen: right, other: misread(prices[other])}),
    }
    return Figure(draw({}), draw({chosen: right}), misses)


def lines(rng):
    """Join two nodes of a graph by a line of 1 to 3 pixels."""
    size, paper, ink = _style(rng)
    start, width = rng.random(), rng.choice([1, 1.5, 2, 3])
    turns = [2 * math.pi * (start + number / 7) for number in range(7)]
    nodes = [(0.5 + 0.38 * math.cos(turn), 0.5 + 0.38 * math.sin(turn)) for turn in turns]
    new, wrong, *edges = rng.sample([(a, b) for a in range(7) for b in range(a)], 8)
    colour = rng.choice([ink, ink, "#d03030", "#808080"])

    def draw(joined):
        canvas = Canvas(size, paper)
        for first, second in joined:
            canvas.line(nodes[first], nodes[second], colour, width)
        for number, node in enumerate(nodes):
            canvas.shape(node, 0.035, 60, "#f0c040")
            canvas.text(node, "ABCDEFG"[number], "black", 20, "mm")
        return canvas.done()

    misses = {"wrong line": draw([*edges, wrong]), "extra line": draw([*edges, new, wrong])}
    return Figure(draw(edges), draw([*edges, new]), misses | {"line lost": draw([*edges[1:], new])})


KINDS = {"shapes": shapes, "bars": bars, "text": text, "lines": lines}


def figure(kind, seed):
    return KINDS[kind](random.Random(f"{kind} {seed}"))
