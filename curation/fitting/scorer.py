"""Scoring all of a project's images for a query."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from ..embedding.networks import Vectors
from ..embedding.store import Embeddings
from .kinds import common_phrases
from .queries import Query
from .scores import Profile, Scores, ceiling_by_avoided, closeness, score_by_examples, score_by_text

# The median cosine between unrelated photos. A folder of one kind of picture cannot tell it.
_USUAL_COSINES = {"google/siglip2-base-patch16-224": 0.49, "timm/ViT-B-16-SigLIP2": 0.49}
_SAMPLE = 500
_CHUNK = 8192
_ANY_IMAGE = 5.0  # the score of an image of which nothing is asked


class FitScorer:
    """Gives every image a score, in the order of `images`. Each query is worked out once."""

    def __init__(self, embeddings: Embeddings, images: Sequence[str]) -> None:
        self.embeddings = embeddings
        self._images = images
        self._scores: dict[Query, Scores | None] = {}

    def read(self, queries: Sequence[Query]) -> None:
        """Embed the phrases of all these queries in one go, so that the text tower is loaded once."""
        phrases = [
            phrase for query in queries if query not in self._scores for phrase in (*query.wanted, *query.avoided)
        ]
        if phrases and self._images:
            self.embeddings.of_texts(list(dict.fromkeys([*common_phrases(), *phrases])))

    def scores(self, query: Query, examples: Callable[[], Vectors]) -> Scores | None:
        """None if nothing in the query can be followed. `examples` gives the vectors of its example images."""
        if query not in self._scores:
            self._scores[query] = self._score(query, examples)
        return self._scores[query]

    @cached_property
    def usual_cosine(self) -> float:
        known = _USUAL_COSINES.get(self.embeddings.pinned.name)
        if known is not None:
            return known
        # Images are in order of their hashes, so the first of them are a random sample.
        sample = self.embeddings.of_images(self._images[:_SAMPLE])
        return float(np.quantile(sample @ sample.T, 0.25))

    def _score(self, query: Query, examples: Callable[[], Vectors]) -> Scores | None:
        if not self._images:
            return None
        reads_text = self.embeddings.reads_text
        reasons = []
        if query.wanted and reads_text:
            wanted = [phrase for phrase in query.wanted if phrase not in query.avoided]
            rivals = [column for column, phrase in enumerate(common_phrases()) if phrase not in wanted]
            reasons.append(score_by_text(self._standing(wanted), self._profile.standings[:, rivals]))
        if query.examples:
            vectors = examples()
            close = self._for_all(lambda rows: closeness(rows, vectors, self.usual_cosine))
            reasons.append(score_by_examples(close))
        if not reasons and not reads_text:
            return None
        scores = np.max(reasons, axis=0) if reasons else np.full(len(self._images), _ANY_IMAGE, np.float32)
        if query.avoided and reads_text:
            return np.minimum(scores, ceiling_by_avoided(self._standing(query.avoided)))
        return scores

    @cached_property
    def _profile(self) -> Profile:
        return Profile.of(self._cosines(common_phrases()))

    def _standing(self, phrases: Sequence[str]) -> Scores:
        common = [column for column, phrase in enumerate(common_phrases()) if phrase in phrases]
        standing = self._profile.standings[:, common].astype(np.float32).max(axis=1, initial=0)
        others = [phrase for phrase in phrases if phrase not in common_phrases()]
        return np.maximum(standing, self._profile.standing(self._cosines(others))) if others else standing

    def _cosines(self, phrases: Sequence[str]) -> Scores:
        texts = self.embeddings.of_texts(phrases)
        assert texts is not None
        return self._for_all(lambda rows: rows @ texts.T)

    def _for_all(self, work: Callable[[Vectors], Scores]) -> Scores:
        starts = range(0, len(self._images), _CHUNK)
        return np.concatenate([work(self.embeddings.of_images(self._images[at : at + _CHUNK])) for at in starts])
