"""Why a major fits: its logit, split exactly over a person's answers."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from fairpath.data.arrays import Floats, Ints
from fairpath.data.interests import Interests, Likes, Ratings
from fairpath.model.linear import LikesEncoder, RatingsEncoder
from fairpath.model.model import Model, Profiles


@dataclass(frozen=True)
class Reason:
    item: str
    answer: float | None  # None for a like
    effect: float  # on the major's logit


@dataclass(frozen=True, eq=False)
class Explanation:
    """For one person and k majors: `base + parts.sum(axis=0)` is each major's logit."""

    items: Ints  # (answers,) positions in the model's items
    answers: Floats | None  # (answers,) the ratings given
    parts: Floats  # (answers, k)
    base: Floats  # (k,)

    def reasons(self, names: tuple[str, ...], place: int, most: int = 3) -> tuple[Reason, ...]:
        """The answers that most raised the major at `place`."""
        effects = self.parts[:, place]
        return tuple(
            Reason(names[self.items[at]], None if self.answers is None else float(self.answers[at]), float(effects[at]))
            for at in np.argsort(-effects, kind="stable")[:most].tolist()
            if effects[at] > 0
        )


def is_explainable(model: Model) -> bool:
    """The NCF's vector is no sum over answers, and popularity uses none."""
    return isinstance(model.encoder, RatingsEncoder | LikesEncoder)


def explain(model: Model, interests: Interests, profiles: Profiles, majors: Ints) -> Iterator[Explanation]:
    """One explanation for each person, of the majors in their row of `majors`."""
    for person, (items, answers, shares) in enumerate(_shares_of_vector(model, interests)):
        head = model.head_at(profiles.heads[person])
        yield Explanation(items, answers, shares @ head.weights[:, majors[person]], head.intercepts[majors[person]])


def _shares_of_vector(model: Model, interests: Interests) -> Iterator[tuple[Ints, Floats | None, Floats]]:
    """Each person's items, their answers, and what each answer adds to the person's vector."""
    encoder = model.encoder
    if isinstance(encoder, RatingsEncoder) and isinstance(interests, Ratings):
        for answers, weighed in zip(interests.values, encoder.weigh(interests), strict=True):
            items = np.flatnonzero(~np.isnan(answers))
            yield items, answers[items], weighed[items, None] * encoder.basis[items]
    elif isinstance(encoder, LikesEncoder) and isinstance(interests, Likes):
        matrix = encoder.weigh(interests)
        for start, end in zip(matrix.indptr[:-1], matrix.indptr[1:], strict=True):
            items = matrix.indices[start:end]
            yield items, None, matrix.data[start:end, None] * encoder.basis[items]
    else:
        raise TypeError(f"A {model.method} model has no explanations.")
