"""The parity rule: signed offsets at every rank, so that all groups see each major equally often at
any length.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fairpath.core.arrays import Floats, Ints
from fairpath.core.reranking.ascent import Ascent
from fairpath.core.reranking.leaning import FittedLeaning, Leaning, imbalance
from fairpath.core.reranking.shortlist import CANDIDATES, FIT_FLOOR, Shortlist
from fairpath.core.threads import blocks, side_by_side

BALANCED_RANKS = 10
_STEPS = 24
_FIRST_STEP = 0.45  # as a share of the typical fit at the rank
_BLOCK_PEOPLE = 8_500  # their candidates stay in the processor's cache
# A ridge penalty on the prices. The last sliver of balance costs the most accuracy, above all at
# the first ranks and between groups whose interests hardly differ.
_RESTRAINT = 0.01


@dataclass(frozen=True, eq=False)
class Parity:
    leaning: Leaning
    prices: Floats  # (ranks, axes, majors): λ

    def order(self, shortlist: Shortlist, vectors: Floats, length: int) -> Ints:
        """The first `length` places of each person's list, as positions in their shortlist."""
        ranks = min(length, len(self.prices))
        chosen = _choose_ranks(
            shortlist, self.leaning.of(vectors), ranks, lambda rank, _: self.prices[rank]
        )
        return shortlist.continued(chosen, length)


def fit_parity(shortlist: Shortlist, people: FittedLeaning, majors: int) -> Parity:
    search = _Search(shortlist.majors[:, :CANDIDATES], people, majors)
    _choose_ranks(shortlist, people.suggested, min(BALANCED_RANKS, majors), search.next_rank)
    return Parity(people.leaning, np.array(search.found))


def _choose_ranks(
    shortlist: Shortlist, leanings: Floats, ranks: int, prices_for: Callable[[int, Floats], Floats]
) -> Ints:
    """Fill the ranks in turn. `prices_for(rank, offered)` looks λ up when recommending, and finds
    it when training.

    `offered` holds the fits of the candidates still open to each person, and −∞ for the rest.
    """
    majors, fits = shortlist.majors[:, :CANDIDATES], shortlist.fits[:, :CANDIDATES]
    remaining = fits.copy()
    everyone = np.arange(len(fits))
    chosen = np.empty((len(fits), ranks), dtype=np.int64)
    for rank in range(ranks):
        floor = np.float64(FIT_FLOOR) * fits[:, rank, None]
        offered = np.where(fits >= floor, remaining, -np.inf)
        chosen[:, rank] = _choose(majors, offered, leanings, prices_for(rank, offered))
        remaining[everyone, chosen[:, rank]] = -np.inf
    return chosen


def _choose(majors: Ints, offered: Floats, leanings: Floats, prices: Floats) -> Ints:
    """Each person's candidate with the highest `fit − Σ λ · leaning`."""
    for axis, price in enumerate(prices):
        charge = price.take(majors)
        charge *= leanings[:, axis, None]
        offered = np.subtract(offered, charge, out=charge)
    return offered.argmax(axis=1)


class _Search:
    """One rank after another. Each rank also makes up for what the earlier ones left unbalanced."""

    def __init__(self, candidates: Ints, people: FittedLeaning, majors: int) -> None:
        self.candidates = np.ascontiguousarray(candidates)
        self.leanings = people.suggested
        self.majors = majors
        self.restraint = _RESTRAINT / (self.leanings.std(axis=0)[:, None] + 1e-3)
        self.tallied = np.vstack([np.ones(len(candidates)), people.suggested.T, people.actual.T])
        self.earlier = np.zeros((len(self.tallied), majors))
        self.found: list[Floats] = []

    def next_rank(self, rank: int, offered: Floats) -> Floats:
        typical_fit = float(offered.max(axis=1).mean())
        prices = Ascent((self.leanings.shape[1], self.majors), _STEPS, _FIRST_STEP)
        for _ in range(_STEPS):
            tally = self._tally(offered, prices.value * typical_fit)
            so_far = tally + self.earlier
            suggested, actual = np.split(so_far[1:], 2)
            penalty = self.restraint / (rank + 1) * (tally[0] + 1) * prices.value
            prices.step(imbalance(so_far[0], suggested, actual) - penalty, viewers=tally[0])
        settled = (prices.settled() * typical_fit).astype(np.float32)
        self.earlier += self._tally(offered, settled)
        self.found.append(settled)
        return settled

    def _tally(self, offered: Floats, prices: Floats) -> Floats:
        """For each major: how many people choose it, and the sums of their leanings and of their
        actual groups.
        """
        narrow = prices.astype(np.float32)

        def of_block(people: slice) -> Floats:
            candidates = self.candidates[people]
            positions = _choose(candidates, offered[people], self.leanings[people], narrow)
            chosen = candidates[np.arange(len(positions)), positions]
            return np.array(
                [np.bincount(chosen, weights[people], self.majors) for weights in self.tallied]
            )

        return np.sum(list(side_by_side(of_block, blocks(len(offered), _BLOCK_PEOPLE))), axis=0)
