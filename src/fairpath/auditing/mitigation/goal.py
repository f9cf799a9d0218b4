"""The goal that a user states, and the checks that `mitigate` and `FairClassifier` share."""

import math
from collections.abc import Sequence
from typing import Protocol

import numpy as np

from fairpath.core.criteria import CRITERIA, MENDABLE, criterion_named, hyphenated, key_of
from fairpath.core.thresholds.counts import ScoreCounts
from fairpath.core.thresholds.goal import ACCURACY, BALANCED_ACCURACY, COSTS, SAME_NUMBER, Goal
from fairpath.errors import InputError

_OBJECTIVES = SAME_NUMBER, ACCURACY, BALANCED_ACCURACY


class Stated(Protocol):
    @property
    def criterion(self) -> str: ...
    @property
    def margin(self) -> float: ...
    @property
    def tolerance(self) -> float: ...
    @property
    def objective(self) -> str | None: ...
    @property
    def costs(self) -> str | Sequence[float] | None: ...
    @property
    def level_up(self) -> bool: ...
    @property
    def blind(self) -> bool: ...
    @property
    def adverse(self) -> bool: ...


def read_goal(stated: Stated, *, has_threshold: bool) -> Goal:
    """The caller adds today's threshold."""
    if not 0 <= stated.margin <= 1:
        raise InputError(f"--margin must be from 0 to 1, such as 0.01, not {stated.margin:g}.")
    if not 0 <= stated.tolerance <= 1:
        raise InputError("--tolerance must be from 0 to 1: 0.2 gives the 80% rule.")
    return Goal(
        criterion=_criterion(stated.criterion),
        margin=stated.margin,
        ratio=1 - stated.tolerance,
        objective=_objective(stated, has_threshold),
        costs=Goal.costs if stated.costs is None else _costs(stated.costs),
        level_up=stated.level_up,
        blind=stated.blind,
        adverse=stated.adverse,
    )


def _criterion(stated: str) -> str:
    if key_of(str(stated)) in CRITERIA.keys() - MENDABLE:
        raise InputError(
            f"Thresholds cannot be relied on to meet {stated}: a group's precision is bounded by "
            "what its scores know. Calibrate the scores in each group, or choose another "
            "--criterion."
        )
    return hyphenated(criterion_named(stated, MENDABLE, "--criterion"))


def _objective(stated: Stated, has_threshold: bool) -> str:
    if stated.costs is not None:
        if stated.objective not in (None, COSTS):
            raise InputError("Give either --objective or --costs, which is an objective too.")
        return COSTS
    if stated.objective is None:
        return SAME_NUMBER if has_threshold else ACCURACY
    objective = hyphenated(str(stated.objective))
    if objective not in _OBJECTIVES:
        raise InputError(
            f"--objective must be one of {', '.join(_OBJECTIVES)}, not '{stated.objective}'. "
            "To weigh the two errors yourself, give --costs."
        )
    if objective == SAME_NUMBER and not has_threshold:
        raise InputError("To select the same number as today, give today's --threshold.")
    return objective


def _costs(stated: str | Sequence[float]) -> tuple[float, float]:
    try:
        parts = stated.split(":") if isinstance(stated, str) else stated
        false_positive, false_negative = (float(part) for part in parts)
    except TypeError, ValueError:
        false_positive = false_negative = math.nan
    if not (0 < false_positive < math.inf and 0 < false_negative < math.inf):
        raise InputError(
            "--costs takes the cost of a false positive and of a false negative, each above 0, "
            f"such as 1:5, not '{stated}'."
        )
    return false_positive, false_negative


def check_counts(counts: ScoreCounts, names: Sequence[object]) -> None:
    """Refuse counts from which no sound threshold can be learnt. `names` are the groups'."""
    lowest, highest = counts.score.min(), counts.score.max()
    if not math.isfinite(highest - lowest):
        raise InputError("Some scores are missing or infinite. Every score must be a number.")
    if lowest == highest:
        raise InputError(
            f"Every score is {lowest:g}, so no threshold can tell people apart. "
            "Use the model's scores or probabilities."
        )
    everyone = counts.at(np.empty(0))
    for outcome, people in (("positive", everyone.positives), ("negative", everyone.negatives)):
        for group in np.flatnonzero(people == 0).tolist():
            raise InputError(
                f"Group '{names[group]}' has one outcome only: nobody's true outcome is {outcome}, "
                "so no threshold can be learnt for it. Add rows, merge it with another group or "
                "leave it out."
            )
