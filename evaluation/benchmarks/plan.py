"""What is to be scored and by which rules. Results keep the plan, so they need no release."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, Literal

from pydantic import SerializeAsAny, field_validator

from ...core.errors import EditwrightError
from ...core.formats.hashing import digest
from ...core.models import Request
from ...core.models.prompting import Prompts
from ...core.samples.records import Record
from ...release.contents.manifest import JudgingRules, Part
from ..protocols import protocol_named
from ..protocols.interface import ScoringProtocol
from ..protocols.pairwise import Pairwise
from ..protocols.rubric import Rubric
from ..protocols.sheets import Item, Sheet, rubric_items
from ..protocols.wording import fill
from .cases import Case, TaskRules

# What counts alike in a model's score: every sample, every task, or every mark on a dimension.
Averaging = Literal["samples", "tasks", "marks"]
# What models are ranked by: their score, their effective score, or the share of outputs that pass in every respect.
Headline = Literal["score", "effective", "accuracy"]


class ReleaseInfo(Record):
    """Which release or table a plan was taken from."""

    name: str
    version: str
    hash: str
    preview: bool
    part: Part
    license: str
    canary: str


class Plan(Record):
    """A benchmark's samples, with the rules by which a run scores them."""

    release: ReleaseInfo
    judging: JudgingRules
    protocols: dict[str, SerializeAsAny[ScoringProtocol]]
    tasks: dict[str, TaskRules]
    cases: tuple[Case, ...]
    dimension: str | None = None  # the only one on which pairs are compared
    outside: bool = False  # the samples come from a table, and have passed none of a release's gates
    averaging: Averaging = "samples"
    headline: Headline = "score"
    remarks: tuple[str, ...] = ()  # that a reader of its scores should see

    @field_validator("protocols", mode="before")
    @classmethod
    def _each_as_its_own_class(cls, stored: Mapping[str, Any]) -> dict[str, ScoringProtocol]:
        return {name: protocol_named(name).model_validate(rules) for name, rules in stored.items()}

    @cached_property
    def by_id(self) -> dict[str, Case]:
        return {case.id: case for case in self.cases}

    @property
    def rules_hash(self) -> str:
        return digest({name: protocol.identity() for name, protocol in self.protocols.items()})[:16]

    @property
    def compares_pairs(self) -> bool:
        """Whether any sample is scored by comparing two outputs."""
        return any(protocol.compares_pairs for protocol in self.protocols.values())

    def protocol_of(self, case: Case) -> ScoringProtocol:
        return self.protocols[case.protocol]

    def pairwise_of(self, case: Case) -> Pairwise:
        """The protocol of a sample on which pairs are compared."""
        protocol = self.protocol_of(case)
        assert isinstance(protocol, Pairwise)
        return protocol

    # What a judge is asked.

    def rubric(self, case: Case) -> dict[str, str]:
        """Each dimension of a sample's rubric with what it asks. Empty if its protocol has no rubric."""
        if not self._is_narrowed(case):
            return self.protocol_of(case).rubric(self.tasks[case.task])
        dimensions = self.pairwise_of(case).comparable_dimensions(self.tasks[case.task])
        return {name: text for name, text in dimensions.items() if name == self.dimension}

    def items(self, case: Case) -> list[Item]:
        """All that is scored in a sample, whoever judges."""
        task = self.tasks[case.task]
        if self._is_narrowed(case):
            return rubric_items(self.rubric(case), task.rubric_weights)
        return self.protocol_of(case).items(case, task)

    def sheets(self, case: Case, output: str, *, brief: bool) -> list[Sheet]:
        """All that one judge is asked about one output."""
        protocol = self.protocol_of(case)
        items = self.items(case)
        if not items:
            return []
        sheets = protocol.sheets(case, items, output)
        if brief or self.judging.questions == "singly":
            sheets = [single for sheet in sheets for single in sheet.split()]
        return [protocol.brief_sheet(sheet) for sheet in sheets] if brief else sheets

    def comparison(self, case: Case, item: Item, first: str, second: str, *, brief: bool) -> Sheet:
        return self.pairwise_of(case).comparison(case, item, first, second, brief=brief)

    def request(self, sheet: Sheet) -> Request:
        """Put a sheet into the words of its protocol's frozen prompts."""
        case = sheet.case
        protocol = self.protocol_of(case)
        sources = case.sources if sheet.with_source else ()
        targets = [case.target] if sheet.with_target and case.target else []
        hints = [fill(protocol.wording.hint, question=q.question, expected=q.expected) for q in case.checklist]
        checklist = [{"dimension": q.dimension, "hint": hint} for q, hint in zip(case.checklist, hints, strict=True)]
        values = {
            "legend": protocol.wording.legend_of(len(sources), len(targets), len(sheet.outputs)),
            "instruction": case.instruction if sheet.with_source else "",
            "rationale": case.rationale,
            "task": self.tasks[case.task].name,
            "hints": hints,
            # Even a question on quality can give the instruction away.
            "checklist": checklist if sheet.with_source else [],
            "items": sheet.items,
            "options": sheet.choices.options,
            "shows_answer": sheet.with_target,
        }
        # A user's wording may be for one task or one dimension.
        narrower = (f"{sheet.prompt}.{word}" for word in (case.task, sheet.items[0].dimension))
        prompt = next((name for name in narrower if name in protocol.prompts), sheet.prompt)
        names = [prompt] if sheet.brief else [prompt, "judge-reply"]
        text = "\n\n".join(Prompts(protocol.prompts).render(name, **values) for name in names)
        return Request((*sources, *targets, *sheet.outputs), (text,), short=sheet.brief)

    # Other plans made from this one.

    def only(self, cases: Sequence[Case], protocols: Mapping[str, ScoringProtocol] | None = None) -> "Plan":
        """The same plan for other samples."""
        return self._with(cases=cases, protocols=protocols or self.protocols)

    def under(self, protocol: str | None, dimension: str | None = None) -> "Plan":
        """Put every sample under `protocol`, and compare pairs on `dimension` alone. Either may be None."""
        plan = self._with(dimension=None)
        if protocol and self.protocols.keys() != {protocol}:
            # Accuracy and pooled marks belong to the benchmark's own protocol.
            headline = "effective" if self.headline == "effective" else "score"
            plan = plan._with(headline=headline, averaging="tasks" if self.averaging == "tasks" else "samples")
            cases = [case.model_copy(update={"protocol": protocol}) for case in self.cases]
            plan = plan.only(cases, {protocol: self._rules_of(protocol)})
        if not dimension:
            return plan
        plan._check_comparable(dimension)
        return plan._with(dimension=dimension)

    def reworded(self, texts: Mapping[str, str]) -> "Plan":
        """With other texts for prompts, each by a prompt's name, or by that and a task or a dimension."""
        protocols = {}
        for name, protocol in self.protocols.items():
            own = {key: text for key, text in texts.items() if key.partition(".")[0] in protocol.prompts}
            protocols[name] = protocol.model_copy(update={"prompts": protocol.prompts | own})
        return self._with(protocols=protocols)

    def rated(self) -> "Plan":
        """Put samples that are compared in pairs under `rubric`, so that no output's score depends on a rival."""
        if not self.compares_pairs:
            return self
        cases = [
            case.model_copy(update={"protocol": Rubric.name}) if self.protocol_of(case).compares_pairs else case
            for case in self.cases
        ]
        return self.only(cases, {name: self._rules_of(name) for name in sorted({case.protocol for case in cases})})

    def _rules_of(self, protocol: str) -> ScoringProtocol:
        """The release's own or, for a protocol that it does not use, those that it would have got."""
        prompts = Prompts({}).continuing(rules.prompts for rules in self.protocols.values())
        return self.protocols.get(protocol) or protocol_named(protocol).with_prompts(prompts.text)

    def _is_narrowed(self, case: Case) -> bool:
        return bool(self.dimension) and self.protocol_of(case).compares_pairs

    def _check_comparable(self, dimension: str) -> None:
        known: set[str] = set()
        for case in self.cases:
            if self.protocol_of(case).compares_pairs:
                known.update(self.pairwise_of(case).comparable_dimensions(self.tasks[case.task]))
        if not known:
            raise EditwrightError("--dimension is for the pairwise protocol. Add --protocol pairwise.")
        if dimension not in known:
            raise EditwrightError(f'There is no dimension "{dimension}". Choose from: {", ".join(sorted(known))}.')

    def _with(self, **changes: object) -> "Plan":
        # `model_copy` would take the cached `by_id` along.
        return Plan.model_validate({name: getattr(self, name) for name in Plan.model_fields} | changes)
