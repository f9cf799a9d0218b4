"""Forms: the sets of questions that a model's lists are balanced for."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fairpath.core.arrays import Ints, Mask
from fairpath.core.reranking.lifts import Lifts
from fairpath.core.reranking.parity import Parity

type Offsets = Lifts | Parity
_LEEWAY = 1 / 8  # of a form's length; a few skipped or extra answers leave its balance standing


@dataclass(frozen=True, eq=False)
class Form:
    """A set of questions that people are asked.

    Balance holds only for the questions it was fitted on.
    """

    items: Ints  # positions in the model's items
    offsets: Offsets | None

    def differences(self, answered: Mask) -> Ints:
        """For each row of `answered`, the questions that it skips plus those that it adds."""
        shared = answered[..., self.items].sum(axis=-1)
        return len(self.items) + answered.sum(axis=-1) - 2 * shared

    def suits(self, answered: Mask) -> Mask:
        return self.differences(answered) <= _LEEWAY * len(self.items)


def nearest_forms(forms: Sequence[Form], answered: Mask) -> Ints:
    return np.argmin([form.differences(answered) for form in forms], axis=0)


def suits_any(forms: Sequence[Form], answered: Mask) -> Mask:
    return np.any([form.suits(answered) for form in forms], axis=0)
