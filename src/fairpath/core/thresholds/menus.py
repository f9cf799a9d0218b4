"""The thresholds among which a group chooses, and where today's stands among them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.optimize import isotonic_regression

from fairpath.core.arrays import Floats, Ints
from fairpath.core.thresholds.counts import Outcomes, ScoreCounts
from fairpath.core.thresholds.goal import ROUNDING

_MOST_BLIND_THRESHOLDS = 1_000
_FAR = 30  # how much more the furthest person counts than the nearest


@dataclass(frozen=True, eq=False)
class Menu:
    """The thresholds among which one group chooses, or all groups together if blind."""

    groups: Ints
    thresholds: Floats  # (choices,), falling
    outcomes: Outcomes  # totals are (groups, 1), and the selected (groups, choices)
    today: float  # one of the thresholds

    @staticmethod
    def of(counts: ScoreCounts, groups: Ints, today: float) -> Menu:
        tried = counts.candidates(groups)
        # Today's takes the place of the score that selects the same people.
        [rejected] = counts.next_below(np.array([today]), groups)
        stricter = tried[tried >= today]
        [same] = counts.at(stricter[-1:], groups).selected.sum(axis=0)
        if same == counts.at(np.array([today]), groups).selected.sum():
            stricter = stricter[:-1]
        thresholds = np.concatenate([stricter, [today], tried[tried <= rejected]])
        return Menu(groups, thresholds, counts.at(thresholds, groups), today)

    @cached_property
    def pooled(self) -> Outcomes:
        return self.outcomes.pooled()

    @property
    def selected(self) -> Floats:
        selected: Floats = self.pooled.selected[0]
        return selected

    @property
    def today_at(self) -> int:
        return int(np.argmax(self.thresholds == self.today))

    @property
    def upheaval(self) -> Floats:
        """How many people each threshold treats otherwise than today's, the further the worse.

        Otherwise lots would give a small chance to everyone, and not a larger one to the few who
        are near the cut-off.
        """
        moved: Floats = np.abs(self.selected - self.selected[self.today_at])
        return moved * (1 + _FAR * moved / max(self.pooled.people.item(), ROUNDING))

    def only(self, choices: Ints | slice) -> Menu:
        outcomes = replace(
            self.outcomes,
            true_positives=self.outcomes.true_positives[:, choices],
            false_positives=self.outcomes.false_positives[:, choices],
        )
        return Menu(self.groups, self.thresholds[choices], outcomes, self.today)

    def no_harsher(self, adverse: bool) -> Menu:
        """The thresholds that take today's good outcome from no score."""
        return self.only(slice(self.today_at + 1) if adverse else slice(self.today_at, None))

    def for_mixing(self) -> Menu:
        """Enough thresholds for lots to reach whatever the others do.

        For one group those are the corners of its ROC hull. Several groups have no such shortcut,
        so they also get an even spread.
        """
        up, across = self.pooled.true_positives[0], self.pooled.false_positives[0]
        # Each side of today has its own hull, so that no lot has to straddle it needlessly.
        at = self.today_at
        stricter, looser = _corners(up[: at + 1], across[: at + 1]), _corners(up[at:], across[at:])
        kept = np.union1d(stricter, at + looser)
        if len(self.groups) > 1:
            spread = np.linspace(0, len(up) - 1, _MOST_BLIND_THRESHOLDS).round().astype(int)
            kept = np.union1d(kept, spread)
        return self.only(kept)


def gain(outcomes: Outcomes, costs: tuple[float, float]) -> Floats:
    """For each threshold, how much less the errors cost than if nobody were selected."""
    false_positive, false_negative = costs
    saved = false_negative * outcomes.true_positives - false_positive * outcomes.false_positives
    return np.asarray(saved.sum(axis=0))


def _corners(positives: Floats, negatives: Floats) -> Ints:
    """The corners of the ROC hull, above and below."""
    if len(positives) == 1:
        return np.array([0])
    return np.union1d(_upper_corners(positives, negatives), _upper_corners(negatives, positives))


def _upper_corners(up: Floats, across: Floats) -> Ints:
    """Of a path that goes up and across: the ends of isotonic regression's blocks."""
    rise = np.diff(up)
    people = rise + np.diff(across)
    peopled = np.flatnonzero(people > 0)
    if not len(peopled):
        return np.array([0, len(up) - 1])
    share = rise[peopled] / people[peopled]
    fit = isotonic_regression(share, weights=people[peopled], increasing=False)
    return np.array([0, *peopled[fit.blocks[1:-1]], len(up) - 1])
