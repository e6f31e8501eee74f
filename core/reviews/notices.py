"""The sentences that tell a reviewer, or the curator, of a dispute."""

from .approval import Due
from .translating import translated


def dispute_notice(due: Due | None, language: str = "en") -> str:
    """How the votes stand and why some reject, without names. Nothing if there is no dispute."""
    if not (due and due.disputed):
        return ""
    rejects = len(due.objections)
    votes = f"Disputed: {len(due.voted) - rejects} to accept, {rejects} to reject."
    # In the order of the alphabet, since that of the votes would hint at who gave which.
    reasons = "; ".join(_reason(reason, language) for reason in sorted(set(due.objections)))
    return f"{translated(language, votes)} {translated(language, 'Reasons: {reasons}.').format(reasons=reasons)}"


def _reason(reason: str, language: str) -> str:
    """A listed fault is ours to translate, and the note after it is the reviewer's."""
    fault, colon, note = reason.rstrip(".?!。？！").partition(": ")
    return translated(language, fault) + colon + note
