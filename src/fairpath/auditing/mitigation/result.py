"""What `mitigate` found."""

from dataclasses import dataclass

from fairpath.auditing.mitigation.rule import Rule, Step
from fairpath.core.thresholds.goal import Goal


@dataclass(frozen=True)
class Measured:
    """Of everyone whose group is known."""

    gap: float  # the widest difference in a rate; for a ratio, 1 minus the ratio
    selection_rate: float
    true_positive_rate: float
    false_positive_rate: float
    precision: float
    accuracy: float
    balanced_accuracy: float
    cost: float  # of the errors, for each person


@dataclass(frozen=True)
class CurvePoint:
    allowed_gap: float
    held_out: Measured


@dataclass(frozen=True)
class GroupRates:
    selected: float  # people
    selection_rate: float
    good_outcome: float  # the share selected, or the share spared if selection is the harm
    true_positive_rate: float | None
    false_positive_rate: float | None


@dataclass(frozen=True)
class GroupChange:
    """What the saved rule does to a group of the table. Lots without ids give expected values."""

    name: str
    people: int
    positives: int
    gain: float  # people who get the good outcome, and did not before
    lose: float
    by_lot: float  # people whose decision is drawn
    before: GroupRates
    after: GroupRates


@dataclass(frozen=True)
class Mitigation:
    """The result of `mitigate`.

    Attributes:
        rule: Fitted to every row.
        single_threshold: The one threshold with which it is compared: today's, or else the best.
        left_alone: Whether the rule is just that threshold.
        before: That threshold, on held-out rows.
        after: Rules made in the same way as `rule`, on rows that did not choose them.
        unmended: That threshold, on every row.
        fitted: `rule` itself, on the rows that chose it.
        chance_gap: The held-out gap that sampling alone can give `rule`, 19 times in 20.
        noise_gap: The gap that it can give groups of these sizes that are alike.
        small_groups: Those that the gaps leave out, since chance would set them.
        curve: `after`, for each gap that might be allowed.
        same_for_all: The accuracy of giving everyone the same decision.
        groups: Who gains and who loses.
        unknown: The same for people of unknown group, if there are any.
        only_rate_held: The groups in which levelling up holds the rate, but lowers the chance
            of some scores.
    """

    goal: Goal
    rule: Rule
    single_threshold: tuple[Step, ...]
    left_alone: bool
    before: Measured
    after: Measured
    unmended: Measured
    fitted: Measured
    chance_gap: float
    noise_gap: float
    small_groups: tuple[str, ...]
    curve: tuple[CurvePoint, ...]
    same_for_all: float
    groups: tuple[GroupChange, ...]
    unknown: GroupChange | None
    only_rate_held: tuple[str, ...]
    synthetic: bool
