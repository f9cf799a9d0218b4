"""Every spelling of a major that training met, as an alias table to edit."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import polars as pl

from fairpath.advice.starter.suggestions import suggest_major
from fairpath.tables.labels import Labels
from fairpath.tables.table import fold

_COLUMNS = {"alias": pl.String(), "major": pl.String(), "count": pl.Int64(), "source": pl.String()}


class _Proposal(NamedTuple):
    major: str | None
    source: str


@dataclass(frozen=True, eq=False)
class TypedMajors:
    typed: pl.Series
    tidied: Labels
    aliased: frozenset[str]  # the folded spellings that the user's own aliases settle

    def as_aliases(self) -> pl.DataFrame:
        """Spellings that differ only in case or spacing share a row, as they share an alias."""
        counts: Counter[str] = Counter()
        usual: dict[str, str] = {}
        for text, count in Counter(self.typed.drop_nulls()).most_common():
            counts[usual.setdefault(fold(text), text)] += count
        rows = []
        for text, count in counts.most_common():
            proposal = self._propose(text)
            rows.append((text, proposal.major, count, proposal.source))
        return pl.DataFrame(rows, schema=_COLUMNS, orient="row")

    def _propose(self, text: str) -> _Proposal:
        major = self.tidied.spellings[text]
        if fold(text) in self.aliased or (major and _letters(major) != _letters(text)):
            return _Proposal(major, "your aliases")
        if major is None:
            return _Proposal(None, "no major")
        if suggested := suggest_major(text):
            return _Proposal(suggested, "suggested")
        return _Proposal(major, "as typed")  # an empty major would drop these people


def _letters(text: str) -> str:
    return fold(text).rstrip(".")
