"""Dual ascent: nudging each major's offset against what is still out of balance."""

import numpy as np

from fairpath.core.arrays import Floats

_MEMORY = 8  # steps over which the size of a major's pull is averaged
_NOISE = 0.1  # for each viewer; keeps a pull that is only noise from taking whole steps
_RIDGE = 30  # in people out of balance, for each unit of a major's own price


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
        self._path: list[Floats] = []

    def step(self, pull: Floats, viewers: Floats) -> None:
        taken = len(self._path)
        self._energy += (pull**2 - self._energy) / min(taken + 1, _MEMORY)
        size = self._first_step * (1 - taken / self._steps)
        moved = self.value + size * pull / np.sqrt(self._energy + _NOISE * (viewers + 1))
        self.value = np.maximum(moved, self._least)
        self._path.append(self.value)

    def settled(self) -> Floats:
        return np.mean(self._path[-(self._steps // 4) :], axis=0)


class SharedAscent:
    """For prices, (axes, majors), when most majors have too few viewers to find their own.

    A price is `strength[axis] · slope[axis, major] + own[axis, major]`. Every viewer of every major
    informs the strength, and a ridge penalty holds a major's own part near 0 until it has many.
    """

    def __init__(self, slopes: Floats, steps: int, first_step: float, batches: int) -> None:
        self._slopes, self._ridge = slopes, _RIDGE / batches
        self._strength = Ascent((len(slopes), 1), steps, 2 * first_step, least=0)
        self._own = Ascent(slopes.shape, steps, first_step)

    @property
    def value(self) -> Floats:
        return self._strength.value * self._slopes + self._own.value

    def step(self, pull: Floats, viewers: Floats) -> None:
        self._strength.step((pull * self._slopes).sum(axis=1, keepdims=True), viewers.sum())
        self._own.step(pull - self._ridge * self._own.value, viewers)

    def settled(self) -> Floats:
        return self._strength.settled() * self._slopes + self._own.settled()
