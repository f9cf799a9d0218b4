"""Further columns of decisions beside the first, compared on the same people."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from fairpath.auditing.decisions.counts import Counts, Reading, read_decisions
from fairpath.auditing.decisions.groups import AuditTable
from fairpath.auditing.decisions.request import Request
from fairpath.core.arrays import Mask
from fairpath.core.criteria import RATES, SELECTION
from fairpath.core.intervals import Estimate, difference, paired_difference
from fairpath.errors import InputError

# Each is a share of the same people under both models.
PAIRED_RATES = (SELECTION, "true_positive_rate", "false_positive_rate", "accuracy")


@dataclass(frozen=True)
class Change:
    """One rate under the first model and under another, on people whom both decided.

    Attributes:
        group: The group's name, or None for everyone.
        rate: Such as "selection_rate" or "accuracy".
        first: The rate under the first model.
        other: The rate under the other.
        difference: `other` minus `first`.
        against_reference: `difference` minus the reference group's: how the gap moved.
    """

    group: str | None
    rate: str
    first: float
    other: float
    difference: Estimate
    against_reference: Estimate | None


@dataclass(frozen=True)
class Comparison:
    """A further column of decisions beside the first, in one table of groups."""

    first: str
    other: str
    by: tuple[str, ...]
    decision: str | None  # the class, if there are several
    reference: str | None
    people: int  # whom both decided
    changes: tuple[Change, ...]


def compare_models(
    counts: Counts, first: Request, other: Request, tables: Sequence[AuditTable]
) -> Iterator[Comparison]:
    """`counts` are by both models' decisions, and `tables` are the first's."""
    firsts, others = (
        {reading.decision: reading for reading in read_decisions(counts, request)}
        for request in (first, other)
    )
    if not firsts.keys() & others.keys():
        raise InputError(
            f"{counts.labels.name}: columns '{first.decision}' and '{other.decision}' hold "
            "different kinds of decision. Name the values that mean selected with --positive."
        )
    for table in tables:
        if table.decision not in others:
            continue
        pair = firsts[table.decision], others[table.decision]
        both = (pair[0].decided >= 0) & (pair[1].decided >= 0)
        reference = table.baseline(first)
        yield Comparison(
            first.decision,
            other.decision,
            by=table.by,
            decision=table.decision,
            reference=None if reference is None else table.groups[reference].name,
            people=round(counts.people[both].sum()),
            changes=tuple(_changes(counts, pair, table, reference)),
        )


def _changes(
    counts: Counts, pair: tuple[Reading, Reading], table: AuditTable, reference: int | None
) -> Iterator[Change]:
    def change(group: str | None, rate: str, rows: Mask) -> Change:
        first, other = (reading.is_in(RATES[rate].cells)[rows] for reading in pair)
        weight = counts.weight[rows]
        moved = paired_difference(other.astype(float) - first, weight, counts.squares[rows])
        before, after = (float(np.average(side, weights=weight)) for side in (first, other))
        return Change(group, rate, before, after, moved, None)

    codes = table.positions(counts)
    for rate in PAIRED_RATES:
        base = RATES[rate].base.cells
        among = pair[0].is_in(base) & pair[1].is_in(base) & (counts.weight > 0)
        if among.any():
            yield change(None, rate, among)
        by_group = {
            at: change(group.name, rate, rows)
            for at, group in enumerate(table.groups)
            if (rows := among & (codes == at)).any()
        }
        for at, own in by_group.items():
            gap = None
            if reference in by_group and at != reference and not table.groups[at].unknown:
                gap = difference(own.difference, by_group[reference].difference)
            yield replace(own, against_reference=gap)
