"""The near-duplicate search beside faiss's flat range search, on 100,000 × 512 with 5,000 planted copies."""

import faiss
import numpy as np
from measuring import seconds

from editwright.curation.embedding.neighbours import similar_pairs
from editwright.curation.embedding.networks import unit
from support.vectors import KINDS, embeddings

THRESHOLD = 0.9


def compare(kind: str) -> None:
    rows, random, found = embeddings(kind, 100_000, 512), np.random.default_rng(1), {}
    cosines = random.uniform(THRESHOLD, 1, (5000, 1))
    rows[-5000:] = unit(rows[:5000] + np.sqrt(1 / cosines**2 - 1) * unit(random.normal(size=(5000, 512))))
    index = faiss.IndexFlatIP(512)
    index.add(rows)
    flat = seconds(lambda: found.update(flat=index.range_search(rows, THRESHOLD)))
    ours = seconds(lambda: found.update(ours=similar_pairs(rows, THRESHOLD)))
    limits, _, others = found["flat"]
    own = np.repeat(np.arange(len(rows)), np.diff(limits).astype(int))
    expected = set(zip(own[own > others].tolist(), others[own > others].tolist(), strict=True))
    share = len(expected & set(map(tuple, found["ours"].tolist()))) / len(expected)
    print(
        f"{kind}: {ours:.1f} s; flat: {flat:.1f} s; {flat / ours:.1f}× as fast; {share:.2%} of {len(expected):,}",
        flush=True,
    )


for kind in KINDS:
    compare(kind)
