"""Which items are on offer, and the ways of choosing among them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice

import numpy as np
from scipy import sparse

from fairpath.advice.methods import METHODS
from fairpath.advice.options import Settings
from fairpath.advice.training.cohort import Cohort
from fairpath.advice.training.questions import MOST_QUESTIONS
from fairpath.advice.training.topics import find_topics, representatives
from fairpath.advice.training.trainer import FEWEST_FANS, Trainer
from fairpath.core.arrays import Floats
from fairpath.core.head import softmax
from fairpath.core.interests import Interests, Likes
from fairpath.core.threads import blocks, repeatable, side_by_side
from fairpath.errors import InputError
from fairpath.options import Progress

WAYS = ("informative", "topics", "popular", "random")
USUAL_SIZE = 48
_WELL_KNOWN = 0.05  # the share of people who like or rate an item
_FEWEST_CANDIDATES, _MOST_CANDIDATES = 2 * MOST_QUESTIONS, 3_000


@dataclass(frozen=True)
class Selection:
    size: int | None = None  # by default USUAL_SIZE, or all there are
    way: str = "informative"
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    settings: Settings = field(default_factory=Settings)

    def __post_init__(self) -> None:
        if self.way not in WAYS:
            raise InputError(f"There is no way '{self.way}'. Choose from {', '.join(WAYS)}.")
        if both := set(self.include) & set(self.exclude):
            raise InputError(f"'{min(both)}' is both included and excluded. Keep one of the two.")
        if self.size is not None and self.size < max(1, len(self.include)):
            raise InputError(
                f"--size must be at least {max(1, len(self.include))}, not {self.size}."
            )

    def fill(self, preferred: Iterable[str], offered: int) -> list[str]:
        """The included items, then the first of `preferred` that fit."""
        rest = (item for item in preferred if item not in self.include and item not in self.exclude)
        return [*self.include, *islice(rest, self.size_among(offered) - len(self.include))]

    def size_among(self, offered: int) -> int:
        if self.size is not None and self.size > min(offered, MOST_QUESTIONS):
            limit = (
                f"only {offered:,} items are on offer"
                if offered < MOST_QUESTIONS
                else f"the limit is {MOST_QUESTIONS}"
            )
            raise InputError(f"--size is {self.size:,}, but {limit}. Lower it.")
        return self.size or max(min(offered, USUAL_SIZE), len(self.include))


def on_offer(interests: Interests, selection: Selection) -> list[str]:
    """The included items, then the well known, best known first.

    Where few are, the next best make up the number.
    """
    fans = interests.per_item()
    count = int(
        np.clip((fans >= _WELL_KNOWN * len(interests)).sum(), _FEWEST_CANDIDATES, _MOST_CANDIDATES)
    )
    known = (
        interests.items[at]
        for at in np.argsort(-fans, kind="stable")[:count].tolist()
        if fans[at] >= FEWEST_FANS
    )
    if not (
        offered := list(
            dict.fromkeys(
                [*selection.include, *(item for item in known if item not in selection.exclude)]
            )
        )
    ):
        raise InputError(
            f"No item on offer is liked or rated by {FEWEST_FANS} people or more. Add people."
        )
    return offered


def choose_items(
    cohort: Cohort,
    selection: Selection,
    progress: Progress,
    topics: Sequence[Sequence[str]] | None = None,
) -> list[str]:
    """Best first, so that the start of a questionnaire is the shorter one."""
    offered = on_offer(cohort.interests, selection)
    size = selection.size_among(len(offered))
    progress("Choosing questions")
    if selection.way == "topics":
        topics = topics or find_topics(cohort.interests.liked(), selection.settings.seed, progress)
        return selection.fill(representatives(topics, offered), len(offered))
    if selection.way == "popular":
        order = np.argsort(
            -cohort.interests.about(offered).liked().per_item(), kind="stable"
        ).tolist()
    elif selection.way == "random":
        order = np.random.default_rng(selection.settings.seed).permutation(len(offered)).tolist()
    else:
        with repeatable():
            order = most_informative(
                cohort, offered, size, len(selection.include), selection.settings
            )
    return selection.fill((offered[at] for at in order), len(offered))


def most_informative(
    cohort: Cohort, offered: Sequence[str], size: int, forced: int, settings: Settings
) -> list[int]:
    """Greedy forward selection on whitened between-major variance.

    The first `forced` items are taken as they come.

    Each step takes the item whose residual, after regressing out the items already taken, differs
    most between majors relative to its own variance. Majors are weighted as the recommender will
    weigh them, by share^popularity.
    """
    trainer = Trainer(cohort, settings)
    interests = trainer.cohort.interests.about(offered)
    if isinstance(interests, Likes):
        answers, by_item = interests.matrix, interests.matrix.tocsc()
    else:
        centres = np.nansum(interests.values, axis=0) / interests.per_item().clip(min=1)
        answers = by_item = np.nan_to_num(interests.values - centres)
    people = len(interests)
    mean = answers.sum(axis=0, dtype=np.float64) / people
    variance = (answers * answers).sum(axis=0, dtype=np.float64) / people - mean**2
    sizes, sums = _by_likely_major(trainer, answers)
    means, weights = sums / sizes[:, None] - mean, sizes**settings.popularity
    floor = 1e-6 * variance + 1e-12  # below this an item only repeats the ones taken
    factors = np.zeros((size, len(mean)))  # rows of the covariance's pivoted Cholesky factor

    chosen: list[int] = []
    for step in range(size):
        gains = np.where(variance > floor, weights @ means**2 / np.maximum(variance, floor), -1)
        gains[chosen] = -np.inf
        item = step if step < forced else int(gains.argmax())
        chosen.append(item)
        if variance[item] > floor[item]:
            covariance = (
                _dense(by_item[:, [item]].T.astype(np.float64) @ answers)[0] / people
                - mean * mean[item]
            )
            spread = np.sqrt(variance[item])
            factors[step] = (covariance - factors[:, item] @ factors) / spread
            means -= np.outer(means[:, item] / spread, factors[step])
            variance = variance - factors[step] ** 2
    return chosen


def _by_likely_major(trainer: Trainer, answers: sparse.csr_array | Floats) -> tuple[Floats, Floats]:
    """Each major's size and summed answers, counting people by their chances under a model of their
    whole profile.

    Among hundreds of items, some differ between the actual majors by luck, and would be chosen for
    it.
    """
    model = trainer.fit("unaware")
    vectors = trainer.encoded(METHODS["unaware"])[1]

    def of_block(people: slice) -> tuple[Floats, Floats]:
        chances = softmax(model.head.logits(vectors[people]))
        return chances.sum(axis=0), (answers[people].T @ chances).T

    sizes, sums = np.zeros(len(model.majors)), np.zeros((len(model.majors), answers.shape[1]))
    for block_sizes, block_sums in side_by_side(of_block, blocks(len(vectors), 4096)):
        sizes += block_sizes
        sums += block_sums
    return sizes, sums


def _dense(matrix: sparse.sparray | Floats) -> Floats:
    return matrix.toarray() if sparse.issparse(matrix) else matrix  # type: ignore[union-attr]
