"""Rate models from pairwise votes. The votes here are drawn from known ratings, to show that the fit finds them."""

import random
from itertools import permutations

import polars as pl

import editwright

TRUE_ELO = {"large": 1150, "medium": 1000, "small": 850}

draws = random.Random(0)
votes = []
for sample in range(100):
    for first, second in permutations(TRUE_ELO, 2):
        chance_of_first = 1 / (1 + 10 ** ((TRUE_ELO[second] - TRUE_ELO[first]) / 400))
        winner = "a" if draws.random() < chance_of_first else "b"
        votes.append({"sample": sample, "model_a": first, "model_b": second, "winner": winner})

ranked = editwright.rank(pl.DataFrame(votes))
print(ranked.models)
print(ranked.comparisons.select("better", "worse", "difference", "real"))
