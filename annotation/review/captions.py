"""What reviewers are told about a sample beside its texts, in Label Studio and in sheets alike."""

from dataclasses import dataclass

from ...core.formats.limits import MAX_QUESTIONS
from ...core.reviews.approval import Due
from ...core.reviews.notices import dispute_notice
from ...core.reviews.translating import translated
from ...core.samples.records import Challenge, Proposal
from .subjects import Shown


@dataclass(frozen=True)
class Captions:
    """The captions of one sample in the reviewers' language. Each is empty where there is nothing to say."""

    shown: Shown
    due: Due | None
    language: str
    for_fixer: bool = False

    @property
    def notice(self) -> str:
        """What a reviewer should know before deciding."""
        shown = self.shown
        if len(shown.checklist) > MAX_QUESTIONS:
            return self._say(
                f"The checklist has {len(shown.checklist):,} questions, and the limit is {MAX_QUESTIONS}. "
                "Write a shorter one, or reject the sample."
            )
        if self.for_fixer:
            advice = self._say("This is your own fix. Complete it, or accept to leave it to the next reviewer.")
        else:
            advice = self._say("Fix them, or choose overrule if they do agree.") if shown.mismatches else ""
        return _sentences(dispute_notice(self.due, self.language), self._say(shown.flag), self._wholeness(), advice)

    @property
    def difficulty(self) -> str:
        return self._challenge(self.shown.challenge)

    @property
    def rendering(self) -> str:
        return self._say(f"Rendered: {self.shown.rendering.label}.") if self.shown.rendering else ""

    @property
    def candidates(self) -> str:
        """A paragraph for each of the other candidates, under the verdict that chooses it."""
        return "\n\n".join(self._candidate(verdict, proposal) for verdict, proposal in self.shown.candidates.items())

    @property
    def pictures(self) -> list[tuple[str, str]]:
        """Each image's label and asset."""
        shown = self.shown
        numbered = len(shown.sources) > 1 or shown.target
        labelled = [(f"Image {place}" if numbered else "Image", asset) for place, asset in enumerate(shown.sources, 1)]
        if shown.target:
            labelled.append(("Target", shown.target))
        return [(self._say(label), asset) for label, asset in labelled]

    def _wholeness(self) -> str:
        if self.shown.mismatches:
            mismatches = "; ".join(map(self._say, self.shown.mismatches))
            return self._say("The texts disagree: {mismatches}.").format(mismatches=mismatches)
        if self.shown.left_behind:
            parts = ", ".join(map(self._say, self.shown.left_behind))
            return self._say("A fix left these as they were: {parts}. Check that they still fit.").format(parts=parts)
        return ""

    def _challenge(self, challenge: Challenge | None) -> str:
        if not challenge:
            return ""
        skills = self._say(f"Skills: {', '.join(challenge.skills)}.") if challenge.skills else ""
        why = f"{challenge.why.rstrip('.')}." if challenge.why else ""
        return _sentences(self._say(f"Difficulty: {challenge.difficulty}."), why, skills)

    def _candidate(self, verdict: str, proposal: Proposal) -> str:
        lines = [_sentences(f"[{self._say(verdict)}]", self._challenge(proposal.challenge))]
        lines += proposal.instructions.values()
        lines += [f"{self._say('Explicit version')}: {text}" for text in proposal.explicit.values()]
        return "\n".join(lines)

    def _say(self, text: str) -> str:
        return translated(self.language, text)


def _sentences(*sentences: str) -> str:
    return " ".join(filter(None, sentences))
