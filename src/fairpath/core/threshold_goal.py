"""What fair thresholds must achieve."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fairpath.core.arrays import Floats
from fairpath.core.criteria import CRITERIA, MENDABLE, SELECTION, Definition, criterion_named
from fairpath.core.score_counts import ScoreCounts
from fairpath.core.threshold_rule import Outcomes
from fairpath.errors import InputError


@dataclass(frozen=True, kw_only=True)
class Goal:
    criterion: str = "independence"  # one of MENDABLE, in either spelling
    margin: float = 0.01  # the largest difference between two groups' rates
    ratio: float = 0.8  # for four-fifths: the least that the lowest rate over the highest may be
    level_up: bool = False  # no score's chance of the good outcome may fall
    current: float | None = None  # today's threshold; to level up, by default the most accurate
    blind: bool = False  # one rule for everyone
    adverse: bool = False  # being selected is the harm, so the good outcome is not to be
    worth_lots: float = 0.002  # the gain in a group's accuracy for which lots are drawn

    def __post_init__(self) -> None:
        criterion_named(self.criterion, MENDABLE, "--criterion")
        if not 0 <= self.margin <= 1:
            raise InputError(f"--margin must be from 0 to 1, such as 0.01, not {self.margin:g}.")

    @property
    def definition(self) -> Definition:
        return CRITERIA[criterion_named(self.criterion, MENDABLE, "--criterion")]

    def good_rate(self, outcomes: Outcomes) -> Floats:
        return 1 - outcomes.rate(SELECTION) if self.adverse else outcomes.rate(SELECTION)

    def rates(self, outcomes: Outcomes) -> list[Floats]:
        """The rates that must be alike in every group."""
        return [
            self.good_rate(outcomes) if rate == SELECTION else outcomes.rate(rate)
            for rate in self.definition.rates
        ]

    @property
    def is_ratio(self) -> bool:
        return self.definition.kind == "ratio"

    @property
    def allowed_gap(self) -> float:
        return 1 - self.ratio if self.is_ratio else self.margin

    def gap(self, outcomes: Outcomes) -> float:
        """The widest difference in a rate; for four-fifths, how far the ratio is below 1."""
        rates = [rate[~np.isnan(rate)] for rate in self.rates(outcomes)]
        if self.is_ratio:
            return float(1 - rates[0].min() / rates[0].max()) if rates[0].any() else 0.0
        return max((float(np.ptp(rate)) for rate in rates if len(rate)), default=0.0)


def check_counts(counts: ScoreCounts, names: Sequence[str]) -> None:
    """Refuse counts from which no sound threshold can be learnt. `names` are the groups'."""
    if not np.isfinite(counts.score).all():
        raise InputError("Some scores are missing or infinite. Every score must be a number.")
    if counts.score.min() == counts.score.max():
        raise InputError(
            f"Every score is {counts.score[0]:g}, so no threshold can tell people apart. "
            "Use the model's scores or probabilities."
        )
    for outcome, people in (("positive", counts.positives), ("negative", counts.negatives)):
        for group in np.flatnonzero(counts.by_group(people) == 0).tolist():
            raise InputError(
                f"Group '{names[group]}' has one outcome only: nobody's true outcome is {outcome}, "
                "so no threshold can be learnt for it. Add rows, merge it with another group or "
                "leave it out."
            )
