"""Rectangles in an image."""

Box = tuple[float, float, float, float]  # left, top, right, bottom


def overlap(first: Box, second: Box, *, of_smaller: bool = False) -> float:
    """The shared area, as a share of the union or of the smaller box."""
    width, height = (max(0, min(first[n + 2], second[n + 2]) - max(first[n], second[n])) for n in (0, 1))
    areas = [(box[2] - box[0]) * (box[3] - box[1]) for box in (first, second)]
    return float(width * height / max(min(areas) if of_smaller else sum(areas) - width * height, 1e-9))
