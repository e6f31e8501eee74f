"""Numbers as they read in a sentence."""


def count(number: int, noun: str) -> str:
    """A number with its noun, as in "1 sample" and "1,200 samples"."""
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def verdict_word(verdict: str) -> str:
    """A stored verdict as reviewers know it: they write `candidate 2` for what is stored as `choose`."""
    return "candidate" if verdict == "choose" else verdict
