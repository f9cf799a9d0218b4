"""A goal's measure and target in words, for the report and for `decide`."""

from fairpath.core.thresholds.goal import Goal
from fairpath.report.document import style_beside


def measure_name(goal: Goal) -> str:
    if goal.is_ratio:
        return "impact ratio" if goal.definition.kind == "ratio" else "ratio for either outcome"
    return "gap in " + " or ".join(rate.replace("_", " ") + "s" for rate in goal.definition.rates)


def gap_in_words(gap: float, goal: Goal) -> str:
    if goal.is_ratio:
        return format(1 - gap, style_beside(1 - goal.allowed_gap, 1 - gap))
    return f"{100 * gap:{style_beside(100 * goal.allowed_gap, 100 * gap, places=1)}} points"


def target_in_words(goal: Goal) -> str:
    bound = "a ratio of at least" if goal.is_ratio else "a gap of at most"
    return f"{bound} {gap_in_words(goal.allowed_gap, goal)}"
