"""Plans, rows and votes made directly, for tests of arithmetic and for simulations."""

from itertools import permutations

import numpy as np
import polars as pl

from editwright.core.models.prompting import Prompts
from editwright.core.settings import Settings
from editwright.evaluation.benchmarks.cases import Case, TaskRules
from editwright.evaluation.benchmarks.plan import Plan, ReleaseInfo
from editwright.evaluation.protocols import PROTOCOLS
from editwright.evaluation.results import SampleResult
from editwright.release.contents.manifest import JudgingRules


def case(number, protocol="rubric", photo=None, **more):
    values = {"task": "task", "instruction": "Edit.", "sources": [f"photo{number if photo is None else photo}"]}
    return Case(id=f"s{number}", protocol=protocol, **values | more)


def current_rules(protocol):
    return PROTOCOLS[protocol].with_prompts(Prompts({}).text)


def plan_of(cases, **task):
    return Plan(
        release=ReleaseInfo(
            name="Test", version="v1.0.0", hash="0", preview=False, part="public", license="MIT", canary=""
        ),
        judging=JudgingRules.of(Settings(format=1, name="Test")),
        protocols={name: current_rules(name) for name in dict.fromkeys(c.protocol for c in cases)},
        tasks={c.task: TaskRules(name=c.task, subset="main", **task) for c in {c.task: c for c in cases}.values()},
        cases=cases,
    )


def judged(case, score, **more):
    return SampleResult("m", case.id, case.task, case.protocol, "scored", score=score, **more)


def simulated_votes(strengths, samples, random, bias=0.0, both_orders=True):
    """Each pair on each sample. With one order only, the earlier name takes slot A, as in GEditBench v2."""
    pairs = np.array([pair for pair in permutations(range(len(strengths)), 2) if both_orders or pair[0] < pair[1]])
    first, second = np.tile(pairs, (samples, 1)).T
    wins = random.random(len(first)) < 1 / (1 + np.exp(strengths[second] - strengths[first] - bias))
    names = np.array([f"m{n:02d}" for n in range(len(strengths))])
    clusters = np.repeat(np.arange(samples), len(pairs)).astype(str)
    winners = np.where(wins, "a", "b")
    return pl.DataFrame({"model_a": names[first], "model_b": names[second], "winner": winners, "cluster": clusters})
