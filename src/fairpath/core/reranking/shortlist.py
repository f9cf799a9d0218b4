"""Each person's best fits: the candidates from which any rule makes their list."""

from dataclasses import dataclass

import numpy as np

from fairpath.core.arrays import Floats, Ints, Mask

CANDIDATES = 30  # of a person's best fits; a rule seldom reaches further
FIT_FLOOR = 0.2  # of the fit that would hold the place by fit alone


@dataclass(frozen=True, eq=False)
class Shortlist:
    """Each person's best majors, in falling order of fit."""

    majors: Ints  # (people, depth)
    fits: Floats  # (people, depth)
    # (people, depth) whether an interest of theirs leads to it, if that is known
    supported: Mask | None = None

    def take(self, people: Ints | slice) -> Shortlist:
        supported = None if self.supported is None else self.supported[people]
        return Shortlist(self.majors[people], self.fits[people], supported)

    def last_fits(self, places: int) -> Floats:
        """Of the major that fit alone puts last in a list of that length."""
        return self.fits[:, :places][:, -1]

    def continued(self, chosen: Ints, length: int) -> Ints:
        """Lists of `length` positions that open with `chosen`, and go on by fit."""
        if length <= chosen.shape[1]:
            return chosen[:, :length]
        taken = np.zeros(self.majors.shape, dtype=bool)
        np.put_along_axis(taken, chosen, True, axis=1)
        remaining = np.argsort(taken, axis=1, kind="stable")
        return np.hstack([chosen, remaining[:, : length - chosen.shape[1]]])


def best_fits(fits: Floats, depth: int) -> Shortlist:
    """Ties go to the earlier major at any depth, so that a shorter list is a prefix of a longer
    one.
    """
    count = fits.shape[1]
    # Positive floats order as their bits do, so one integer can carry both the fit and the
    # tie-break.
    keys = fits.view(np.int32).astype(np.int64) * -count + np.arange(count)
    if depth < count:
        keys.partition(depth, axis=1)
    majors = np.sort(keys[:, :depth], axis=1) % count
    return Shortlist(majors, np.take_along_axis(fits, majors, axis=1))
