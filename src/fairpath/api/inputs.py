"""From users' arguments to tables and cohorts."""

from __future__ import annotations

from fairpath.data.cohort import Cohort, read_cohort
from fairpath.data.labels import Names, as_list
from fairpath.data.ratings import Scale
from fairpath.data.reading import TableSource, read_table
from fairpath.data.table import Table


def optional_table(source: TableSource | None, name: str) -> Table | None:
    return None if source is None else read_table(source, name=name)


def cohort_from(
    people: TableSource,
    *,
    interests: Names | None,
    likes: TableSource | None,
    id: str,
    major: str,
    group: Names | None,
    aliases: TableSource | None,
    scale: str | None,
    needs_groups: bool,
) -> Cohort:
    """Unless groups are named they are `gender`, which may be absent only where no method needs it."""
    table = read_table(people, name="the people table")
    return read_cohort(
        table,
        interests=interests,
        likes=optional_table(likes, "the likes table"),
        id_column=id,
        major=major,
        groups=as_list(group) or (["gender"] if needs_groups or table.has("gender") else []),
        aliases=optional_table(aliases, "the alias table"),
        scale=Scale.parse(scale) if scale else None,
    )
