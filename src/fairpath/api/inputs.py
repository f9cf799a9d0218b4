"""From users' arguments to tables and cohorts."""

from __future__ import annotations

from fairpath.data.arrays import Ints
from fairpath.data.cohort import Cohort, read_cohort
from fairpath.data.labels import Names, as_list
from fairpath.data.questions import Vocabulary, read_questions
from fairpath.data.ratings import Scale, StatedScale
from fairpath.data.reading import TableSource, read_table
from fairpath.data.splits import given_split, hold_out, k_folds
from fairpath.data.table import Table
from fairpath.errors import InputError

_TEST_SHARE = 0.3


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
    scale: StatedScale | None,
    needs_groups: bool,
    questions: Table | None = None,
) -> Cohort:
    """Unless groups are named they are `gender`, which may be absent only where no method needs it."""
    table = read_table(people, name="the people table")
    if questions is not None and interests is None and likes is None:
        interests = list(read_questions(questions, Vocabulary(table.columns)))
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


def choose_split(
    table: Table, cohort: Cohort, folds: int | None, split: str | None, seed: int
) -> tuple[list[Ints], str]:
    """The test people of each fold, and the split in words."""
    if folds is not None and split is not None:
        raise InputError("Give either --folds or --split, not both.")
    if split is not None:
        return given_split(table, split), f"the split in column '{split}'"
    if folds is not None:
        return k_folds(cohort.major_codes, folds, seed), f"{folds} folds, pooled"
    return hold_out(cohort.major_codes, _TEST_SHARE, seed), f"a {1 - _TEST_SHARE:.0%} / {_TEST_SHARE:.0%} split"
