"""Finding the parity offsets: the prices at which every group sees each major equally often."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fairpath.data.arrays import Floats, Ints
from fairpath.data.groups import LARGE_GROUP, Grouping
from fairpath.model.head import fit_head
from fairpath.model.offsets import BALANCED_RANKS, CANDIDATES, Leaning, Offsets, Shortlist, choose, choose_ranks
from fairpath.model.threads import blocks, side_by_side

_STEPS = 24
_BLOCK_PEOPLE = 8_500  # their candidates stay in the processor's cache
_FIRST_STEP = 0.45  # as a share of the typical fit at the rank
# A ridge penalty on the prices. The last sliver of balance costs the most accuracy, above all at the first ranks and
# between groups whose interests hardly differ.
_RESTRAINT = 0.01
_TRUSTED_EXPOSURE = 10  # people


def comparable(groupings: Sequence[Grouping], size: int) -> list[Grouping]:
    """The groupings that have two or more groups of `size` people, without their smaller groups."""
    return [large for grouping in groupings if len((large := grouping.at_least(size)).labels) > 1]


@dataclass(frozen=True, eq=False)
class Balance:
    offsets: Offsets | None  # None unless some grouping has two large groups
    groupings: Sequence[Grouping]  # of the people that the offsets were fitted on
    lists: Ints  # (people, ranks) what those people are then shown


def fit_offsets(shortlist: Shortlist, vectors: Floats, groupings: Sequence[Grouping], majors: int) -> Balance:
    """Needs groups but no majors."""
    lists = shortlist.majors[:, :BALANCED_RANKS].copy()
    large = comparable(groupings, LARGE_GROUP)
    if not large:
        return Balance(None, groupings, lists)
    people = np.flatnonzero(np.any([grouping.codes >= 0 for grouping in large], axis=0))
    shortlist, vectors = shortlist.take(people), vectors[people]
    leaning, actual = _fit_leaning(vectors, [grouping.take(people) for grouping in large])
    leanings = leaning.of(vectors)
    search = _Search(shortlist.majors[:, :CANDIDATES], leanings, actual, majors)
    chosen = choose_ranks(shortlist, leanings, lists.shape[1], search.next_rank)
    lists[people] = np.take_along_axis(shortlist.majors, chosen, axis=1)
    return Balance(Offsets(leaning, np.array(search.found)), groupings, lists)


def _fit_leaning(vectors: Floats, groupings: Sequence[Grouping]) -> tuple[Leaning, Floats]:
    """The leaning that interests suggest, and each person's actual groups on the same axes."""
    heads, shares, actual, weights = [], [], [], []
    for grouping in groupings:
        known, count = grouping.codes >= 0, len(grouping.labels)
        heads.append(fit_head(vectors[known], grouping.codes[known], count))
        shares.append(grouping.sizes() / known.sum())
        actual.append(((grouping.codes[:, None] == np.arange(count)) / shares[-1] - 1) * known[:, None])
        weights += [known.mean() ** -0.5] * count  # a column that few filled in counts as much as any other
    memberships = np.hstack(actual)
    # Groups sum to everyone and intersections to their columns, so fewer axes than groups say it all.
    variance, axes = np.linalg.eigh(memberships.T @ memberships / len(memberships) * np.outer(weights, weights))
    kept = variance > 0.5  # a real contrast has a variance of 1 or more
    axes = np.array(weights)[:, None] * axes[:, kept] / np.sqrt(variance[kept])
    leaning = Leaning(tuple(heads), np.concatenate(shares), axes)
    # Turn the axes to separate what interests give away from what they hardly do.
    suggested = leaning.of(vectors).astype(np.float64)
    axes = axes @ np.linalg.eigh(suggested.T @ suggested)[1]
    return replace(leaning, axes=axes), memberships @ axes


class _Search:
    """Dual ascent, one rank after another. Each rank also makes up for what the earlier ones left unbalanced."""

    def __init__(self, candidates: Ints, leanings: Floats, actual: Floats, majors: int) -> None:
        self.candidates = np.ascontiguousarray(candidates)
        self.leanings = leanings
        self.majors = majors
        self.restraint = _RESTRAINT / (leanings.std(axis=0)[:, None] + 1e-3)
        self.tallied = np.vstack([np.ones(len(actual)), leanings.T, actual.T])
        self.earlier = np.zeros((len(self.tallied), majors))
        self.found: list[Floats] = []

    def next_rank(self, rank: int, offered: Floats) -> Floats:
        unit = float(offered.max(axis=1).mean())
        prices = np.zeros((self.leanings.shape[1], self.majors))
        average, energy = np.zeros_like(prices), np.zeros_like(prices)
        averaged = _STEPS // 4
        for step in range(_STEPS):
            tally = self._tally(offered, prices * unit)
            exposure, (suggested, actual) = tally[0] + self.earlier[0], np.split((tally + self.earlier)[1:], 2)
            # Among a rare major's few viewers the actual groups are mostly luck, so their leanings count for more.
            trust = exposure / (exposure + _TRUSTED_EXPOSURE)
            imbalance = trust * actual + (1 - trust) * suggested - self.restraint / (rank + 1) * (tally[0] + 1) * prices
            # Majors differ a thousandfold in exposure, so each has its own step size, as in RMSProp.
            energy += (imbalance**2 - energy) / min(step + 1, 8)
            prices += _FIRST_STEP * (1 - step / _STEPS) * imbalance / np.sqrt(energy + 0.1 * (tally[0] + 1))
            if step >= _STEPS - averaged:
                average += prices * unit / averaged
        self.earlier += self._tally(offered, average)
        self.found.append(average.astype(np.float32))
        return self.found[-1]

    def _tally(self, offered: Floats, prices: Floats) -> Floats:
        """For each major: how many people choose it, and the sums of their leanings and of their actual groups."""
        narrow = prices.astype(np.float32)

        def of_block(people: slice) -> Floats:
            candidates = self.candidates[people]
            positions = choose(candidates, offered[people], self.leanings[people], narrow)
            chosen = candidates[np.arange(len(positions)), positions]
            return np.array([np.bincount(chosen, weights[people], self.majors) for weights in self.tallied])

        return np.sum(list(side_by_side(of_block, blocks(len(offered), _BLOCK_PEOPLE))), axis=0)
