"""An audit's groups, and the table that holds each one's figures and the criteria across them."""

from collections.abc import Sequence
from dataclasses import dataclass, make_dataclass
from typing import TYPE_CHECKING

import numpy as np

from fairpath.auditing.decisions.counts import Counts, Tally
from fairpath.auditing.decisions.criteria import ROUNDING, Criterion, Evidence, Judge
from fairpath.auditing.decisions.request import Request
from fairpath.core.arrays import Floats, Ints, Mask
from fairpath.core.criteria import FN, FP, RATES, REJECTED, SELECTED, SELECTION, TN, TP, UNDECIDED
from fairpath.core.groups import Grouping
from fairpath.core.intervals import Measure, Shares, Undefined
from fairpath.errors import InputError
from fairpath.tables.genders import group_key
from fairpath.tables.groups import read_groupings
from fairpath.tables.labels import some
from fairpath.tables.table import fold

UNKNOWN = ("unknown",)
_NO_TRUTH = Undefined("no truth column was given")
_NO_SCORE = Undefined("no score was given")
_NOT_COMPARED = Undefined("people of unknown group are not compared")


@dataclass(frozen=True, eq=False)
class Groups(Grouping):
    """Nobody's code is -1: people who lack a label are a last group, shown but not compared."""

    unknown: Mask  # (groups,)
    reference: int | None  # the group that `--reference` names


def read_groups(
    counts: Counts, columns: Sequence[str], references: Sequence[str] = ()
) -> list[Groups]:
    """By each column, and then by every combination of their labels."""
    groupings = read_groupings(
        counts.labels,
        columns,
        unknown=counts.request.unknown,
        bands=counts.request.bands,
        people=counts.people,
        keep_empty=True,
    )
    named = _references(groupings[: len(columns)], references)

    def with_unknown(grouping: Grouping) -> Groups:
        known, lacks_label = len(grouping.labels), grouping.codes < 0
        labels = (*grouping.labels, UNKNOWN) if lacks_label.any() else grouping.labels
        wanted = tuple(named.get(column, "") for column in grouping.by)
        return Groups(
            grouping.by,
            labels,
            np.where(lacks_label, known, grouping.codes),
            unknown=np.arange(len(labels)) == known,
            reference=labels.index(wanted) if wanted in labels else None,
            notes=grouping.notes,
        )

    return list(map(with_unknown, groupings))


def _references(groupings: Sequence[Grouping], references: Sequence[str]) -> dict[str, str]:
    """The label that `--reference` names in each group column that has one."""
    known = {grouping.by[0]: grouping.names for grouping in groupings}
    named: dict[str, str] = {}
    for stated in references:
        matches = {
            column: label
            for column, labels in known.items()
            if (label := _named_label(stated, column, labels))
        }
        if not matches:
            choices = some((label for labels in known.values() for label in labels), 20)
            raise InputError(f"--reference '{stated}' is not a group. Choose from {choices}.")
        if len(matches) > 1:
            raise InputError(
                f"--reference '{stated}' is a group in {some(matches)}. Write it as COLUMN=LABEL."
            )
        if twice := matches.keys() & named.keys():
            raise InputError(f"--reference names two groups of {some(twice)}. Name one.")
        named |= matches
    return named


def _named_label(stated: str, column: str, labels: Sequence[str]) -> str | None:
    prefix, equals, rest = stated.partition("=")
    wanted = rest.strip() if equals and fold(prefix) == fold(column) else stated
    alike = [label for label in labels if fold(label) == fold(wanted)]
    same_gender = [label for label in labels if group_key(label) == group_key(wanted)]
    return next(iter(alike + same_gender), None)


@dataclass(frozen=True)
class Confusion:
    true_positive: float
    false_positive: float
    false_negative: float
    true_negative: float


if TYPE_CHECKING:

    @dataclass(frozen=True)
    class _EveryRate:
        def __getattr__(self, rate: str) -> Measure: ...

else:
    _EveryRate = make_dataclass(
        "_EveryRate", [(name, Measure) for name in RATES], frozen=True, kw_only=True
    )


@dataclass(frozen=True)
class GroupFigures(_EveryRate):
    """One group's counts and rates. A measure has `value`, `low` and `high`, or else a `reason`.

    Each rate is an attribute: `selection_rate`, `true_positive_rate`, `false_negative_rate`,
    `false_positive_rate`, `true_negative_rate`, `precision`, `negative_predictive_value`,
    `accuracy` and `base_rate`, the share who are truly positive.

    Attributes:
        group: Its label in each group column; for people who lack one, only "unknown".
        n: People with a decision. One with several rows counts once.
        effective_n: What the intervals rest on: `n`, or with sampling weights Kish's sample size.
        selected: Those of `n` who were selected.
        undecided: Those without a decision.
        small: Whether `n` is under `min_group`.
        unknown: Whether a label is missing. Such a group is never compared.
        confusion: The confusion matrix, weighted if there are weights; None without `truth`.
        impact_ratio: The selection rate over that of the table's `reference`. With `adverse`,
            the same for the share who are not selected.
        auc: With `score`, the chance that a truly positive person outscores a truly negative one.
    """

    group: tuple[str, ...]
    n: int
    effective_n: float
    selected: int
    undecided: int
    small: bool
    unknown: bool
    confusion: Confusion | None
    impact_ratio: Measure
    auc: Measure = _NO_SCORE

    @property
    def name(self) -> str:
        return " × ".join(self.group)

    def rate(self, name: str) -> Measure:
        return getattr(self, name)


@dataclass(frozen=True)
class AuditTable:
    """The audit by one group column, or by the intersection of several.

    Attributes:
        by: The group columns.
        decision: With several classes, the one that counts as selected here.
        groups: Each group's figures, with the unknown last.
        criteria: Each criterion by name, such as "independence" or "four_fifths".
        reference: The group that each `impact_ratio` is taken against.
        clearest_gaps: For each rate that a criterion compares, the pair of groups whose gap is
            hardest to put down to chance.
    """

    by: tuple[str, ...]
    decision: str | None
    groups: tuple[GroupFigures, ...]
    criteria: dict[str, Criterion]
    reference: str | None
    clearest_gaps: dict[str, Evidence]

    @property
    def name(self) -> str:
        return " × ".join(self.by) + (f", class {self.decision}" if self.decision else "")

    @property
    def compared(self) -> list[GroupFigures]:
        return [group for group in self.groups if group.n and not group.unknown]

    def group(self, name: str) -> GroupFigures:
        return next(group for group in self.groups if group.name == name)

    @property
    def low_ratios(self) -> list[GroupFigures]:
        """The groups whose impact ratio is under the 80% rule's margin, the lowest first."""
        least = self.criteria["four_fifths"].margin - ROUNDING
        ratios = [(group.impact_ratio.value, group) for group in self.compared]
        low = [(ratio, group) for ratio, group in ratios if ratio is not None and ratio < least]
        return [group for _, group in sorted(low, key=lambda entry: entry[0])]

    def baseline(self, request: Request) -> int | None:
        """The position of the group that others' scores and changes are measured from.

        With `--reference` it is the table's own, and otherwise the largest, which is known best.
        """
        largest = max(self.compared, key=lambda group: group.n, default=None)
        chosen = self.group(self.reference) if request.reference and self.reference else largest
        return None if chosen is None else self.groups.index(chosen)

    def positions(self, counts: Counts) -> Ints:
        """The position in `groups` of each row of some other count of the same people."""
        found = read_groups(counts, self.by)[-1]
        position = {group.group: at for at, group in enumerate(self.groups)}
        return np.array([position.get(label, -1) for label in found.labels])[found.codes]


def audit_table(
    tally: Tally, groups: Groups, decision: str | None, request: Request, z: float
) -> AuditTable:
    judge = Judge(tally, groups.names, groups.unknown, request, z)
    rates = {
        name: tally.rates[name].measures(rate.why_undefined)
        if request.truth or not rate.needs_truth
        else [_NO_TRUTH] * len(groups.labels)
        for name, rate in RATES.items()
    }
    ratios, reference = judge.impact_ratios(groups.reference), judge.reference(groups.reference)
    people, selected, undecided = (
        _whole(tally.people_in(cells)) for cells in (SELECTED + REJECTED, SELECTED, UNDECIDED)
    )
    confusions = np.column_stack([tally.weight_in((cell,)) for cell in (TP, FP, FN, TN)]).tolist()
    figures = tuple(
        GroupFigures(
            group=label,
            n=people[at],
            effective_n=float(tally.rates[SELECTION].sizes[at]),
            selected=selected[at],
            undecided=undecided[at],
            small=bool(judge.small[at]),
            unknown=bool(groups.unknown[at]),
            confusion=Confusion(*confusions[at]) if request.truth else None,
            impact_ratio=_NOT_COMPARED
            if groups.unknown[at]
            else ratios.get(at, rates[SELECTION][at]),
            **{name: measures[at] for name, measures in rates.items()},
        )
        for at, label in enumerate(groups.labels)
    )
    return AuditTable(
        groups.by,
        decision,
        figures,
        judge.criteria(),
        reference=None if reference is None else groups.names[reference],
        clearest_gaps=judge.clearest_gaps(),
    )


def selection_rates(*groups: GroupFigures) -> Shares:
    return Shares(*np.array([(at.selection_rate.value, at.effective_n) for at in groups]).T)


def _whole(people: Floats) -> list[int]:
    return np.rint(people).astype(np.int64).tolist()
