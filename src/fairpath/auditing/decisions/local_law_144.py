"""The impact-ratio tables of a New York City Local Law 144 bias audit (6 RCNY § 5-301)."""

import re
from dataclasses import dataclass

import numpy as np

from fairpath.auditing.decisions.criteria import RARE_SHARE, ROUNDING
from fairpath.auditing.decisions.groups import AuditTable, GroupFigures
from fairpath.auditing.decisions.request import Request
from fairpath.core.intervals import Estimate, Shares
from fairpath.tables.genders import genders_of, plain

# Words of the EEO-1 report's race and ethnicity categories, as `plain` writes them.
_RACES = re.compile(
    "hispanic|latin|white|caucasian|black|african|hawaiian|pacific|asian|american?indian"
    "|amerindian|alaska|nativeamerican|(two|2)(ormore)?races|twoormore|multiracial"
)


@dataclass(frozen=True)
class Category:
    group: tuple[str, ...]
    applicants: int
    selected: int
    rate: float | None  # the selection rate; for scores cut at their median, the scoring rate
    impact_ratio: float | None
    excluded: bool  # from the impact ratios; its count and rate are still published
    flagged: bool  # its ratio is under four fifths, or what `tolerance` makes of that
    small: bool
    # If flagged, the reference's rate minus its own, allowing for every comparison in the report.
    shortfall: Estimate | None
    exact_p: float | None  # Fisher's test of that pair alone, if either is small

    @property
    def name(self) -> str:
        return " × ".join(self.group)


@dataclass(frozen=True)
class LocalLawTable:
    by: tuple[str, ...]
    decision: str | None
    categories: tuple[Category, ...]
    unknown: int  # people assessed but left out, for want of a category
    reference: str | None


def local_law_table(table: AuditTable, request: Request, z: float) -> LocalLawTable:
    """The ratios are the audit's own, so that no group has two."""
    known = [group for group in table.groups if not group.unknown]
    least = RARE_SHARE * sum(group.n for group in known) if request.exclude_rare else 0

    def category(group: GroupFigures) -> Category:
        ratio = None if group.n < least else group.impact_ratio.value
        flagged = ratio is not None and ratio < 1 - request.tolerance - ROUNDING
        shortfall = exact_p = None
        if flagged and table.reference:
            pair = table.group(table.reference), group
            rates = Shares(*np.array([(at.selection_rate.value, at.effective_n) for at in pair]).T)
            shortfall = rates.gap(0, 1, z)
            exact_p = rates.exact_p(0, 1) if any(at.small for at in pair) else None
        return Category(
            group=group.group,
            applicants=group.n,
            selected=group.selected,
            rate=group.selection_rate.value,
            impact_ratio=ratio,
            excluded=group.n < least,
            flagged=flagged,
            small=group.small,
            shortfall=shortfall,
            exact_p=exact_p,
        )

    unknown = sum(group.n for group in table.groups if group.unknown)
    categories = tuple(map(category, known))
    return LocalLawTable(table.by, table.decision, categories, unknown, table.reference)


def outside_the_law(labels: list[str]) -> list[str]:
    """The labels of one column that name neither a sex nor one of the EEO-1 report's races."""
    return [
        label
        for label, gender in zip(labels, genders_of(labels), strict=True)
        if gender not in ("female", "male") and not _RACES.search(plain(label))
    ]
