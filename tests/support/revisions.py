"""Giving drafts the texts that a test of review needs, whatever the drafter wrote."""

from dataclasses import replace

from editwright.core.samples.records import Challenge, Proposal, Question

HARD = Challenge(difficulty="hard", why="The candles overlap", skills=("counting",))
SEVEN = {"en": "Put seven candles on the shape.", "zh": "在形状上放七根蜡烛。"}
NINE = {"en": "Put nine candles on the shape.", "zh": "在形状上放九根蜡烛。"}


def redraft(curator, change):
    """`change` takes a sample's place and its revision, and returns the revision's new fields."""
    with curator.open(write=True) as project:
        for place, sample in enumerate(project.ledger.samples()):
            revision = project.ledger.current(sample)
            id = project.ledger.add_revision(revision.model_copy(update=change(place, revision)))
            project.ledger.save(replace(sample, revision=id))


def with_candidates(curator):
    """Each draft gets a difficulty and two other candidates."""

    def change(place, revision):
        def proposal(verb, chinese):
            texts = {"en": f"{verb} shape {'ABCDEFGH'[place]}.", "zh": f"{chinese}形状{'ABCDEFGH'[place]}。"}
            instructions = {code: texts[code] for code in revision.content.instructions}
            return Proposal(instructions=instructions, challenge=Challenge(difficulty="easy"))

        return {
            "content": revision.content.model_copy(update={"challenge": HARD}),
            "alternatives": (proposal("Fold", "折叠"), proposal("Melt", "熔化")),
        }

    redraft(curator, change)


def with_texts(curator, instructions=SEVEN):
    """Each draft gets these instructions and a checklist that asks for seven candles. No model is left to rewrite."""
    checklist = (Question(dimension="IF", question="Are there seven candles?"),)
    texts = {"instructions": instructions, "checklist": checklist}
    redraft(curator, lambda place, revision: {"content": revision.content.model_copy(update=texts)})
    curator.set(draft={"mode": "templates"})
