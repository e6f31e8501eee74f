"""How models write boxes. One tends to keep to the way it was trained, so each is asked in its own."""

import re
from enum import StrEnum
from typing import Any

from ...core.boxes import Box
from ...core.images import encode
from ...core.models.conversation import Invalid
from ...core.workspace.assets import Assets

PER_MILLE = (1000, 1000)
_PATCH = 28  # pixels
_MOST_PIXELS = 1280 * _PATCH**2  # Common servers of Qwen2.5-VL reduce a larger image.


class Convention(StrEnum):
    """The order and the unit of a box's four numbers."""

    X_FIRST = "x first"  # from 0 to 1000
    Y_FIRST = "y first"  # from 0 to 1000
    PIXELS = "pixels"  # x first


def convention_of(model: str) -> Convention | None:
    """By a model's name. None if the name has stood for models that differ in this."""
    if re.search(r"gemini|gemma", model, re.I):
        return Convention.Y_FIRST
    if re.search(r"qwen[-_ ]?2[._-]?5|mimo-vl", model, re.I):
        return Convention.PIXELS
    if re.search(r"qwen-vl-(max|plus)|qvq", model, re.I):
        return None
    return Convention.X_FIRST


def on_patch_grid(assets: Assets, asset: str) -> tuple[str, tuple[int, int]]:
    """A copy of an image that Qwen2.5-VL will not resize, and its size. The model counts the pixels that it sees."""
    image = assets.open(asset)
    scale = min(1, (_MOST_PIXELS / (image.width * image.height)) ** 0.5)
    width, height = (max(1, int(side * scale) // _PATCH) * _PATCH for side in image.size)
    return assets.add(encode(image.resize((width, height)), lossless=False)), (width, height)


def boxes_in(reply: dict[str, Any], model: str, size: tuple[int, int]) -> list[Box]:
    """Read a model's boxes, whose numbers run up to `size`, as shares of the sides. Raises `Invalid`."""
    listed = reply.get("boxes", [reply])
    if not isinstance(listed, list):
        raise _fault(size)
    if listed and not any(isinstance(entry, list | dict) for entry in listed):
        listed = [listed]
    boxes = [_x_first(entry, model, size) for entry in listed]
    shares = scaled_boxes(boxes, size)
    if any(max(box) <= 1 for box in boxes):
        raise Invalid(f"the numbers in a box must run up to {max(size)}, and not to 1")
    return shares


def scaled_boxes(listed: Any, size: tuple[int, int]) -> list[Box]:
    """Check a box, or a list of boxes, in an image of this size, and scale them to shares of its sides."""
    if not isinstance(listed, list):
        raise _fault(size)
    if not all(isinstance(box, list) for box in listed):
        listed = [listed]
    boxes = []
    for box in listed:
        if len(box) != 4 or not all(type(value) in (int, float) and abs(value) < 1e9 for value in box):
            raise _fault(size)
        x0, y0, x1, y1 = (value / side for value, side in zip(box, size * 2, strict=True))
        if not (-0.01 <= x0 < x1 <= 1.01 and -0.01 <= y0 < y1 <= 1.01):
            raise _fault(size)
        boxes.append((x0, y0, x1, y1))
    return boxes


def _x_first(entry: Any, model: str, size: tuple[int, int]) -> list[Any]:
    """One box's numbers. Its key gives away a model that is served under another name."""
    convention = convention_of(model)
    y_first = convention == Convention.Y_FIRST
    # Qwen's models all write `bbox_2d`, some in pixels and some not.
    is_known_qwen = convention == Convention.PIXELS or re.search(r"qwen[-_ ]?[3-9]", model, re.I)
    if isinstance(entry, dict) and "box_2d" in entry and convention != Convention.PIXELS:
        entry = entry["box_2d"]
        y_first = True
    elif isinstance(entry, dict) and "bbox_2d" in entry and is_known_qwen:
        entry = entry["bbox_2d"]
    if not isinstance(entry, list) or len(entry) != 4:
        raise _fault(size)
    first, second, third, fourth = entry
    return [second, first, fourth, third] if y_first else entry


def _fault(size: tuple[int, int]) -> Invalid:
    return Invalid(
        "`boxes` must be a list of boxes as they were described, each with its two smaller numbers first, "
        f"and all within {size[0]} by {size[1]}"
    )
