"""The people a model learns from: their interests, majors and groups."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fairpath.advice.options import CohortOptions, SplitOptions
from fairpath.advice.starter.activities import ACTIVITIES, are_activities
from fairpath.advice.training.questions import Vocabulary, read_questions
from fairpath.advice.training.spellings import TypedMajors
from fairpath.advice.wording import STARTER_SCALE
from fairpath.core.arrays import Ints
from fairpath.core.groups import Grouping
from fairpath.core.interests import Interests, Ratings
from fairpath.core.splits import hold_out, k_folds
from fairpath.errors import InputError
from fairpath.options import TableSource
from fairpath.tables.groups import read_groupings
from fairpath.tables.ids import read_ids
from fairpath.tables.labels import as_list, tidy_labels
from fairpath.tables.listed_likes import gather_likes
from fairpath.tables.majors import (
    describe_tidying,
    describe_unused_aliases,
    read_aliases,
    tidy_majors,
)
from fairpath.tables.options import ReadingOptions
from fairpath.tables.rating_columns import columns_asking, rating_columns
from fairpath.tables.ratings import Scale, holds_words, read_ratings
from fairpath.tables.reading import read_table
from fairpath.tables.table import Table, fold


@dataclass(frozen=True, eq=False)
class Cohort:
    interests: Interests
    majors: tuple[str, ...]
    major_codes: Ints  # (people,) positions in `majors`; -1 for none
    groupings: tuple[Grouping, ...]  # each group column, then their intersection
    scale_words: tuple[str, ...] = ()
    synthetic: bool = False
    notes: tuple[str, ...] = ()  # what reading merged or left out
    typed_majors: TypedMajors | None = None  # of everyone who was read

    def __len__(self) -> int:
        return len(self.major_codes)

    def take(self, people: Ints) -> Cohort:
        return replace(
            self,
            interests=self.interests.take(people),
            major_codes=self.major_codes[people],
            groupings=tuple(grouping.take(people) for grouping in self.groupings),
        )

    def without(self, people: Ints) -> Cohort:
        return self.take(np.setdiff1d(np.arange(len(self)), people))


def read_cohort(
    people: Table,
    *,
    interests: str | Sequence[str] | None = None,
    likes: Table | None = None,
    likes_in: str | None = None,
    id_column: str = "id",
    major: str = "major",
    groups: Sequence[str] = (),
    aliases: Table | None = None,
    scale: Scale | None = None,
) -> Cohort:
    has_likes = likes is not None or likes_in is not None
    if interests is not None and has_likes:
        flag = "--likes" if likes_in is None else "--likes-in"
        raise InputError(f"Give either --interests or {flag}, not both.")
    ids = read_ids(people, id_column, required=likes is not None)
    major = people.find(major, option="--major")
    typed, renamed = people.text(major), read_aliases(aliases) if aliases else {}
    majors = tidy_majors(typed, renamed)
    groupings = read_groupings(people, groups)
    notes = [note for table in (people, likes, aliases) if table for note in table.notes]
    notes += [note for grouping in groupings for note in grouping.notes]
    notes += describe_tidying(majors)
    if aliases is not None:
        notes += describe_unused_aliases(aliases, majors)

    answers: Interests
    if has_likes:
        source, likers = (people, ids) if likes is None else (likes, None)
        answers, left_out = gather_likes(source, id_column, ids, listed_in=likes_in, likers=likers)
        notes += left_out
    else:
        answers = _read_answers(people, interests, scale, reserved=(id_column, major, *groups))
    words = scale.words if scale else ()
    return Cohort(
        answers,
        majors.names,
        np.asarray(majors.codes),
        groupings,
        words,
        people.is_synthetic(),
        tuple(notes),
        TypedMajors(typed, majors, frozenset(renamed)),
    )


def activity_columns(people: Table) -> dict[str, str]:
    """The column for each of the starter's activities, if their texts are the headers."""
    worded = columns_asking(people, ACTIVITIES)
    return worded if are_activities([*worded, *filter(people.has, ACTIVITIES)]) else {}


def _read_answers(
    people: Table,
    interests: str | Sequence[str] | None,
    scale: Scale | None,
    reserved: Sequence[str],
) -> Ratings:
    worded = activity_columns(people)
    if interests is None:
        asked = [item for item in ACTIVITIES if item in worded or people.has(item)]
        interests = asked if worded else "R1:C8"
    columns = rating_columns(people, interests, worded)
    taken = set(map(fold, reserved))
    if clash := [column for column in columns if fold(column) in taken]:
        raise InputError(
            f"{people.name}: column '{clash[0]}' is the id, the major or a group, so it "
            "cannot also be an interest. Leave it out of --interests."
        )
    item_of = {column: item for item, column in worded.items()}
    items = tuple(item_of.get(column, column) for column in columns)
    may_be_starters = are_activities(items) and scale in (None, replace(STARTER_SCALE, words=()))
    if may_be_starters and any(holds_words(people, column) for column in columns):
        scale = STARTER_SCALE
    return replace(read_ratings(people, columns, scale), items=items)


_TEST_SHARE = 0.3


@dataclass(frozen=True, eq=False)
class Split:
    tests: list[Ints]  # the test people of each fold
    name: str


def optional_table(source: TableSource | None, name: str, reading: ReadingOptions) -> Table | None:
    """A table beside the main one, which `reading` describes."""
    return None if source is None else read_table(source, reading.for_other_tables(), name=name)


def cohort_from(
    table: Table, options: CohortOptions, needs_groups: bool, questions: Table | None = None
) -> Cohort:
    """Groups default to `gender`, which may be absent only where no method needs it."""
    interests, has_likes = options.interests, options.likes is not None
    if questions is not None and interests is None and not (options.likes_in or has_likes):
        on_offer = Vocabulary([*table.columns, *activity_columns(table)])
        interests = list(read_questions(questions, on_offer))
    return read_cohort(
        table,
        interests=interests,
        likes=optional_table(options.likes, "the likes table", options),
        likes_in=options.likes_in,
        id_column=options.id,
        major=options.major,
        groups=as_list(options.group)
        or (["gender"] if needs_groups or table.has("gender") else []),
        aliases=optional_table(options.aliases, "the alias table", options),
        scale=Scale.parse(options.scale) if options.scale else None,
    )


def choose_split(table: Table, cohort: Cohort, options: SplitOptions, seed: int) -> Split:
    folds, split = options.folds, options.split
    if folds is not None and split is not None:
        raise InputError("Give either --folds or --split, not both.")
    if split is not None:
        return Split(given_split(table, split), f"the split in column '{split}'")
    if folds is not None:
        return Split(k_folds(cohort.major_codes, folds, seed), f"{folds} folds, pooled")
    tests = hold_out(cohort.major_codes, _TEST_SHARE, seed)
    return Split(tests, f"a {1 - _TEST_SHARE:.0%} / {_TEST_SHARE:.0%} split")


def given_split(table: Table, column: str) -> list[Ints]:
    column = table.find(column, option="--split")
    labels = tidy_labels(table.text(column))
    if [fold(name) for name in labels.names] != ["test", "train"] or (labels.codes < 0).any():
        raise InputError(
            f"{table.name}: column '{column}' must say train or test in every row, and hold both."
        )
    return [np.flatnonzero(labels.codes == 0)]
