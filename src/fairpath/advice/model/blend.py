"""Majors that stand for several of a head's classes, their sources, or that borrow another's."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fairpath.core.arrays import Floats, Ints, Mask
from fairpath.core.head import Head

BORROWED_SHARE = 0.25  # of a source's fit, for the next major that draws on it


@dataclass(frozen=True, eq=False)
class Blended:
    """Each array is (people, majors)."""

    fits: Floats
    sources: Ints  # the one that explains the fit
    is_borrowed: Mask  # whether that source is another major's


@dataclass(frozen=True, eq=False)
class Blend:
    """Each source is one major's own, and a major fits as well as the best of its own.

    By what it borrows, a major gets only a share of the weakest fit among those sources. So
    borrowing never puts it above a major that it borrows from.
    """

    members: Mask  # (majors, sources) its own
    borrowed: Mask  # (majors, sources)

    @property
    def drawn_on(self) -> Mask:
        return self.members | self.borrowed

    @cached_property
    def shares(self) -> Floats:
        """Of majors that borrow the same sources, each gets a share of the one before."""
        seen: dict[bytes, int] = {}
        for_each = []
        for row in self.borrowed:
            seen[row.tobytes()] = turn = seen.get(row.tobytes(), 0) + 1
            for_each.append(BORROWED_SHARE**turn)
        return np.array(for_each, dtype=np.float32)

    def of(self, source_fits: Floats) -> Blended:
        sources = np.tile(self.members.argmax(axis=1), (len(source_fits), 1))
        for major in np.flatnonzero(self.members.sum(axis=1) > 1):
            sources[:, major] = best_source(source_fits, self.members[major])
        fits = np.take_along_axis(source_fits, sources, axis=1) * self.members.any(axis=1)
        is_borrowed = np.zeros(fits.shape, dtype=bool)
        for major in np.flatnonzero(self.borrowed.any(axis=1)):
            lent = self.shares[major] * source_fits[:, self.borrowed[major]].min(axis=1)
            is_borrowed[:, major] = takes = lent >= fits[:, major]
            fits[takes, major] = lent[takes]
            sources[takes, major] = best_source(source_fits[takes], self.borrowed[major])
        return Blended(fits, sources, is_borrowed)

    def averaged(self, head: Head) -> Head:
        """A class for each major, midway between its sources."""
        mixing = self.drawn_on.T / self.drawn_on.sum(axis=1)
        return Head(head.weights @ mixing, head.intercepts @ mixing)


def best_source(source_fits: Floats, among: Mask) -> Ints:
    return np.flatnonzero(among)[source_fits[:, among].argmax(axis=1)]
