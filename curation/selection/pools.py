"""Which images a task may draw from for each of its roles, and how well each fits."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...core.errors import EditwrightError
from ...core.project import OpenProject
from ...core.project.declarations import Declarations
from ...core.project.privacy import policy_of
from ...core.samples.tasks import Rules, Task
from ..embedding.networks import Vectors
from ..embedding.store import Embeddings
from ..fitting.descriptions import Descriptions
from ..fitting.queries import Query, needs_of, query_of, role_of
from ..fitting.scores import Scores, closeness, feedback, fit_of, score_at
from ..screening.image_index import ImageIndex
from ..screening.measures import limits_of
from .experience import Experience
from .stock import Mask, Stock

BACKGROUND = "background"
TRAINED_ON = "trained-on"  # the fact that lists images which went into training data, and so can never be picked

SURE = 3.0  # From this score up, variety alone decides among images.
LIKELY = 1.5  # Variety may pass over a better image for one with this score.
_DOUBTED = -0.5  # An image that feedback lowers by this much is picked last.
_FEEDBACK_REACHES = 20_000  # the best images


@dataclass(frozen=True)
class Ranking:
    """The images that fit one role of a task."""

    images: list[str]  # the best first; equals are in order of their hashes, which is a random one
    standing: dict[str, float]  # by which they are ordered
    scored: bool  # False if there was nothing to score by, so that all images count as fitting


class Pools:
    """The stock as one run sees it, with the project's present descriptions."""

    def __init__(self, project: OpenProject, stock: Stock | None = None, embeddings: Embeddings | None = None) -> None:
        self._project = project
        self.stock = stock or Stock.of(project)
        if stock:  # Its own embeddings may belong to a workspace that is closed by now.
            stock.scorer.embeddings = Embeddings(project) if embeddings is None else embeddings
        self.embeddings = self.stock.scorer.embeddings
        self.files = self.stock.files
        self.descriptions = Descriptions(project)
        self.without_people = policy_of(project) == "exclude"
        # The images whose people may stay although the policy keeps others out.
        self.exempt = set(Declarations(project).images) if self.without_people else set()
        self._is_exempt = self.stock.mask(self.exempt)
        self.trained_on = set(project.db.fact(TRAINED_ON) or ())
        tasks = [task for task in project.tasks().values() if not task.families]
        self.stock.scorer.read([self._query(task, slot) for task in tasks for slot in range(task.images)])

    def allowed(self, task: Task, slot: int = 0) -> Mask:
        """The images that pass the task's screening and filters, whatever they show."""
        stock = self.stock
        mask = stock.screened(limits_of(task, self._project.settings.collect)) & stock.filtered(task, task.pool)
        mask &= stock.filtered(task, role_of(task, slot) or Rules())
        if task.target == "required" and slot == 0 and not task.derive:
            mask &= stock.mask(set(stock.targets))
        return mask

    def scores(self, task: Task, slot: int) -> Scores | None:
        """Every image's score by the task's queries alone. None if the embedder can follow none of them."""
        query = self._query(task, slot)
        scores = self.stock.scorer.scores(query, lambda: self._examples(task, query.examples))
        if scores is None or not self.exempt:
            return scores
        with_people = query_of(task, slot, without_people=False)
        own = self.stock.scorer.scores(with_people, lambda: self._examples(task, query.examples))
        return np.where(self._is_exempt, np.float32(SURE) if own is None else own, scores)

    def fit(self, task: Task, slot: int, image: str) -> float | None:
        scores = self.scores(task, slot)
        return None if scores is None or image not in self.files else fit_of(scores[self.stock.rows[image]])

    def fit_of_bundle(self, task: Task, images: Sequence[str]) -> float | None:
        """That of its worst member."""
        fits = [self.fit(task, slot, image) for slot, image in enumerate(images[: task.images])]
        return min((fit for fit in fits if fit is not None), default=None)

    def ranking(self, task: Task, slot: int, experience: Experience) -> Ranking:
        """The images that fit, once the task's pins, vetoes and refusals have moved the scores of their like."""
        stock = self.stock
        given = self.scores(task, slot)
        scores = np.full(len(stock.images), LIKELY, np.float32) if given is None else given
        rows = np.flatnonzero(self.allowed(task, slot) & ~stock.mask(self.trained_on | experience.barred))
        rows = rows[np.argsort(-scores[rows], kind="stable")]
        moved = np.zeros(len(rows), np.float32)
        moved[:_FEEDBACK_REACHES] = self._feedback(rows[:_FEEDBACK_REACHES], slot, experience)
        least = -np.inf if given is None else score_at(task.pool.min_fit)
        fitting = np.flatnonzero(scores[rows] + moved >= least)
        standing = np.minimum(scores[rows] + moved, SURE)
        standing[moved <= _DOUBTED] -= 2 * SURE
        fitting = fitting[np.lexsort((rows[fitting], -standing[fitting]))]
        ranked = dict(zip((stock.images[row] for row in rows[fitting]), standing[fitting].tolist(), strict=True))
        images = (
            [image for image in ranked if not self.lacks(task, slot, image)] if self.descriptions.known else [*ranked]
        )
        return Ranking(images, ranked, scored=given is not None)

    def lacks(self, task: Task, slot: int, image: str) -> str:
        """Why an image's description rules it out. Empty if it does not, or if there is none."""
        if image not in self.descriptions.known:
            return ""
        needs = needs_of(task, slot)
        if self.without_people and image not in self.exempt:
            needs = (*needs, "no-people")
        return self.descriptions.lacks(image, needs)

    def strata(self, task: Task, images: Sequence[str]) -> dict[str, tuple[str, ...]]:
        """Each image's value for everything that the task is balanced over."""
        values: dict[str, tuple[str, ...]] = defaultdict(tuple)
        for name in task.pool.balance:
            column = self._backgrounds(images) if name == BACKGROUND else self.stock.column(task, name)
            for image in images:
                values[image] += (column[image],)
        return values

    def _query(self, task: Task, slot: int) -> Query:
        return query_of(task, slot, without_people=self.without_people)

    def _backgrounds(self, images: Sequence[str]) -> dict[str, str]:
        ranked = sorted(images, key=lambda image: self.stock.measures[image].clutter)
        return {image: ("plain", "middling", "busy")[3 * rank // len(ranked)] for rank, image in enumerate(ranked)}

    def _feedback(self, rows: np.ndarray, slot: int, experience: Experience) -> Scores:
        if not (len(rows) and (experience.pinned[slot] or experience.refused[slot])):
            return np.zeros(len(rows), np.float32)
        vectors = self.embeddings.of_images([self.stock.images[row] for row in rows])

        def to(images: set[str]) -> Scores:
            others = self.embeddings.of_images(sorted(images & self.files.keys()))
            return closeness(vectors, others, self.stock.scorer.usual_cosine)

        return feedback(to(experience.pinned[slot]), to(experience.refused[slot]), to(experience.kept[slot]))

    def _examples(self, task: Task, paths: Sequence[str]) -> Vectors:
        examples = ImageIndex(self._project, self.embeddings).references(paths)
        if not examples:
            raise EditwrightError(f'The `examples` of task "{task.id}" hold no image. Correct them in taxonomy.yaml.')
        return self.embeddings.of_images([file.image or "" for file in examples])
