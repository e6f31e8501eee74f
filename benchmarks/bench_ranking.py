"""The bootstrap on counts against evalica's, and a quarter of the pairwise calls against all of them."""

import evalica
import numpy as np
import polars as pl
from measuring import report, seconds

from editwright.evaluation.statistics.ranking import rank
from support.plans import simulated_votes
from support.tournament import spearman_on_a_quarter

random = np.random.default_rng(0)
votes = simulated_votes(np.linspace(-1, 1, 16), 1200, random, both_orders=False)
columns = votes.to_dict(as_series=False)
winners = [evalica.Winner.X if winner == "a" else evalica.Winner.Y for winner in columns["winner"]]
ours = seconds(lambda: rank(pl.DataFrame(columns), prior=0, rounds=1000))
theirs = seconds(
    lambda: evalica.bootstrap(
        evalica.bradley_terry,
        columns["model_a"],
        columns["model_b"],
        winners,
        n_resamples=1000,
        bootstrap_method="percentile",
    )
)
report(f"1,000 rounds on {len(votes):,} votes, {theirs / ours:.0f} times faster", ours, "evalica.bootstrap", theirs)
for samples in (120, 1200):
    found = [spearman_on_a_quarter(random, samples)[1] for _ in range(20 if samples < 1000 else 3)]
    print(f"Spearman on a quarter of the calls, {samples:,} samples: mean {np.mean(found):.3f}, least {min(found):.3f}")
