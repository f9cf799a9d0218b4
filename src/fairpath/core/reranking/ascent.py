"""Dual ascent: nudging each major's offset against what is still out of balance."""

from collections import deque

import numpy as np

from fairpath.core.arrays import Floats

_MEMORY = 8  # steps over which the size of a major's pull is averaged
_NOISE = 0.1  # for each viewer; keeps a pull that is only noise from taking whole steps
_RIDGE = 30  # in people out of balance, for each unit that a price is from its prior


class Ascent:
    """Majors differ a thousandfold in exposure, so each has its own step size, as in RMSProp.

    Steps shrink to nothing, and the answer is the mean of the last quarter of them.
    """

    def __init__(
        self, shape: tuple[int, ...], steps: int, first_step: float, least: float = -np.inf
    ) -> None:
        self.value: Floats = np.zeros(shape)
        self._steps, self._first_step, self._least = steps, first_step, least
        self._energy: Floats = np.zeros(shape)
        self._taken = 0
        self._last: deque[Floats] = deque(maxlen=steps // 4)

    def step(self, pull: Floats, viewers: Floats) -> None:
        taken = self._taken
        self._energy += (pull**2 - self._energy) / min(taken + 1, _MEMORY)
        size = self._first_step * (1 - taken / self._steps)
        moved = self.value + size * pull / np.sqrt(self._energy + _NOISE * (viewers + 1))
        self.value = np.maximum(moved, self._least)
        self._last.append(self.value)
        self._taken += 1

    def settled(self) -> Floats:
        return np.mean(self._last, axis=0)


class ShrunkAscent(Ascent):
    """Starts from a prior, which a major leaves only as far as its own viewers give evidence.

    The penalty is Huber's: a ridge near the prior, and never more than one standard error of the
    pull. So a rare major keeps the prior, and a common one goes wherever balance needs.
    """

    def __init__(self, prior: Floats, steps: int, first_step: float, batches: int) -> None:
        super().__init__(prior.shape, steps, first_step)
        self.value = self._prior = prior
        self._batches = batches  # a step's pull and viewers are those of one batch

    def step(self, pull: Floats, viewers: Floats) -> None:
        error = np.sqrt(self._batches * viewers + 1)
        penalty = np.clip(_RIDGE * (self.value - self._prior), -error, error)
        super().step(pull - penalty / self._batches, viewers)
