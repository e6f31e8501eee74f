"""Numbers as they read in a sentence."""


def count(number: int, noun: str) -> str:
    """A number with its noun, as in "1 sample" and "1,200 samples"."""
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"
