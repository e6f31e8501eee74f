from dataclasses import replace
from itertools import product

import numpy as np


def maze(scene):
    def ways(so_far):
        if so_far[-1] == scene.goal:
            yield so_far
        for passage in scene.passages:
            for here, there in (passage, passage[::-1]):
                if here == so_far[-1] and there not in so_far:
                    yield from ways([*so_far, there])

    return [replace(scene, filled=frozenset(way)) for way in ways([scene.start])]


def sudoku(scene):
    tall, wide = scene.block
    side = tall * wide

    def is_valid(digits):
        grid = np.reshape(digits, (side, side))
        blocks = grid.reshape(wide, tall, tall, wide).swapaxes(1, 2).reshape(side, side)
        return all(len(set(line) - {0}) == np.count_nonzero(line) for lines in (grid, grid.T, blocks) for line in lines)

    def solutions(digits):
        if is_valid(digits) and 0 not in digits:
            yield digits
        elif is_valid(digits):
            cell = digits.index(0)
            for digit in set(range(1, side + 1)) - set(digits[cell - cell % side :][:side]):
                yield from solutions((*digits[:cell], digit, *digits[cell + 1 :]))

    return [replace(scene, digits=digits) for digits in solutions(scene.digits)]


def pattern(scene):
    shown = [tile for row in scene.rows for tile in row if tile]
    tiles = list(product({shape for shape, _ in shown}, {colour for _, colour in shown}))

    def has_no_repeat(line):
        return all(len(set(values)) == len(line) for values in zip(*line, strict=True))

    choices = [
        {filled for tile in tiles if has_no_repeat(filled := tuple(one or tile for one in row))} for row in scene.rows
    ]
    return [replace(scene, rows=rows) for rows in product(*choices) if all(map(has_no_repeat, zip(*rows, strict=True)))]
