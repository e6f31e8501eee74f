"""Which of a sample's images a text names by number."""

import re

_IMAGE_NUMBER = re.compile(
    r"(?:\b(?:image|picture|photo)s? ?#?|[图圖][片像]?) ?([1-9一二三四五](?:(?:, ?| and |, and |、)[1-9](?!\d|\.\d))*)"
    r"(?![\d%:x起样樣般些直]|\.\d| ?(?:times|px))|第([一二三四五1-9])[张張幅][图圖照]",
    re.I,
)
_CHINESE = str.maketrans("一二三四五", "12345")


def image_numbers(text: str) -> set[int]:
    """{1, 3} for "put the hat from image 3 on image 1". It reads English and Chinese."""
    # "Image 2, 3 cm higher" names one image; only a plural or a Chinese list names several.
    names_several = re.search(r"(?i)\b(image|picture|photo)s |、", text)
    numbers = set()
    for groups in _IMAGE_NUMBER.findall(text):
        digits = re.findall(r"\d", "".join(groups).translate(_CHINESE))
        numbers.update(map(int, digits if names_several else digits[:1]))
    return numbers


def highest_image_number(text: str) -> int:
    """0 if no image is named by number."""
    return max(image_numbers(text), default=0)
