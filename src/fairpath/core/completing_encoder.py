"""An encoder that fills each unanswered question with its expectation, given the answered ones."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from fairpath.core.arrays import Floats, Ints, Mask
from fairpath.core.interests import Ratings


@dataclass(frozen=True, eq=False)
class CompletingEncoder:
    """A person's vector is every answer less its mean. It stays linear in the answers given."""

    centres: Floats  # (items,) the mean answers
    covariance: Floats  # (items, items)

    def weigh(self, ratings: Ratings) -> Floats:
        return np.where(np.isnan(ratings.values), 0, ratings.values - self.centres)

    def encode(self, ratings: Ratings) -> Floats:
        vectors = self.weigh(ratings)
        for answered, people in alike(ratings):
            if not answered.all():
                vectors[people] = vectors[people] @ self.basis(answered)
        return vectors

    def basis(self, answered: Mask) -> Floats:
        """What a unit of each given answer adds to the vector: the regression of all items on the
        answered ones.
        """
        basis = np.diag(answered.astype(np.float64))
        if answered.all():
            return basis
        given, missing = np.flatnonzero(answered), np.flatnonzero(~answered)
        known = self.covariance[given]
        basis[given[:, None], missing] = np.linalg.solve(known[:, given], known[:, missing])
        return basis


def alike(ratings: Ratings) -> Iterator[tuple[Mask, Ints]]:
    """Each set of answered questions, with the people who answered just those."""
    answered = ~np.isnan(ratings.values)
    if len(answered) and (answered == answered[0]).all():  # the usual case needs no sorting
        yield answered[0], np.arange(len(answered))
        return
    packed = np.ascontiguousarray(np.packbits(answered, axis=1))
    keys = packed.view(f"S{packed.shape[1]}").ravel()
    order = np.argsort(keys, kind="stable")
    starts = np.flatnonzero(keys[order][1:] != keys[order][:-1]) + 1
    for people in np.split(order, starts) if len(order) else ():
        yield answered[people[0]], people
