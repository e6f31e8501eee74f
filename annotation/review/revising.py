"""What a decision does to a sample's current text."""

from collections.abc import Sequence
from dataclasses import replace

from ...core.samples.records import Content, Decision, Drafting, Origin, Revision, Verdict
from ...core.workspace.ledger import Ledger


def follow(ledger: Ledger, decision: Decision, content: Content | None) -> None:
    """Make a fix or a wish the current revision. Any new word takes back what that reviewer's last one led to."""
    sample = ledger.sample(decision.sample)
    lineage = ledger.lineage(sample.subject)
    since = _since(lineage, decision.subject)
    people = {revision.person or revision.asked_by for revision in since} - {""}
    revision = _led_to(ledger, decision, content)
    if revision:
        id = ledger.add_revision(revision)
        deed = f"{decision.reviewer} {'asked for' if revision.awaits else 'wrote'} revision {id}"
        # A person's text outranks what a model wrote meanwhile, even at another's wish.
        if any(other.person not in ("", decision.reviewer) for other in since):
            ledger.log(sample.id, "review", f"{deed}, but another fix came first")
        else:
            ledger.save(replace(sample, revision=id, drafting=Drafting.DONE, reason=""))
            ledger.log(sample.id, "review", deed)
    elif people == {decision.reviewer} and since[-1].parent == decision.subject:
        if decision.subject == sample.id:
            ledger.save(replace(sample, revision=None, drafting=Drafting.UNWRITTEN))
        else:
            ledger.save(replace(sample, revision=decision.subject))
        ledger.log(sample.id, "review", f"{decision.reviewer} took back revision {sample.revision}")


def _since(lineage: Sequence[Revision], subject: str) -> Sequence[Revision]:
    """The revisions that came after the one that was shown. All of them, if it is on a branch that was left."""
    ids = [revision.id for revision in lineage]
    return lineage[: ids.index(subject)] if subject in ids else lineage


def _led_to(ledger: Ledger, decision: Decision, content: Content | None) -> Revision | None:
    made = {"sample": decision.sample, "parent": decision.subject}
    if decision.verdict == Verdict.FIX:
        return Revision.model_validate(
            made | {"content": content, "origin": Origin.PERSON, "author": decision.reviewer}
        )
    shown = ledger.revision(decision.subject)
    if not shown or decision.verdict not in (Verdict.CHOOSE, Verdict.REDRAFT):
        return None
    wish = made | {"origin": Origin.MODEL, "author": "", "asked_by": decision.reviewer}
    if decision.verdict == Verdict.REDRAFT:
        return Revision.model_validate(wish | {"content": shown.content, "awaits": "redraft", "note": decision.reason})
    assert content
    others = [other for other in (shown.content.proposal, *shown.alternatives) if other != content.proposal]
    return Revision.model_validate(wish | {"content": content, "awaits": "checklist", "alternatives": others})
