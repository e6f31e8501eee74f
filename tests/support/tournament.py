"""The real tournament, before a simulated judge."""

from types import SimpleNamespace

import numpy as np
from scipy.stats import spearmanr

from editwright.core.formats.hashing import draw
from editwright.core.models.spending import Budget
from editwright.core.settings import Judge
from editwright.core.workspace.database import Database
from editwright.evaluation.judging.panel import Failure, Spending
from editwright.evaluation.judging.tournament import Tournament
from editwright.evaluation.protocols.sheets import Answer
from editwright.evaluation.results import votes_table
from editwright.evaluation.statistics.ranking import rank

from .plans import case, plan_of


class SimulatedJudge:
    """It follows each output's worth, with noise and a lean toward A that gives it 55% between equals."""

    name, brief = "simulated", False
    settings = Judge(model="simulated")

    def __init__(self, worth, budget):
        self._worth, self._budget = worth, budget

    def answer(self, sheets):
        self._budget.spent += len(sheets)
        return {sheet: [Answer("", "", "", "", "", 1, self._winner(sheet), None, "")] for sheet in sheets}

    def stored(self, sheets):
        return dict.fromkeys(sheets, Failure("", postponed=True))

    def price_of(self, sheet):
        return 1

    def _winner(self, sheet):
        lead = self._worth[sheet.outputs[0]] - self._worth[sheet.outputs[1]] + np.log(55 / 45)
        return "A" if draw(0, sheet.outputs) < 1 / (1 + np.exp(-lead)) else "B"


def spearman_on_a_quarter(random, samples):
    """Sixteen models over 400 Elo, each better on some samples than on others. Returns the share of calls too."""
    cases = [case(n, "pairwise") for n in range(samples)]
    plan, strengths = plan_of(cases, rubric={"overall": "Better."}), random.uniform(-1.15, 1.15, 16)
    assets = {f"m{m}": {c.id: f"{m}-{c.id}" for c in cases} for m in range(16)}
    worth = {f"{m}-{c.id}": strengths[m] + random.normal(0, 0.5) for m in range(16) for c in cases}

    def ratings(limit):
        budget = Budget(limit, in_calls=True)
        panel = SimpleNamespace(judges=[SimulatedJudge(worth, budget)], budget=budget, spending=Spending())
        panel.db, (judge,) = Database(None), panel.judges
        panel.answer = lambda work, sheets, label: {judge.name: judge.answer(sheets(judge, work))}
        ranking = rank(votes_table(Tournament(plan, cases, assets, panel).play()), position_bias=True, rounds=0)
        return budget.spent, [ranking.elo[ranking.models.index(model)] for model in assets]

    calls, full = ratings(None)
    fewer, partial = ratings(calls / 4)
    return fewer / calls, spearmanr(full, partial).statistic
