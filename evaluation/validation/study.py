"""Blind rounds in which people prefer or rate outputs. They never see a model's name or the judge's answer."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations
from pathlib import Path
from typing import Literal

from ...core.errors import EditwrightError, Malformed
from ...core.formats.hashing import digest, draw
from ...core.formats.templates import render
from ...core.project import OpenProject
from ...core.reviews.approval import Due
from ...core.reviews.boards import Ballot, Fields, Form
from ...core.reviews.rounds import Panel, Tally, counted_votes, settle
from ...core.reviews.translating import translated
from ...core.samples.records import MAX_IMAGES, Decision, Record, Verdict
from ...core.settings import Round
from ..benchmarks.cases import Case
from ..preferences.output_faces import taken_back
from ..results import Results

Kind = Literal["ab", "rating"]

_LAYOUT = Path(__file__).with_name("layouts") / "study.xml"
_CHOICES = {"ab": ("A", "tie", "B"), "rating": ("1", "2", "3", "4", "5")}
OVERALL = "Prefer the image that follows the instruction, keeps the rest as it was, and looks natural."
_RATE = "Rate the edit from 1 (failed) to 5 (follows the instruction, keeps the rest as it was, and looks natural)."
_USUAL_SIZE = 100


class Trial(Record):
    """What one ballot shows."""

    sample: str
    task: str
    instruction: str
    question: str
    dimension: str | None
    sources: tuple[str, ...]
    released: tuple[str, ...]  # the sources' hashes in the release
    outputs: tuple[str, ...]
    models: tuple[str, ...]

    @property
    def subject(self) -> str:
        return "t" + digest(self.instruction, self.question, self.sources, self.outputs)[:19]

    def within(self, results: Results) -> "Trial | None":
        """This trial under the names that its models have in these results. None if they lack its images or words."""
        case = results.plan.by_id.get(self.sample)
        if not case or (case.instruction, case.sources) != (self.instruction, self.sources):
            return None
        # Of models with the same output, the one that the trial names comes last, and so is kept.
        names = sorted(results.editors, key=lambda model: model in self.models)
        makers = {results.by_model[model][self.sample].output: model for model in names}
        models = tuple(makers[output] for output in self.outputs if output in makers)
        return self.model_copy(update={"models": models}) if len(models) == len(self.outputs) else None


class Study:
    """A project's trials of one kind, as a `Board`. An answer is an accepting decision whose reason is the choice."""

    def __init__(self, project: OpenProject, kind: Kind) -> None:
        self._project = project
        self.name = f"study.{kind}"
        self.kind: Kind = kind
        stored = project.db.fact(self.name) or {"quorum": 1, "trials": []}
        self.quorum: int = stored["quorum"]
        self.trials = {trial.subject: trial for trial in map(Trial.model_validate, stored["trials"])}
        labels = ("A", "B") if kind == "ab" else ("Edited",)
        self._say = partial(translated, project.settings.review.screen_language)
        sources = range(1, MAX_IMAGES + 1)
        self.layout = render(_LAYOUT, sources=sources, outputs=labels, choices=_CHOICES[kind], say=self._say)

    def extend(self, results: Results, size: int | None, dimension: str | None, quorum: int | None) -> int:
        """Bring the trials on these results up to `size`, and count those that can be shown. Earlier ones stay."""
        earlier = [trial for trial in self.trials.values() if trial.within(results) and trial.dimension == dimension]
        if size is None:
            size = len(earlier) or _USUAL_SIZE
        due = size - len(earlier)
        possible = _trials(results, self.kind, dimension, self._project) if due > 0 else []
        new = [trial for trial in possible if trial.subject not in self.trials]
        if not (earlier or new):
            need = "two models with different outputs for a sample" if self.kind == "ab" else "a model with outputs"
            raise EditwrightError(f"There is nothing to ask people about. The results need {need}.")
        added = list({trial.subject: trial for trial in new}.values())[: max(due, 0)]
        for trial in added:
            for asset in (*trial.sources, *trial.outputs):
                self._project.assets.add(results.image(asset))
            self.trials[trial.subject] = trial
        self.quorum = quorum or self.quorum
        trials = [trial.model_dump(mode="json") for trial in self.trials.values()]
        self._project.db.set_fact(self.name, {"quorum": self.quorum, "trials": trials})
        gone = self.taken_back()
        return sum(trial.sample not in gone for trial in (*earlier, *added))

    def answers(self) -> dict[str, dict[str, str]]:
        """Each person's latest choice, by subject."""
        decisions = defaultdict(list)
        for decision in self._project.ledger.decisions():
            if decision.round == self.name:
                decisions[decision.subject].append(decision)
        panel = Panel(self.quorum)
        return {
            subject: {name: vote.reason for name, vote in counted_votes(decisions[subject], panel).items()}
            for subject in self.trials
        }

    def tally(self, choices: Sequence[str]) -> Tally[str]:
        """Settle one trial. Ratings are averaged, so a difference between them is no dispute."""
        return settle(list(choices) if self.kind == "ab" else ["rated"] * len(choices), self.quorum)

    def taken_back(self) -> dict[str, str]:
        return taken_back(self._project, {trial.sample: trial.released for trial in self.trials.values()})

    def ballots(self) -> list[Ballot]:
        gone = self.taken_back()
        ballots = []
        for subject, votes in self.answers().items():
            trial = self.trials[subject]
            tally = self.tally(list(votes.values()))
            if tally.winner is None and trial.sample not in gone:
                due = Due(Round(name="study"), Panel(self.quorum), frozenset(votes), tally.needed, tally.disputed)
                ballots.append(Ballot(subject, f"study:{trial.sample}", trial.task, due))
        return ballots

    def form(self, ballot: Ballot) -> Form:
        trial = self.trials[ballot.subject]
        texts = {"heading": trial.instruction, "question": self._say(trial.question)}
        images = {}
        for number in range(1, MAX_IMAGES + 1):
            if number <= len(trial.sources):
                images[f"source{number}"] = trial.sources[number - 1]
                texts[f"label{number}"] = self._say("Source" if len(trial.sources) == 1 else f"Image {number}")
            else:
                images[f"source{number}"] = texts[f"label{number}"] = ""
        images |= {f"output{number}": asset for number, asset in enumerate(trial.outputs, 1)}
        return Form(texts, images)

    def receive(self, decision: Decision, fields: Fields) -> Decision:
        chosen = fields.get("verdict", [])
        if len(chosen) != 1 or chosen[0] not in _CHOICES[self.kind]:
            raise Malformed(f"one of {', '.join(_CHOICES[self.kind])} must be chosen")
        return replace(decision, verdict=Verdict.ACCEPT, reason=chosen[0])


def _trials(results: Results, kind: Kind, dimension: str | None, project: OpenProject) -> list[Trial]:
    """All possible trials, in a seeded order that takes one from every sample before a second from any."""
    plan = results.plan
    seed = project.settings.seed
    if dimension and (kind != "ab" or not any(dimension in plan.rubric(case) for case in plan.cases)):
        raise EditwrightError(
            f'--dimension needs an A/B study, and a rubric or pairwise dimension named "{dimension}".'
        )
    ordered = []
    for case in plan.cases:
        trials = sorted(_trials_of(results, case, kind, dimension, seed), key=lambda trial: draw(seed, trial.subject))
        ordered += [(turn, draw(seed, "study", trial.subject), trial) for turn, trial in enumerate(trials)]
    return [trial for *_, trial in sorted(ordered, key=lambda entry: entry[:2])]


def _question(results: Results, case: Case, kind: Kind, dimension: str | None) -> str | None:
    """What people are asked. None if the sample's rubric lacks the dimension."""
    if not dimension:
        return OVERALL if kind == "ab" else _RATE
    text = results.plan.rubric(case).get(dimension)
    return f"Compare them on {dimension} alone. {text}" if text else None


def _trials_of(results: Results, case: Case, kind: Kind, dimension: str | None, seed: int) -> Iterator[Trial]:
    question = _question(results, case, kind, dimension)
    if not question:
        return
    outputs = {model: asset for model in results.editors if (asset := results.by_model[model][case.id].output)}
    for models in combinations(outputs, 2 if kind == "ab" else 1):
        assets = sorted(outputs[model] for model in models)
        if len(set(assets)) < len(assets):
            continue
        shown = tuple(sorted(models, key=lambda model: draw(seed, "slot", assets, outputs[model])))
        yield Trial(
            sample=case.id,
            task=case.task,
            instruction=case.instruction,
            question=question,
            dimension=dimension,
            sources=case.sources,
            released=case.released,
            outputs=tuple(outputs[model] for model in shown),
            models=shown,
        )
