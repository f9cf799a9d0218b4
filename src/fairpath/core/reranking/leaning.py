"""How far a person's interests lean towards each group.

It steers the offsets, and is never shown.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fairpath.core.arrays import Floats
from fairpath.core.groups import Grouping
from fairpath.core.head import Head, fit_head, softmax

TRUSTED_VIEWERS = 10  # with this many, real groups count as much as leanings
_LEAST_VARIANCE = 0.5  # a real contrast between groups has a variance of 1 or more


@dataclass(frozen=True, eq=False)
class Leaning:
    """`P(group | interests) / share(group) − 1`, on uncorrelated axes."""

    heads: tuple[Head, ...]  # P(group | interests), one for each balanced grouping
    shares: Floats  # (groups,) across all the groupings
    axes: Floats  # (groups, axes)

    def of(self, vectors: Floats) -> Floats:
        chances = np.hstack([softmax(head.logits(vectors)) for head in self.heads])
        return ((chances / self.shares - 1) @ self.axes).astype(np.float32)


@dataclass(frozen=True, eq=False)
class FittedLeaning:
    """A leaning, and where it puts the people that it was fitted on."""

    leaning: Leaning
    suggested: Floats  # (people, axes) by their interests
    actual: Floats  # (people, axes) by their real groups


def fit_leaning(vectors: Floats, groupings: Sequence[Grouping]) -> FittedLeaning:
    heads, shares, memberships, weights = [], [], [], []
    for grouping in groupings:
        known, count = grouping.codes >= 0, len(grouping.labels)
        heads.append(fit_head(vectors[known], grouping.codes[known], count))
        shares.append(grouping.sizes() / known.sum())
        is_member = grouping.codes[:, None] == np.arange(count)
        memberships.append(np.where(known[:, None], is_member / shares[-1] - 1, 0))
        weights += [
            known.mean() ** -0.5
        ] * count  # a column that few filled in counts as much as any other
    membership = np.hstack(memberships)
    axes = _contrasts(membership, np.array(weights))
    leaning = Leaning(tuple(heads), np.concatenate(shares), axes)

    # Turn the axes to separate what interests give away from what they hardly do.
    suggested = leaning.of(vectors).astype(np.float64)
    turn = np.linalg.eigh(suggested.T @ suggested).eigenvectors
    leaning = replace(leaning, axes=axes @ turn)
    return FittedLeaning(leaning, leaning.of(vectors), membership @ leaning.axes)


def _contrasts(membership: Floats, weights: Floats) -> Floats:
    """Groups sum to everyone and intersections to their columns, so fewer axes than groups say it
    all.
    """
    covariance = membership.T @ membership / len(membership) * np.outer(weights, weights)
    variance, axes = np.linalg.eigh(covariance)
    kept = variance > _LEAST_VARIANCE
    return weights[:, None] * axes[:, kept] / np.sqrt(variance[kept])


def imbalance(
    viewers: Floats, suggested: Floats, actual: Floats, trusted: float = TRUSTED_VIEWERS
) -> Floats:
    """How far each major's viewers lean, (axes, majors), from the sums of their leanings and of
    their real groups.

    Among a rare major's few viewers the real groups are mostly luck, so their leanings count for
    more.
    """
    trust = viewers / (viewers + trusted)
    return trust * actual + (1 - trust) * suggested
