"""The thresholds among which a group chooses, and where today's stands among them."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import isotonic_regression

from fairpath.core.arrays import Floats, Ints
from fairpath.core.score_counts import Ladder, ScoreCounts
from fairpath.core.threshold_rule import Outcomes

_MOST_BLIND_THRESHOLDS = 1_000


@dataclass(frozen=True, eq=False)
class Menu:
    """The thresholds among which one group chooses, or all groups together if blind."""

    groups: Ints
    thresholds: Floats  # (choices,), descending
    outcomes: Outcomes  # totals are (groups, 1), and the selected (groups, choices)
    today: float | None  # one of the thresholds

    @property
    def gain(self) -> Floats:
        gain: Floats = (self.outcomes.true_positives - self.outcomes.false_positives).sum(axis=0)
        return gain

    @property
    def moved(self) -> Floats:
        """How many people each threshold treats otherwise than today's."""
        selected = (self.outcomes.true_positives + self.outcomes.false_positives).sum(axis=0)
        moved: Floats = np.abs(selected - selected[self.today_at])
        return moved

    @property
    def today_at(self) -> int:
        """Without a threshold for today, the first."""
        return 0 if self.today is None else int(np.argmax(self.thresholds == self.today))

    def only(self, choices: Ints | slice) -> Menu:
        whole = self.outcomes
        outcomes = Outcomes(
            whole.positives,
            whole.negatives,
            whole.true_positives[:, choices],
            whole.false_positives[:, choices],
        )
        return Menu(self.groups, self.thresholds[choices], outcomes, self.today)

    def no_harsher(self, adverse: bool) -> Menu:
        """The thresholds that take today's good outcome from no score."""
        return self.only(slice(self.today_at + 1) if adverse else slice(self.today_at, None))

    def corners(self) -> Menu:
        """Of one group: enough thresholds for lots to reach whatever the others do."""
        up, across = self.outcomes.true_positives[0], self.outcomes.false_positives[0]
        # Each side of today has its own hull, so that no lot has to straddle it needlessly.
        at = self.today_at
        stricter, looser = _corners(up[: at + 1], across[: at + 1]), _corners(up[at:], across[at:])
        return self.only(np.union1d(stricter, at + looser))


def group_menu(counts: ScoreCounts, group: int, today: float | None) -> Menu:
    ladder = counts.ladders[group]
    thresholds = ladder.thresholds
    if today is not None:
        thresholds = _nearest_to_today(ladder.scores, counts.shared_ladder, today)
    positives, negatives = ladder.positives[None], ladder.negatives[None]
    outcomes = Outcomes(positives[:, -1:], negatives[:, -1:], positives, negatives)
    return Menu(np.array([group]), thresholds, outcomes, today)


def blind_menu(counts: ScoreCounts, today: float | None) -> Menu:
    ladder = counts.shared_ladder
    thresholds = ladder.thresholds
    spread = np.linspace(0, len(thresholds) - 1, _MOST_BLIND_THRESHOLDS).round().astype(int)
    tried = np.union1d(spread, _corners(ladder.positives, ladder.negatives))
    if today is not None:
        thresholds = _nearest_to_today(ladder.scores, ladder, today)
        tried = np.union1d(tried, np.flatnonzero(thresholds == today))
    positives = counts.at(thresholds[tried], counts.positives)
    negatives = counts.at(thresholds[tried], counts.negatives)
    outcomes = Outcomes(
        positives=counts.by_group(counts.positives)[:, None],
        negatives=counts.by_group(counts.negatives)[:, None],
        true_positives=positives,
        false_positives=negatives,
    )
    return Menu(np.arange(counts.groups), thresholds[tried], outcomes, today)


def _nearest_to_today(scores: Floats, shared: Ladder, today: float) -> Floats:
    """A threshold above, between and below these distinct, descending scores.

    Any threshold in a gap treats these people alike, but not new people whose scores fall in it.
    So each is today's if that lies in the gap, and otherwise the shared ladder's nearest to it.
    """
    rising = shared.thresholds[::-1]
    selected = int((scores >= today).sum())
    just_above = rising[np.searchsorted(rising, scores[:selected], side="right")]
    just_below = rising[np.searchsorted(rising, scores[selected:], side="right") - 1]
    return np.concatenate([just_above, [today], just_below])


def _corners(positives: Floats, negatives: Floats) -> Ints:
    """The corners of the ROC hull, above and below."""
    if len(positives) == 1:
        return np.array([0])
    return np.union1d(_upper_corners(positives, negatives), _upper_corners(negatives, positives))


def _upper_corners(up: Floats, across: Floats) -> Ints:
    """Of a path that goes up and across: the ends of isotonic regression's blocks."""
    rises, runs = up[1:] > up[:-1], across[1:] > across[:-1]
    # Most points are no corner, as they follow a level step or precede an upright one.
    may_turn = (rises | ~runs)[:-1] & (runs | ~rises)[1:]
    points = np.flatnonzero(np.concatenate([[True], may_turn, [True]]))
    rise = np.diff(up[points])
    people = rise + np.diff(across[points])
    peopled = np.flatnonzero(people > 0)
    if not len(peopled):
        return points[[0, -1]]
    share = rise[peopled] / people[peopled]
    fit = isotonic_regression(share, weights=people[peopled], increasing=False)
    return points[[0, *peopled[fit.blocks[1:-1]], -1]]
