"""Generated embeddings of three shapes."""

import numpy as np

KINDS = ("clustered", "long-tailed", "uniform")


def embeddings(kind, count, width, out=None):
    """Unit rows. Long-tailed clusters differ in size and spread, and share a common direction, as real ones do."""
    random = np.random.default_rng(0)
    rows = np.empty((count, width), np.float32) if out is None else out
    clusters = {"clustered": 200, "long-tailed": 3000, "uniform": 1}[kind]
    centres = random.standard_normal((clusters, width), np.float32) * (kind != "uniform")
    shares, spreads = np.ones(clusters), np.full(clusters, 0.6, np.float32)
    if kind == "long-tailed":
        shares, spreads = 1 / np.arange(1, clusters + 1), random.uniform(0.45, 1.1, clusters).astype(np.float32)
        centres += 0.7 * random.standard_normal(width, np.float32)
    for start in range(0, count, 10_000):
        chosen = random.choice(clusters, min(10_000, count - start), p=shares / shares.sum())
        block = centres[chosen] + spreads[chosen, None] * random.standard_normal((len(chosen), width), np.float32)
        rows[start : start + len(block)] = block / np.linalg.norm(block, axis=1, keepdims=True)
    return rows
