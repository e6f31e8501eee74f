"""What can be read from an instruction's wording."""

import re

_IMAGE_NUMBER = re.compile(
    r"(?:\b(?:image|picture|photo) ?#?|图片?|圖片?) ?([1-9])(?![\d%:x]|\.\d| ?(?:times|px))", re.I
)


def highest_image_number(text: str) -> int:
    """3 for "put the hat from image 3 on image 1"; 0 if no image is named by number."""
    return max(map(int, _IMAGE_NUMBER.findall(text)), default=0)
