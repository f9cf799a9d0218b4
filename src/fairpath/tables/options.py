"""The options that say how to read a table, which every job that reads one inherits."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, Any

from fairpath.options import About, Names


@dataclass(frozen=True, kw_only=True)
class ReadingOptions:
    worksheet: Annotated[str | None, About("The sheet of a workbook, or the file in a zip.")] = None
    columns: Annotated[
        Names | None, About("Names for the columns of a file without a header, as a,b,c.", str)
    ] = None
    missing: Annotated[
        Names | None,
        About("A value that means no answer, as VALUE or COLUMN=VALUE. Repeatable.", list[str]),
    ] = None
    where: Annotated[
        Names | None, About("Use only the rows with COLUMN=VALUE. Repeat for several.", list[str])
    ] = None
    encoding: Annotated[
        str | None, About("The encoding of a text file that is not UTF-8, such as windows-1252.")
    ] = None

    def for_other_tables(self) -> ReadingOptions:
        """What also holds for a job's further tables: the rest describes its main one."""
        return ReadingOptions(encoding=self.encoding)

    def id_column(self) -> str:
        """A job that has --id declares it in the same class of options."""
        return getattr(self, "id", None) or "id"

    def outcome_columns(self) -> list[str]:
        """The columns of decisions, scores and outcomes, whose values `missing` must not erase."""
        return []


@dataclass(frozen=True, kw_only=True)
class GroupOptions:
    """How a group column's cells become groups."""

    unknown: Annotated[
        Names | None, About("A label that means the group is unknown. Repeatable.", list[str])
    ] = None
    bands: Annotated[
        Names | None, About("Cut a column of numbers into groups, as age=25,40,65.", list[str])
    ] = None


PersonId = Annotated[
    str | None,
    About("The column that tells people apart, if some have several rows. Often found unasked."),
]


def listed(values: Any) -> list[str]:
    """An option that takes several values, as text. Python callers may give one, or numbers."""
    if values is None:
        return []
    is_several = isinstance(values, Iterable) and not isinstance(values, str)
    return list(map(str, values)) if is_several else [str(values)]
