"""Whether things that a person enjoys point to a major. Dislikes alone can make a major fit."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fairpath.advice.model.forms import Form
from fairpath.core.arrays import Floats, Ints, Mask
from fairpath.core.reranking.lifts import PLACES, eligible
from fairpath.core.reranking.shortlist import Shortlist

_SLIGHT = 0.05  # a weight this small says nothing of what a major is about
_DOUBT = 3  # the support needed falls with this power of the share of activities asked
_CLEARLY = 0.5  # steps above the middle of the scale, for an expected answer to count as enjoyed


@dataclass(frozen=True, eq=False)
class Support:
    centres: Floats  # (items,) the answers that vectors are measured from
    middle: float  # of the scale
    pointing: Floats  # (items, majors) how far enjoying an activity points to a major
    needed: Floats  # (forms, majors)

    @staticmethod
    def of(
        weights: Floats, centres: Floats, middle: float, forms: Sequence[Form], least: float
    ) -> Support:
        """A major whose activities were hardly asked about gets the benefit of the doubt."""
        pointing = (weights - _SLIGHT).clip(min=0)
        asked = np.array([pointing[form.items].sum(axis=0) for form in forms])
        share_asked = asked / pointing.sum(axis=0).clip(_SLIGHT)
        return Support(centres, middle, pointing, least * share_asked**_DOUBT)

    def holds(self, vectors: Floats, forms: Ints, majors: Ints) -> Mask:
        """For each of the majors in each person's row."""
        enjoyed = vectors + self.centres > self.middle + _CLEARLY
        support = np.where(enjoyed, vectors, 0).clip(min=0) @ self.pointing
        return np.take_along_axis(support >= self.needed[forms], majors, axis=1)


def too_few(shortlist: Shortlist, fit_floor: float) -> Mask:
    """Whose supported majors cannot fill the places after the first.

    They are shown an unsupported one in any case. In a narrow catalogue they are many, and lists
    cannot be balanced unless lifts may choose for them.
    """
    merits = eligible(shortlist, shortlist.fits, fit_floor)  # negative unless supported
    return (merits[:, 1:] >= 0).sum(axis=1) < PLACES - 1
