"""Putting sheets to one or more judges. A sheet comes back with answers or with the reason for none."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from ...core import settings
from ...core.errors import EditwrightError
from ...core.formats.hashing import digest
from ...core.models import CallFailed, Postponed, Request, Vlm
from ...core.models.conversation import Invalid, Refused, ask_anew, ask_json, ask_unrefused
from ...core.models.messages import Moderated
from ...core.models.prompting import Prompts
from ...core.models.setup import JUDGING, ModelSetup
from ...core.models.spending import Budget, Usage, estimate, in_batches
from ...core.progress import gathered
from ...core.workspace.folder import Workspace
from ..benchmarks.cases import Case
from ..benchmarks.plan import Plan
from ..protocols.sheets import Answer, Sheet
from ..summary import FurtherJudgeConditions, JudgeConditions
from .answers import read_json, read_word
from .selection import settings_that_count

Result = TypeVar("Result")
Work = TypeVar("Work")

# A judge is given up on after this many failures in a row, unless they come from a few odd samples.
_FAILURES = 20
_OVER_SAMPLES = 5
_TURN = 8  # samples or matches that one judge takes before the next has its turn


@dataclass(frozen=True)
class Failure:
    """Why a request has no answer."""

    reason: str
    postponed: bool = False  # it was not asked yet


Verdict = list[Answer] | Failure
Verdicts = dict[Sheet, Verdict]


def is_postponed(verdict: Verdict) -> bool:
    return isinstance(verdict, Failure) and verdict.postponed


@dataclass(frozen=True)
class Spending:
    """How much a run may spend, and whether it goes through the Batch API."""

    budget: float | None = None
    batch: bool = False
    pause: float | None = None  # wait for batches, and look at them this often


class Judge:
    """One model that answers sheets. It stops being asked if it keeps failing."""

    def __init__(self, setup: ModelSetup, config: settings.Judge, plan: Plan, budget: Budget, *, batch: bool) -> None:
        self.workspace = setup.workspace
        self.settings = config
        self.brief = config.is_brief
        self._plan = plan
        # Every protocol of a release that asks a judge has the same words for sending a reply back.
        every = (plan.protocol_of(case).prompts for case in plan.cases)
        self.vlm = Vlm(setup, budget=budget, batch=batch, prompts=Prompts(next(filter(None, every), {})))
        self.name = self.vlm.backend.name
        # As they were at the start, so that a failure is tried again on the next run and not in this one.
        self._attempts: dict[str, int] = self.workspace.db.facts_named("attempts:")
        self._failing: list[str] = []  # the sample of each failure since the last answer
        self._batch = batch

    @property
    def conditions(self) -> JudgeConditions:
        config = self.settings
        usual = self.name, self.brief, config.temperature, config.max_tokens
        if config.request_options or config.dimensions:
            return FurtherJudgeConditions(*usual, config.request_options, sorted(set(config.dimensions)))
        return JudgeConditions(*usual)

    def start_again(self) -> None:
        """Ask again about whatever has failed, as a new run would."""
        self._attempts = self.workspace.db.facts_named("attempts:")
        self._failing = []
        self.vlm.refusing = None
        self.vlm.stop.clear()

    def sheets(self, case: Case, output: str) -> list[Sheet]:
        """What this judge is asked about one output: only the items of its own dimensions."""
        sheets = []
        for sheet in self._plan.sheets(case, output, brief=self.brief):
            items = tuple(item for item in sheet.items if self.settings.covers(item.dimension))
            if items:
                sheets.append(replace(sheet, items=items))
        return sheets

    def answer(self, sheets: Iterable[Sheet], label: str = "Judging") -> Verdicts:
        due = list(dict.fromkeys(sheets))
        if not due:
            return {}
        slots = self.vlm.backend.concurrency
        return gathered(label, self._answer, due, 2 * slots if slots > 1 else 1, self.vlm.stop)

    def stored(self, sheets: Iterable[Sheet]) -> Verdicts:
        """Answer from stored replies alone. Any other sheet is postponed."""
        before = self.vlm.refusing
        self.vlm.refusing = Postponed("it was not asked")
        try:
            return {sheet: self._answer(sheet) for sheet in dict.fromkeys(sheets)}
        finally:
            self.vlm.refusing = before

    def affordable(self, sheets: Sequence[Sheet]) -> Sequence[Sheet]:
        """The first so many that the budget covers. Asked all at once, later ones would take the place of some."""
        budget = self.vlm.budget
        if budget.limit is None:
            return sheets
        left = budget.limit - budget.spent
        for number, sheet in enumerate(sheets):
            if is_postponed(self.stored([sheet])[sheet]):
                left -= self.price_of(sheet)
            if left < 0:
                return sheets[:number]
        return sheets

    def usage_of(self, sheet: Sheet, *, batch: bool = False) -> Usage:
        reply_tokens = None if sheet.brief else 20 + 45 * len(sheet.items)
        return estimate(self.vlm.setup.settings, self._plan.request(sheet), batch=batch, reply=reply_tokens)

    def price_of(self, sheet: Sheet) -> float:
        """What a sheet takes from the budget. A batch is charged for a long reply, since its cost comes too late."""
        if self._batch:
            return self.vlm.budget.price(estimate(self.vlm.setup.settings, self._plan.request(sheet), batch=True))
        return self.vlm.budget.price(self.usage_of(sheet))

    def ask(self, request: Request, read: Callable[[Request], Result], subject: str) -> Result | Failure:
        """Make one request about the sample `subject`, and turn whatever goes wrong into a `Failure`.

        `read` asks this judge's model, and raises `Invalid` for a reply that is of no use.
        """
        key = "attempts:" + digest(self.name, settings_that_count(self.settings), request.images, request.turns)[:32]
        attempt = self._attempts.get(key, 0)
        try:
            result = ask_anew(request, attempt, read)
        except Postponed as waiting:
            return Failure(f"not judged yet: {waiting}", postponed=True)
        except CallFailed as failure:
            if not isinstance(failure, Moderated):
                self._count_failure(subject, str(failure))
            return Failure(str(failure))
        except (Invalid, Refused) as fault:
            if self.settings.url:  # The embedded model would say the same again.
                self.workspace.db.set_fact(key, attempt + 1)
            if not attempt:
                self._count_failure(subject, str(fault))
            kind = "no valid answer" if isinstance(fault, Invalid) else "the judge refused"
            return Failure(f"{kind}: {fault}")
        self._failing = []
        return result

    def _answer(self, sheet: Sheet) -> Verdict:
        def read(request: Request) -> list[Answer]:
            if sheet.brief:
                return read_word(sheet, self.name, ask_unrefused(self.vlm, request))
            reasks = self._plan.judging.failures.reasks
            wording = self._plan.protocol_of(sheet.case).wording
            return ask_json(
                self.vlm,
                request,
                lambda values: read_json(sheet, self.name, values, wording),
                reasks,
                list_key="answers",
            )

        return self.ask(self._plan.request(sheet), read, sheet.case.id)

    def _count_failure(self, subject: str, reason: str) -> None:
        if not self.settings.url or self.vlm.refusing:
            return
        self._failing.append(subject)
        if len(self._failing) >= _FAILURES and len(set(self._failing)) >= _OVER_SAMPLES:
            self.vlm.refusing = CallFailed(f"not asked, after {_FAILURES} failures in a row (the last: {reason})")


class JudgePanel:
    """The judges of one run. They share its workspace and its budget."""

    def __init__(
        self,
        workspace: Workspace,
        configs: Sequence[settings.Judge],
        plan: Plan,
        spending: Spending,
        budget: Budget | None = None,
    ) -> None:
        """A `budget` that several panels share takes the place of the one in `spending`."""
        hosted = [config for config in configs if config.url]
        if spending.batch and not hosted:
            raise EditwrightError(f"Batches need an endpoint with OpenAI's Batch API. Set `url` {JUDGING.where}.")
        self.budget = budget or Budget.of(spending.budget, configs)
        self.db = workspace.db
        self.spending = spending
        self.judges: list[Judge] = []
        for config in configs:
            setup = ModelSetup.of(workspace, config, plan.judging.images.max_side)
            self.judges.append(Judge(setup, config, plan, self.budget, batch=spending.batch and bool(config.url)))
        names = [judge.name for judge in self.judges]
        if len(set(names)) < len(names):
            raise EditwrightError(f"Two judges have one name ({', '.join(names)}). Give each model once.")

    @property
    def conditions(self) -> list[JudgeConditions]:
        return [judge.conditions for judge in sorted(self.judges, key=lambda judge: judge.name)]

    @property
    def usage(self) -> Usage:
        return sum((judge.vlm.usage for judge in self.judges), Usage())

    @property
    def calls(self) -> int:
        return sum(judge.vlm.calls for judge in self.judges)

    def answer(
        self, work: Sequence[Work], sheets: Callable[[Judge, Sequence[Work]], list[Sheet]], label: str
    ) -> dict[str, Verdicts]:
        """Get each judge's verdicts. Under a budget they take turns, so that it does not all go to the first."""
        verdicts: dict[str, Verdicts] = {judge.name: {} for judge in self.judges}
        step = _TURN if len(self.judges) > 1 and self.budget.limit is not None else max(len(work), 1)
        for start in range(0, len(work), step):
            for judge in self.judges:
                due = sheets(judge, work[start : start + step])
                verdicts[judge.name] |= judge.answer(judge.affordable(due), label)
                verdicts[judge.name] |= judge.answer((one for one in due if one not in verdicts[judge.name]), label)
        return verdicts

    def through_batches(self, work: Callable[[], Result]) -> Result:
        """Do `work`, send what it left for batches, and do it again as they come back, if the run waits."""
        if not (self.spending.batch or in_batches(self.db)):
            return work()
        from ...core.models.batches import Batches, await_replies

        batches = [Batches(judge.vlm) for judge in self.judges if judge.settings.url]
        for queue in batches:
            queue.collect()
        while True:
            result = work()
            for queue in batches:
                queue.submit()
            if not (self.spending.pause and await_replies(batches, self.spending.pause)):
                return result
