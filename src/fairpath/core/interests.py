"""What people told us: a rating for each question, or a set of liked items."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
from scipy import sparse

from fairpath.core.arrays import Floats, Ints, Mask


@dataclass(frozen=True, eq=False)
class Ratings:
    items: tuple[str, ...]
    values: Floats  # (people, items); NaN where a question was not answered
    scale: tuple[float, float]  # lowest and highest possible answer

    def __len__(self) -> int:
        return len(self.values)

    def take(self, people: Ints | slice) -> Ratings:
        return replace(self, values=self.values[people])

    def about(self, items: Sequence[str]) -> Ratings:
        """The answers to `items`, in that order. An item that was never asked is unanswered."""
        values = np.full((len(self), len(items)), np.nan)
        old, new = _matching(self.items, items)
        values[:, new] = self.values[:, old]
        return Ratings(tuple(items), values, self.scale)

    def keep(self, items: Mask) -> Ratings:
        return Ratings(_kept(self.items, items), self.values[:, items], self.scale)

    def asked(self, items: Sequence[str]) -> Ratings:
        return self.about(items)

    def liked(self) -> Likes:
        """The upper part of the scale counts as a like."""
        return Likes(
            self.items, sparse.csr_array(self.values > sum(self.scale) / 2, dtype=np.float32)
        )

    def per_person(self) -> Ints:
        return (~np.isnan(self.values)).sum(axis=1)

    def per_item(self) -> Ints:
        return (~np.isnan(self.values)).sum(axis=0)


@dataclass(frozen=True, eq=False)
class Likes:
    items: tuple[str, ...]
    matrix: sparse.csr_array  # (people, items) of float32 ones, without repeats

    def __len__(self) -> int:
        return self.matrix.shape[0]

    def take(self, people: Ints | slice) -> Likes:
        return replace(self, matrix=self.matrix[people])

    def about(self, items: Sequence[str]) -> Likes:
        """The likes among `items`, in that order."""
        old, new = _matching(self.items, items)
        kept = self.matrix[:, old]
        columns = new.astype(kept.indices.dtype)[kept.indices]
        return Likes(
            tuple(items),
            sparse.csr_array((kept.data, columns, kept.indptr), shape=(len(self), len(items))),
        )

    def keep(self, items: Mask) -> Likes:
        return Likes(_kept(self.items, items), self.matrix[:, np.flatnonzero(items)])

    def asked(self, items: Sequence[str]) -> Ratings:
        """What a questionnaire about `items` would be told: 1 or 0.

        Of someone without any like we know nothing.
        """
        values = self.about(items).matrix.toarray().astype(np.float64)
        values[self.per_person() == 0] = np.nan
        return Ratings(tuple(items), values, (0, 1))

    def liked(self) -> Likes:
        return self

    def per_person(self) -> Ints:
        return np.diff(self.matrix.indptr)

    def per_item(self) -> Ints:
        return self.matrix.sum(axis=0).astype(np.int64)  # bincount would copy every like first


type Interests = Ratings | Likes


def _kept(names: Sequence[str], kept: Mask) -> tuple[str, ...]:
    return tuple(compress(names, kept.tolist()))


def _matching(held: Sequence[str], wanted: Sequence[str]) -> tuple[Ints, Ints]:
    """The positions, in each list, of the items that are in both, whatever their case."""
    position = {item.lower(): index for index, item in enumerate(held)}
    found = np.array([position.get(item.lower(), -1) for item in wanted], dtype=np.int64)
    return found[found >= 0], np.flatnonzero(found >= 0)
