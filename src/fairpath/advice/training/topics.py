"""The paper's way: topics of items by latent Dirichlet allocation, with each person's likes as a
document.
"""

import warnings
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise

import numpy as np

from fairpath.advice.training.trainer import FEWEST_FANS
from fairpath.core.interests import Likes
from fairpath.errors import InputError
from fairpath.options import Progress

TOPICS, ITEMS_A_TOPIC, ITERATIONS = 100, 10, 200
WORKERS = 2  # fixed, because tomotopy repeats itself only with the same number
_ITEMS_KEPT = 200  # for each topic: enough to find one that is well known and not yet taken


def find_topics(likes: Likes, seed: int, progress: Progress) -> list[list[str]]:
    """Each topic's likeliest items, strongest topic first."""
    import tomotopy

    if likes.per_item().max() < FEWEST_FANS:
        raise InputError(
            f"No item is liked by {FEWEST_FANS} people or more, so there are no topics. Add people."
        )
    model = tomotopy.LDAModel(k=TOPICS, min_df=FEWEST_FANS, seed=seed)
    names = np.array(likes.items, dtype=object)
    for start, end in pairwise(likes.matrix.indptr.tolist()):
        if end > start:
            model.add_doc(names[likes.matrix.indices[start:end]].tolist())
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The training result may differ")
        model.train(
            ITERATIONS,
            workers=WORKERS,
            parallel=tomotopy.ParallelScheme.PARTITION,
            callback=lambda _, done, total: progress(
                f"Finding topics: iteration {done} of {total}"
            ),
        )
    strength = np.asarray(model.get_count_by_topics(), dtype=np.int64)
    return [
        [item for item, _ in model.get_topic_words(topic, top_n=_ITEMS_KEPT)]
        for topic in np.argsort(-strength, kind="stable").tolist()
        if strength[topic]
    ]


def representatives(topics: Sequence[Sequence[str]], known: Collection[str]) -> Iterator[str]:
    """One well-known item for each topic in turn, never the same twice; then round again."""
    left = dict.fromkeys(known)
    for _ in range(_ITEMS_KEPT):
        for topic in topics:
            if (item := next((item for item in topic if item in left), None)) is not None:
                del left[item]
                yield item
    yield from left
