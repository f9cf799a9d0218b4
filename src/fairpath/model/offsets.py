"""Turning fits into a list: by fit alone, or with parity offsets."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fairpath.data.arrays import Floats, Ints
from fairpath.model.head import Head, softmax

BALANCED_RANKS = 10
CANDIDATES = 30
FIT_FLOOR = 0.2  # a major at rank r has at least this share of the person's r-th best fit


@dataclass(frozen=True, eq=False)
class Shortlist:
    """Each person's best majors, in falling order of fit."""

    majors: Ints  # (people, depth)
    fits: Floats  # (people, depth)

    def take(self, people: Ints | slice) -> "Shortlist":
        return Shortlist(self.majors[people], self.fits[people])


def best_fits(fits: Floats, depth: int) -> Shortlist:
    """Ties go to the earlier major at any depth, so that a shorter list is a prefix of a longer one."""
    count = fits.shape[1]
    # Positive floats order as their bits do, so one integer can carry both the fit and the tie-break.
    keys = fits.view(np.int32).astype(np.int64) * -count + np.arange(count)
    if depth < count:
        keys.partition(depth, axis=1)
    majors = np.sort(keys[:, :depth], axis=1) % count
    return Shortlist(majors, np.take_along_axis(fits, majors, axis=1))


@dataclass(frozen=True, eq=False)
class Leaning:
    """How far a person's interests lean towards each group: `P(g | x) / share(g) − 1`, on uncorrelated axes."""

    heads: tuple[Head, ...]  # P(g | x), one for each balanced grouping
    shares: Floats  # (groups,) across all the groupings
    axes: Floats  # (groups, axes)

    def of(self, vectors: Floats) -> Floats:
        chances = np.hstack([softmax(head.logits(vectors)) for head in self.heads])
        return ((chances / self.shares - 1) @ self.axes).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Offsets:
    leaning: Leaning
    prices: Floats  # (ranks, axes, majors): λ

    def order(self, shortlist: Shortlist, vectors: Floats, length: int) -> Ints:
        """The first `length` places of each person's list, as positions in their shortlist."""
        ranks = min(length, len(self.prices))
        chosen = choose_ranks(shortlist, self.leaning.of(vectors), ranks, lambda rank, _: self.prices[rank])
        if length == ranks:
            return chosen
        taken = np.zeros(shortlist.majors.shape, dtype=bool)
        np.put_along_axis(taken, chosen, True, axis=1)
        return np.hstack([chosen, np.argsort(taken, axis=1, kind="stable")[:, : length - ranks]])


def choose_ranks(
    shortlist: Shortlist, leanings: Floats, ranks: int, prices_for: Callable[[int, Floats], Floats]
) -> Ints:
    """Fill the ranks in turn. `prices_for(rank, offered)` looks λ up when recommending, and finds it when training.

    `offered` holds the fits of the candidates still open to each person, and −∞ for the rest.
    """
    majors, fits = shortlist.majors[:, :CANDIDATES], shortlist.fits[:, :CANDIDATES]
    remaining = fits.copy()
    everyone = np.arange(len(fits))
    chosen = np.empty((len(fits), ranks), dtype=np.int64)
    for rank in range(ranks):
        offered = np.where(fits >= np.float64(FIT_FLOOR) * fits[:, rank, None], remaining, -np.inf)
        chosen[:, rank] = choose(majors, offered, leanings, prices_for(rank, offered))
        remaining[everyone, chosen[:, rank]] = -np.inf
    return chosen


def choose(majors: Ints, offered: Floats, leanings: Floats, prices: Floats) -> Ints:
    """Each person's candidate with the highest `fit − Σ λ · leaning`."""
    for axis, price in enumerate(prices):
        charge = price.take(majors)
        charge *= leanings[:, axis, None]
        offered = np.subtract(offered, charge, out=charge)
    return offered.argmax(axis=1)
