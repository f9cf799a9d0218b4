"""One person on several rows, as a column of ids shows it."""

import re
from collections.abc import Sequence

import polars as pl

from fairpath.tables.table import Table, fold

_PERSON = (
    "person|respondent|participant|subject|applicant|candidate|employee|worker|member|customer"
    "|client|patient|student|user"
)
_NAMES_PEOPLE = re.compile(rf"id|e-?mail|({_PERSON})([ _.-]?(id|no|number))?")
_NAMES_ANYTHING = re.compile(r".*([ _.-](?i:id)|[a-z]I[dD])")
_FEWEST_IDS = 10
_SAME_GROUPS = 0.9  # of repeated ids


def names_people(header: str) -> bool:
    return bool(_NAMES_PEOPLE.fullmatch(fold(header)))


def id_columns(headers: Sequence[str]) -> list[str]:
    """The headers that may name people, the likeliest first."""
    named = [*filter(names_people, headers), *filter(_NAMES_ANYTHING.fullmatch, headers)]
    return list(dict.fromkeys(named))


def repeats_people(table: Table, column: str, groups: Sequence[str]) -> bool:
    """A person's groups are the same on every row, and those of a branch or a school are not."""
    dtype = table.frame[column].dtype
    if column in groups or dtype.is_nested() or dtype.is_object():
        return False
    ids = table.text(column)
    if not _FEWEST_IDS <= ids.drop_nulls().n_unique() < ids.count():
        return False
    labels = pl.DataFrame([table.text(group).str.to_lowercase() for group in groups])
    rows = pl.DataFrame({"id": ids, "groups": labels.hash_rows()}).drop_nulls()
    repeated = rows.filter(pl.col("id").is_duplicated()).group_by("id").n_unique()
    return (repeated["groups"] == 1).sum() >= _SAME_GROUPS * len(repeated)


def later_rows(ids: pl.Series) -> pl.Series:
    """Whether each row's person has an earlier one. A row without an id is a person of its own."""
    return ids.is_not_null() & ~ids.is_first_distinct()
