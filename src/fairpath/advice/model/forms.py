"""Forms: the sets of questions that a model's lists are balanced for."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fairpath.core.arrays import Ints, Mask
from fairpath.core.reranking.lifts import Lifts
from fairpath.core.reranking.parity import Parity
from fairpath.tables.labels import some

type Offsets = Lifts | Parity
_LEEWAY = 1 / 8  # of a form's length; a few skipped or extra answers leave its balance standing
_FAR = 1_000_000  # more than any two sets of questions differ by


@dataclass(frozen=True, eq=False)
class Form:
    """What people are asked. Balance holds only for the form that it was fitted on."""

    items: Ints  # positions in the model's items
    offsets: tuple[Offsets, ...] = ()  # for each of the model's terms; none if it is not balanced
    subjects: bool = False  # whether they mark subjects too

    def distance(self, answered: Mask) -> Ints:
        """For each row of `answered`, the questions that it skips plus those that it adds."""
        shared = answered[..., self.items].sum(axis=-1)
        return len(self.items) + answered.sum(axis=-1) - 2 * shared

    def suits(self, answered: Mask) -> Mask:
        return Form.distance(self, answered) <= _LEEWAY * len(self.items)

    def describe(self, items: Sequence[str]) -> str:
        named = some((items[at] for at in sorted(self.items)), 6)
        answers = [f"{len(self.items)} answers ({named})"] if len(self.items) else []
        return " and ".join(["subjects", *answers] if self.subjects else answers)


def nearest_forms(forms: Sequence[Form], answered: Mask, marked: Mask) -> Ints:
    """`marked` says who marked any subject."""
    asked = np.zeros((len(forms), answered.shape[1]), dtype=np.float32)
    for row, form in zip(asked, forms, strict=True):
        row[form.items] = 1
    # The distance, less each person's number of answers, which is the same for every form.
    distances = asked.sum(axis=1) - 2 * (answered @ asked.T)
    return (distances + _FAR * (marked[:, None] != [form.subjects for form in forms])).argmin(
        axis=1
    )


def suits_any(forms: Sequence[Form], answered: Mask) -> Mask:
    return np.any([form.suits(answered) for form in forms], axis=0)
