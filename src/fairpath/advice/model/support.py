"""Whether answers that a person enjoys point to a major, in a model that has no links.

Dislikes alone can make a major fit, and such a major is not lifted.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fairpath.advice.model.forms import Form
from fairpath.core.arrays import Floats, Ints, Mask

_SLIGHT = 0.05  # a weight this small says nothing of what a major is about
_DOUBT = 3  # the support needed falls with this power of the share of activities asked
_CLEARLY = 0.5  # steps above the middle of the scale, for an expected answer to count as enjoyed


@dataclass(frozen=True, eq=False)
class Support:
    weights: Floats  # (items, sources) the head's
    centres: Floats  # (items,) the answers that vectors are measured from
    middle: float  # of the scale
    least: float  # that the answers enjoyed must add to a logit, on a whole form

    def supported(self, vectors: Floats, forms: Sequence[Form], form_of: Ints) -> Mask:
        """(people, sources). A source that was hardly asked about gets the benefit of the doubt."""
        pointing = (self.weights - _SLIGHT).clip(min=0)
        asked = np.array([pointing[form.items].sum(axis=0) for form in forms])
        needed = self.least * (asked / pointing.sum(axis=0).clip(_SLIGHT)) ** _DOUBT
        enjoyed = vectors + self.centres > self.middle + _CLEARLY
        return np.where(enjoyed, vectors, 0).clip(min=0) @ pointing >= needed[form_of]

    def for_sources(self, kept: Ints) -> Support:
        return replace(self, weights=self.weights[:, kept])
