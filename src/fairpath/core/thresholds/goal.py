"""What fair thresholds must achieve, and what they should make the most of."""

from dataclasses import dataclass

import numpy as np

from fairpath.core.arrays import Floats
from fairpath.core.criteria import CRITERIA, SELECTION, Definition, key_of
from fairpath.core.thresholds.counts import Outcomes

SAME_NUMBER, ACCURACY, BALANCED_ACCURACY, COSTS = (
    "same-number",
    "accuracy",
    "balanced-accuracy",
    "costs",
)
ROUNDING = 1e-9  # of floating-point arithmetic


@dataclass(frozen=True, kw_only=True)
class Goal:
    criterion: str = "independence"  # in either spelling
    margin: float = 0.01  # the largest difference between two groups' rates
    ratio: float = 0.8  # or the least that the lowest rate over the highest may be
    objective: str = ACCURACY
    costs: tuple[float, float] = (1.0, 1.0)  # of a false positive and of a false negative
    level_up: bool = False  # no score's chance of the good outcome may fall
    current: float | None = None  # today's threshold; by default the best for the objective
    blind: bool = False  # one rule for everyone
    adverse: bool = False  # being selected is the harm, so the good outcome is not to be
    worth_lots: float = 0.002  # lots are drawn only for more than this share of a group's decisions

    @property
    def definition(self) -> Definition:
        return CRITERIA[key_of(self.criterion)]

    @property
    def keeps_number(self) -> bool:
        return self.objective == SAME_NUMBER

    @property
    def is_ratio(self) -> bool:
        return self.definition.kind != "difference"

    @property
    def allowed_gap(self) -> float:
        return 1 - self.ratio if self.is_ratio else self.margin

    def allows(self, gap: float) -> bool:
        return gap <= self.allowed_gap + ROUNDING

    def good_rate(self, outcomes: Outcomes) -> Floats:
        return 1 - outcomes.rate(SELECTION) if self.adverse else outcomes.rate(SELECTION)

    def rates(self, outcomes: Outcomes) -> list[Floats]:
        """The rates that must be alike in every group."""
        rates = [
            self.good_rate(outcomes) if rate == SELECTION else outcomes.rate(rate)
            for rate in self.definition.rates
        ]
        if self.definition.kind == "log ratio":  # it holds for either outcome
            rates += [1 - rate for rate in rates]
        return rates

    def gap(self, outcomes: Outcomes) -> float:
        """The widest difference in a rate; for a ratio, how far the lowest is below 1."""
        return self.gap_between(self.rates(outcomes)).item()

    def gap_between(self, rates: list[Floats]) -> Floats:
        """Each rate has the groups on its first axis. A group without a rate is left out."""
        highest, lowest = (np.array([end.reduce(at) for at in rates]) for end in (np.fmax, np.fmin))
        gaps = (highest - lowest) / (np.where(highest > 0, highest, 1) if self.is_ratio else 1)
        return np.asarray(np.nan_to_num(gaps).max(axis=0))

    def error_costs(self, everyone: Outcomes) -> tuple[float, float]:
        """Of a false positive and a false negative, scaled to average 1 over these people.

        Where the number selected is fixed, the most true positives are also the fewest errors.
        """
        sizes = np.array([everyone.negatives.sum(), everyone.positives.sum()])
        costs = sizes[::-1] if self.objective == BALANCED_ACCURACY else np.array(self.costs)
        if not costs @ sizes:  # everyone has the same outcome
            return 1.0, 1.0
        false_positive, false_negative = (costs * sizes.sum() / (costs @ sizes)).tolist()
        return false_positive, false_negative
