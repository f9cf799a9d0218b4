"""The options of an audit of ranked lists."""

from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Annotated

from fairpath.options import About, Names, TableSource
from fairpath.tables.options import GroupOptions, ReadingOptions


@dataclass(frozen=True, kw_only=True)
class TablesBesideLists:
    people: Annotated[
        TableSource | None,
        About("For lists: a table of id, groups, and own majors or relevant items.", Path),
    ] = None
    baseline: Annotated[
        TableSource | None,
        About("For lists: the same people's lists by fit alone, to find hidden majors.", Path),
    ] = None


@dataclass(frozen=True)
class ListOptions(ReadingOptions, GroupOptions, TablesBesideLists):
    table: Annotated[TableSource, About("Ranked lists, with the columns id, rank, major.")]
    _: KW_ONLY
    group: Annotated[Names, About("One or more group columns, of --people or else of the lists.")]
    truth: Annotated[str | None, About("The column of people's own majors, or relevant items.")] = (
        None
    )
