"""Another recommender's scores: a full matrix, or each person's top candidates.

Either form gives a shortlist to rank, and a profile from which to read the person's leaning.
A score is a fit or its logarithm, and −∞ for an item that is excluded.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from fairpath.core.arrays import Floats, Ints
from fairpath.core.svd import principal_axes
from fairpath.core.threads import blocks, side_by_side

_BLOCK_CELLS = 500_000
_MOST_DIMENSIONS = 100  # of the profiles, from which leanings are read
_MOST_FOR_AXES = 20_000  # people; more hardly move the axes
_LOWEST = np.log(1e-4)  # of a person's best fit; a logarithm would make smaller ones loom large
_PRIOR_PEOPLE = 20  # shrinks the slope of an item that few people have a score for

type Matrix = Floats | sparse.csr_array


@dataclass(frozen=True, eq=False)
class Scores:
    values: Floats  # (people, columns)
    items: Ints | None  # (people, columns) each score's item; None if a column is an item
    item_count: int
    are_fits: bool  # the values are fits, whose logarithms are taken a block at a time

    def __len__(self) -> int:
        return len(self.values)

    def take(self, people: Ints | slice) -> Scores:
        items = None if self.items is None else self.items[people]
        return replace(self, values=self.values[people], items=items)

    def blocks(self) -> list[slice]:
        return blocks(len(self), max(_BLOCK_CELLS // self.values.shape[1], 1))

    def best(self, depth: int) -> Best:
        columns = _top_columns(self.values, min(depth, self.values.shape[1]))
        logs = self._logs(np.take_along_axis(self.values, columns, axis=1))
        items = columns if self.items is None else np.take_along_axis(self.items, columns, axis=1)
        return Best(np.where(logs > -np.inf, columns, -1), items, logs)

    def profiles(self) -> Matrix:
        """(people, items) log fits, from a level of the person's own.

        In a full matrix that is their mean, and an excluded item is NaN. For a softmax model these
        are linear in whatever it read of the person. For top candidates it is the lowest score,
        which no unlisted item exceeds.
        """
        logs = self._logs(self.values)
        scored = logs > -np.inf
        best = logs.max(axis=1, keepdims=True)
        logs = (logs - np.where(best > -np.inf, best, 0)).clip(min=_LOWEST).astype(np.float32)
        if self.items is None:
            counts = scored.sum(axis=1, keepdims=True, dtype=np.float32).clip(min=1)
            logs -= (logs * scored).sum(axis=1, keepdims=True) / counts
            logs[~scored] = np.nan
            return logs
        logs -= logs.min(axis=1, keepdims=True, where=scored, initial=0)
        starts = np.append(0, scored.sum(axis=1).cumsum())
        shape = (len(self), self.item_count)
        return sparse.csr_array((logs[scored], self.items[scored], starts), shape)

    def _logs(self, values: Floats) -> Floats:
        if not self.are_fits:
            return values
        logs = np.log(values.clip(min=np.finfo(values.dtype).tiny))  # a fit of 0 is not excluded
        return np.where(values > -np.inf, logs, -np.inf)


@dataclass(frozen=True, eq=False)
class Best:
    """Each person's highest scores, in falling order. All are (people, depth)."""

    columns: Ints  # -1 once the person has no item left
    items: Ints
    logs: Floats


def _top_columns(values: Floats, depth: int) -> Ints:
    """Ties go to the earlier column. Unlike `best_fits`, it keeps any sign and all precision."""
    cut = np.partition(values, -depth, axis=1)[:, -depth, None]
    chosen = values >= cut
    if len(crowded := np.flatnonzero(chosen.sum(axis=1) > depth)):
        tied = values[crowded] == cut[crowded]
        room = depth - (chosen[crowded] & ~tied).sum(axis=1, keepdims=True)
        chosen[crowded] &= ~tied | (tied.cumsum(axis=1) <= room)
    columns = (np.flatnonzero(chosen) % values.shape[1]).reshape(-1, depth)
    order = np.argsort(-np.take_along_axis(values, columns, axis=1), axis=1, kind="stable")
    return np.take_along_axis(columns, order, axis=1)


@dataclass(frozen=True, eq=False)
class Centring:
    """Makes an excluded item say nothing of a person, by giving it that item's mean."""

    means: Floats | None  # (items,); None for top candidates, whose profiles stay sparse
    scored: Ints  # (items,) how many people have a score for it

    @staticmethod
    def fit(scores: Scores) -> Centring:
        if scores.items is not None:
            listed = scores.items[scores.values > -np.inf]
            return Centring(None, np.bincount(listed, minlength=scores.item_count))

        def totals(rows: slice) -> Floats:
            profiles = scores.take(rows).profiles()
            scored = ~np.isnan(profiles)
            return np.array([profiles.sum(axis=0, where=scored), scored.sum(axis=0)])

        sums, counts = sum(side_by_side(totals, scores.blocks()), np.zeros((2, scores.item_count)))
        return Centring((sums / counts.clip(min=1)).astype(np.float32), counts.astype(np.int64))

    def profiles(self, scores: Scores) -> Matrix:
        profiles = scores.profiles()
        if self.means is not None:
            profiles -= self.means
            profiles[np.isnan(profiles)] = 0
        return profiles

    def slopes(self, scores: Scores, leanings: Floats) -> Floats:
        """(axes, items) how each item's score rises with each leaning, up to a factor an axis.

        Everyone who has a score for an item informs its slope, and not only its few viewers.
        """
        centred = leanings - leanings.mean(axis=0)
        parts = side_by_side(
            lambda rows: self.profiles(scores.take(rows)).T @ centred[rows], scores.blocks()
        )
        return sum(parts, np.zeros((scores.item_count, 1))).T / (self.scored + _PRIOR_PEOPLE)


def profile_axes(scores: Scores, centring: Centring) -> Floats:
    """(items, dimensions) that reduce profiles to the vectors from which leanings are read."""
    if scores.item_count <= _MOST_DIMENSIONS:
        return np.eye(scores.item_count, dtype=np.float32)
    sample = np.random.default_rng(0).permutation(len(scores))[:_MOST_FOR_AXES]
    if scores.items is not None:
        return principal_axes(centring.profiles(scores.take(sample)), _MOST_DIMENSIONS, seed=0)
    profiles = np.empty((len(sample), scores.item_count), dtype=np.float32)

    def fill(rows: slice) -> None:
        profiles[rows] = centring.profiles(scores.take(sample[rows]))

    list(side_by_side(fill, scores.take(slice(len(sample))).blocks()))
    return principal_axes(profiles, _MOST_DIMENSIONS, seed=0)
