"""What people told us: a rating for each question, or a set of liked items."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np
from scipy import sparse

from fairpath.data.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Ratings:
    items: tuple[str, ...]
    values: Floats  # (people, items); NaN where a question was not answered
    scale: tuple[float, float]  # lowest and highest possible answer

    def __len__(self) -> int:
        return len(self.values)

    def take(self, people: Ints | slice) -> "Ratings":
        return replace(self, values=self.values[people])

    def keep_items(self, columns: Ints) -> "Ratings":
        return replace(self, items=_names(self.items, columns), values=self.values[:, columns])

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

    def take(self, people: Ints | slice) -> "Likes":
        return replace(self, matrix=self.matrix[people])

    def keep_items(self, columns: Ints) -> "Likes":
        return Likes(_names(self.items, columns), self.matrix[:, columns])

    def per_person(self) -> Ints:
        return np.diff(self.matrix.indptr)

    def per_item(self) -> Ints:
        return np.bincount(self.matrix.indices, minlength=len(self.items))


Interests: TypeAlias = Ratings | Likes


def _names(items: Sequence[str], columns: Ints) -> tuple[str, ...]:
    return tuple(items[column] for column in columns.tolist())
