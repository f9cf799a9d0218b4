"""Reading the people whom a finished model is to advise, or to be balanced for.

They come as answers, typed interests, likes or return links.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import compress

import numpy as np
import polars as pl

from fairpath.advice.advising.marks import Marked, Words, read_marks
from fairpath.advice.advising.pasted_links import read_links
from fairpath.advice.advising.roster import places_alike, read_roster
from fairpath.advice.model.model import ANY_LEVEL, Model
from fairpath.advice.options import PeopleOptions, RecommendOptions
from fairpath.advice.starter.activities import wordings
from fairpath.advice.starter.subjects import LEVEL_QUESTION, LEVELS, QUESTIONS
from fairpath.advice.training.cohort import optional_table
from fairpath.core.arrays import Ints
from fairpath.core.interests import Interests, Ratings
from fairpath.errors import InputError
from fairpath.tables.ids import read_ids
from fairpath.tables.labels import counted, some
from fairpath.tables.likes import liker_column
from fairpath.tables.listed_likes import gather_likes
from fairpath.tables.rating_columns import columns_asking
from fairpath.tables.ratings import YES_OR_NO, read_ratings
from fairpath.tables.reading import read_table
from fairpath.tables.table import Table, fold, shorten

_LIKE_AN_ID = re.compile(r"(\b|_)(?i:id)(\b|_)|[a-z]I[dD]\b")
_UNSURE = "not sure", "unsure", "undecided", "i don't know", "no sé"
_ROSTER_COLUMN = "id in the roster"


@dataclass(frozen=True)
class Skipped:
    """A person who got no list: their `id`, the `reason` in words, and their `name` if known."""

    id: str
    reason: str
    name: str = ""


@dataclass(frozen=True, eq=False)
class People:
    ids: pl.Series
    interests: Interests  # in the model's items
    notes: list[str]  # on what was read and left out
    marked: Marked = field(default_factory=Marked)
    unmatched: tuple[str, ...] = ()  # sentences about columns of answers that were not read


@dataclass(frozen=True, eq=False)
class Audience:
    table: Table | None  # of people; None where there are only likes
    rows: Ints  # the positions in it of those who get a list, whom the next eight describe
    ids: pl.Series
    names: pl.Series  # the ids, unless a class's table has names
    interests: Interests
    levels: pl.Series
    marks: Ints | None
    typed: Sequence[tuple[str | None, str | None]]  # what each loves and is curious about, if asked
    words: dict[int, Words]  # by position in `ids`
    not_for_me: dict[int, tuple[str, ...]]  # by position in `ids`, the majors put aside
    foreign: list[int]  # the positions in `ids` of those whose links another model made
    skipped: tuple[Skipped, ...]
    repeats: list[str]  # sentences about people who may appear twice
    unmatched: tuple[str, ...]  # sentences about columns of answers that were not read
    notes: list[str]  # on what was read and left out

    @property
    def about_foreign_links(self) -> tuple[str, ...]:
        if not self.foreign:
            return ()
        names = some(self.names.gather(self.foreign), len(self.foreign))
        return (
            f"Another model made the link of {names}, so they may have seen other majors. Use the "
            "--model that their app served.",
        )


def read_audience(model: Model, options: RecommendOptions) -> Audience:
    table, likes = _tables(options)
    roster = None
    # A table of likes is joined by id, so there the ids must be the user's own.
    if table is not None and likes is None and (options.report or options.links is not None):
        roster, options = read_roster(table, options.id), replace(options, id=_ROSTER_COLUMN)
        table = replace(table, frame=table.frame.with_columns(pl.Series(options.id, roster.ids)))
    levels = _read_levels(model, table, options.level)
    repeats = list(roster.repeats) if roster else []
    faults: dict[int, str] = {}
    put_aside: dict[int, tuple[str, ...]] = {}
    foreign: dict[int, bool] = {}
    if table and roster and options.links is not None:
        pasted = read_links(model, table, options.links)
        people = People(pl.Series(roster.ids), pasted.interests, list(table.notes), pasted.marked)
        faults = pasted.faults
        put_aside = {at: link.not_for_me for at, link in enumerate(pasted.links) if link}
        if levels:
            stated = zip(pasted.links, levels, strict=True)
            levels = [link.level if link and link.level else usual for link, usual in stated]
        foreign = {
            at: True for at, link in enumerate(pasted.links) if link and link.from_another_model
        }
        # Two students may well mark the same few subjects, so only answers show a copied link.
        codes = [link.code if link and link.answers else "" for link in pasted.links]
        repeats += [
            f"The same link came from {some(roster.names[at] for at in places)}."
            for places in places_alike(codes)
        ]
    else:
        people = read_people(model, table, likes, options, levels)

    ids, marks, answered = people.ids, people.marked.marks, people.interests.per_person()
    usable = model.can_rank(people.interests, marks)
    usable[list(faults)] = False
    skipped = tuple(
        Skipped(
            ids[at],
            faults.get(at) or _too_few(model, answered[at], people.marked, at),
            roster.names[at] if roster else "",
        )
        for at in np.flatnonzero(~usable).tolist()
    )
    if not usable.any():
        reasons = some((f"{person.id} ({person.reason})" for person in skipped), 3)
        raise InputError(
            f"Nobody has enough known interests for a list: {reasons}. "
            "Check the answers and item names."
        )
    rows, position = np.flatnonzero(usable), (usable.cumsum() - 1).tolist()

    def of_the_usable[Value](by_row: dict[int, Value]) -> dict[int, Value]:
        return {position[row]: value for row, value in by_row.items() if usable[row]}

    return Audience(
        table=table,
        rows=rows,
        ids=ids.gather(rows),
        names=(pl.Series(roster.names) if roster else ids).gather(rows),
        interests=people.interests.take(rows),
        levels=pl.Series("level", levels or [model.level] * len(ids)).gather(rows),
        marks=None if marks is None else marks[rows],
        typed=list(compress(people.marked.typed, usable.tolist())),
        words=of_the_usable(people.marked.words),
        not_for_me=of_the_usable(put_aside),
        foreign=list(of_the_usable(foreign)),
        skipped=skipped,
        repeats=repeats,
        unmatched=people.unmatched,
        notes=people.notes,
    )


def _tables(options: RecommendOptions) -> tuple[Table | None, Table | None]:
    """The people and the likes. Given alone, the likes are the main table."""
    if options.people is not None:
        people = read_table(options.people, options, name="the people table")
        return people, optional_table(options.likes, "the likes table", options)
    if options.likes is not None:
        return None, read_table(options.likes, options, name="the likes table")
    return None, None


def _read_levels(model: Model, table: Table | None, stated: str | None) -> list[str]:
    """Each row's level: the one stated for all, or their own answer, or the default."""
    usual = model.at_level(stated).level
    if table is None or not model.levels:
        return []
    asked = [text for text in ("level", LEVEL_QUESTION) if table.has(text)]
    if stated is not None or not asked:
        return [usual] * len(table)
    named = {fold(text): name for name, label in LEVELS.items() for text in (name, label)}
    named |= dict.fromkeys(_UNSURE, ANY_LEVEL)
    typed = table.text(asked[-1])
    found = pl.Series([named.get(fold(text or usual)) for text in typed], dtype=pl.String)
    if asked[-1] == "level" and found.null_count() == typed.count():
        return [usual] * len(table)  # the column is about something else, such as a school year
    choices = ", ".join(f"{name} ({label})" for name, label in LEVELS.items())
    table.refuse_rows(found.is_null(), f"{shorten(asked[-1])} must be one of {choices}, or empty")
    return found.to_list()


def _too_few(model: Model, answered: int, marked: Marked, person: int) -> str:
    reasons = ["has no interest that the model knows"]
    if answered:
        fewest = model.instrument.fewest_answers
        reasons = [f"answered {counted(answered, 'question')}, and a list takes {fewest}"]
    if words := marked.words.get(person):
        reasons.append(f"typed only {some(map(shorten, (*words.unknown, *words.disliked)))}")
    if marked.marks is not None and not answered and model.undecided:
        reasons.append(f"could answer the activities, or begin in {model.undecided}")
    return "; ".join(reasons)


def read_people(
    model: Model,
    table: Table | None,
    likes: Table | None,
    options: PeopleOptions,
    levels: Sequence[str] = (),
) -> People:
    read = [note for source in (table, likes) if source for note in source.notes]
    found = _read_either(model, table, likes, options, levels)
    return replace(found, notes=[*read, *found.notes])


def _read_either(
    model: Model,
    table: Table | None,
    likes: Table | None,
    options: PeopleOptions,
    levels: Sequence[str] = (),
) -> People:
    if (options.loves or options.curious) and not model.takes_subjects:
        raise InputError(
            "This model takes answers to its questions, and no subjects. Leave out --loves and "
            "--curious, or use the starter or a model tailored from it."
        )
    if options.likes_in is not None and likes is None:
        likes = table
    if likes is not None and model.scale in (None, YES_OR_NO):
        return _read_likers(model, table, likes, options.id, options.likes_in)
    if model.scale is None:
        raise InputError(
            "This model was trained on likes. Give a table of id, item with --likes, "
            "or name a column that lists them with --likes-in."
        )
    if table is None or likes is not None:
        subjects = "loves and curious, or " if model.takes_subjects else ""
        raise InputError(
            "This model reads ratings, not likes. "
            f"Give a table with the columns {subjects}{some(model.items)}."
        )
    return _read_raters(model, table, options, levels)


def _read_likers(
    model: Model, people: Table | None, likes: Table, id_column: str, likes_in: str | None
) -> People:
    in_own_rows = likes is people
    if people is None:
        listed = likes.text(liker_column(likes, id_column)).drop_nulls()
    else:
        listed = read_ids(people, id_column, required=not in_own_rows or _has_own_ids(people))
    ids = listed.unique(maintain_order=True)
    every_like, notes = gather_likes(
        likes,
        id_column,
        ids,
        listed_in=likes_in,
        likers=ids if in_own_rows else None,
        known=model.items,
    )
    known = every_like.about(model.items)
    if not known.matrix.nnz:
        raise InputError(
            f"{likes.name} has no item that the model knows, such as {some(model.items, 3)}. "
            "Check the items' names."
        )
    only_others = ids.filter((known.per_person() == 0) & (every_like.per_person() > 0))
    if model.scale and len(only_others):
        notes.append(
            "Taken to answer no to every question, as they like only other items: "
            f"{some(only_others)}."
        )
    if unseen := every_like.matrix.nnz - known.matrix.nnz:
        notes.append(f"Skipped {counted(unseen, 'like')} of items that the model does not know.")
    return People(ids, model.view(every_like), notes)


def _has_own_ids(people: Table) -> bool:
    """Row numbers named `id` would be joined to a column such as `Student ID`, and so misread."""
    return any(map(_LIKE_AN_ID.search, people.columns))


def _read_raters(
    model: Model, table: Table, options: PeopleOptions, levels: Sequence[str]
) -> People:
    assert model.scale
    ids = read_ids(table, options.id, required=_has_own_ids(table))
    marked, notes = _read_typed(model, table, options, levels)
    asking, fewest = (
        columns_asking(table, wordings(model.instrument)),
        model.instrument.fewest_answers,
    )
    present = [item for item in model.items if table.has(item) or item in asking.columns]
    absent = [item for item in model.items if item not in present]
    if len(present) < fewest and marked.marks is None:
        subjects = "a column loves, or " if model.takes_subjects else ""
        raise InputError(
            f"{table.name} has {len(present)} of the model's {len(model.items)} questions, and a "
            f"list takes at least {fewest}. Add {subjects}the columns {some(absent)}, or "
            "give those names to the columns that hold these answers."
        )
    ratings = Ratings((), np.empty((len(table), 0)), (model.scale.low, model.scale.high))
    if present:
        columns = [asking.columns.get(item, item) for item in present]
        ratings = replace(read_ratings(table, columns, model.scale), items=tuple(present))
    notes += asking.notes
    is_a_form = any({model.items[at] for at in form.items} == set(present) for form in model.forms)
    if present and not is_a_form:
        notes.append(f"{table.name} has no column for {some(absent)}; they count as unanswered.")
    if not table.has(options.id):
        notes.append(f"{table.name} has no id column, so people go by their row numbers.")
    return People(ids, ratings.about(model.items), notes, marked, asking.unmatched)


def _read_typed(
    model: Model, table: Table, options: PeopleOptions, levels: Sequence[str]
) -> tuple[Marked, list[str]]:
    """From the columns named, or else those headed loves and curious or by their questions."""
    asking = columns_asking(table, {name: [text] for name, text in QUESTIONS.items()})
    columns = {name: name for name in QUESTIONS if table.has(name)} | asking.columns
    for name, stated in (("loves", options.loves), ("curious", options.curious)):
        if stated is not None:
            columns[name] = table.find(stated, option=f"--{name}")
    if not columns:
        return Marked(), []
    if not model.takes_subjects:
        return Marked(), [f"This model takes no subjects, so {some(columns.values())} went unread."]
    loves, curious = (
        table.text(columns[name]).to_list() if name in columns else [None] * len(table)
        for name in QUESTIONS
    )
    return read_marks(model, loves, curious, levels), list(asking.notes)
