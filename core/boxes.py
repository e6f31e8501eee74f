"""Rectangles in an image."""

Box = tuple[float, float, float, float]  # left, top, right, bottom


def overlap(first: Box, second: Box, *, of_smaller: bool = False) -> float:
    """The shared area, as a share of the union or of the smaller box."""
    width = max(0, min(first[2], second[2]) - max(first[0], second[0]))
    height = max(0, min(first[3], second[3]) - max(first[1], second[1]))
    shared = width * height
    areas = [(box[2] - box[0]) * (box[3] - box[1]) for box in (first, second)]
    whole = min(areas) if of_smaller else sum(areas) - shared
    return float(shared / max(whole, 1e-9))
