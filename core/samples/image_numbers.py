"""What can be read from an instruction's wording."""

import re

_IMAGE_NUMBER = re.compile(
    r"(?:\b(?:image|picture|photo)s? ?#?|[图圖][片像]?) ?([1-9一二三四五](?:(?:, ?| and |, and |、)[1-9](?!\d|\.\d))*)"
    r"(?![\d%:x起样樣般些直]|\.\d| ?(?:times|px))|第([一二三四五1-9])[张張幅][图圖照]",
    re.I,
)
_CHINESE = str.maketrans("一二三四五", "12345")


def image_numbers(text: str) -> set[int]:
    """{1, 3} for "put the hat from image 3 on image 1". It reads English and Chinese."""
    found = ("".join(groups).translate(_CHINESE) for groups in _IMAGE_NUMBER.findall(text))
    # "Image 2, 3 cm higher" names one image; only a plural or a Chinese list names several.
    listed = re.search(r"(?i)\b(image|picture|photo)s |、", text)
    return {int(digit) for digits in found for digit in re.findall(r"\d", digits)[: None if listed else 1]}


def highest_image_number(text: str) -> int:
    """0 if no image is named by number."""
    return max(image_numbers(text), default=0)
