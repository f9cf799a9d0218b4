"""Who gets a list, from their answers, likes or return links, and who does not."""

import re
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import polars as pl

from fairpath.advice.advising.pasted_links import read_links
from fairpath.advice.advising.roster import places_alike, read_roster
from fairpath.advice.model.model import Model
from fairpath.advice.options import RecommendOptions
from fairpath.advice.starter.activities import ACTIVITIES, are_activities
from fairpath.advice.training.cohort import optional_table
from fairpath.advice.wording import STARTER_SCALE, asks_activities, question_texts
from fairpath.core.arrays import Ints
from fairpath.core.interests import Interests
from fairpath.errors import InputError
from fairpath.tables.ids import read_ids
from fairpath.tables.labels import counted, some
from fairpath.tables.likes import liker_column
from fairpath.tables.listed_likes import gather_likes
from fairpath.tables.rating_columns import columns_asking
from fairpath.tables.ratings import YES_OR_NO, Scale, read_ratings
from fairpath.tables.reading import read_table
from fairpath.tables.table import Table

_ROSTER_COLUMN = "id in the roster"


@dataclass(frozen=True)
class Skipped:
    """A person who got no list: their `id`, the `reason` in words, and their `name` if known."""

    id: str
    reason: str
    name: str = ""


@dataclass(frozen=True, eq=False)
class Audience:
    table: Table | None  # of people; None where there are only likes
    rows: Ints  # the positions in it of those who get a list, whom the next four describe
    ids: pl.Series
    names: pl.Series  # the ids, unless a class's table has names
    interests: Interests
    not_for_me: dict[int, tuple[str, ...]]  # by position in `ids`, the majors put aside
    skipped: tuple[Skipped, ...]
    repeats: list[str]  # sentences about people who may appear twice
    notes: list[str]  # on what was read and left out


def read_audience(model: Model, options: RecommendOptions) -> Audience:
    people, likes = _tables(options)
    roster, id_column = None, options.id
    # A table of likes is joined by id, so there the ids must be the user's own.
    if people is not None and likes is None and (options.report or options.links is not None):
        roster, id_column = read_roster(people, options.id), _ROSTER_COLUMN
        people = replace(people, frame=people.frame.with_columns(pl.Series(id_column, roster.ids)))
    repeats = list(roster.repeats) if roster else []
    faults: dict[int, str] = {}
    put_aside: dict[int, tuple[str, ...]] = {}
    if people and roster and options.links is not None:
        pasted = read_links(model, people, options.links)
        ids, interests, notes = pl.Series(roster.ids), pasted.interests, list(people.notes)
        faults = pasted.faults
        put_aside = {at: link.not_for_me for at, link in enumerate(pasted.links) if link}
        codes = [link.code if link and link.answers else "" for link in pasted.links]
        repeats += [
            f"The same link came from {some(roster.names[at] for at in places)}."
            for places in places_alike(codes)
        ]
    else:
        ids, interests, notes = read_newcomers(model, people, likes, id_column, options.likes_in)

    usable, answered = model.can_rank(interests), interests.per_person()
    usable[list(faults)] = False
    skipped = tuple(
        Skipped(
            ids[at],
            faults.get(at) or _too_few(model, answered[at]),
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
    rows = np.flatnonzero(usable)
    return Audience(
        table=people,
        rows=rows,
        ids=ids.gather(rows),
        names=(pl.Series(roster.names) if roster else ids).gather(rows),
        interests=interests.take(rows),
        not_for_me={
            int(rows.searchsorted(row)): majors for row, majors in put_aside.items() if usable[row]
        },
        skipped=skipped,
        repeats=repeats,
        notes=notes,
    )


def _tables(options: RecommendOptions) -> tuple[Table | None, Table | None]:
    """The people and the likes. Given alone, the likes are the main table."""
    if options.people is not None:
        people = read_table(options.people, options, name="the people table")
        return people, optional_table(options.likes, "the likes table", options)
    if options.likes is not None:
        return None, read_table(options.likes, options, name="the likes table")
    return None, None


def _too_few(model: Model, answered: int) -> str:
    if not answered:
        return "has no interest that the model knows"
    return f"answered {counted(answered, 'question')}, and a list takes {model.fewest_answers}"


_LIKE_AN_ID = re.compile(r"(\b|_)(?i:id)(\b|_)|[a-z]I[dD]\b")


class Newcomers(NamedTuple):
    ids: pl.Series
    interests: Interests  # in the model's items
    notes: list[str]  # on what was left out


def read_newcomers(
    model: Model,
    people: Table | None,
    likes: Table | None,
    id_column: str,
    likes_in: str | None = None,
) -> Newcomers:
    read = [note for table in (people, likes) if table for note in table.notes]
    found = _read_either(model, people, likes, id_column, likes_in)
    return found._replace(notes=[*read, *found.notes])


def _read_either(
    model: Model, people: Table | None, likes: Table | None, id_column: str, likes_in: str | None
) -> Newcomers:
    if likes_in is not None and likes is None:
        likes = people
    if likes is not None and model.scale in (None, YES_OR_NO):
        return _read_likers(model, people, likes, id_column, likes_in)
    if model.scale is None:
        raise InputError(
            "This model was trained on likes. Give a table of id, item with --likes, "
            "or name a column that lists them with --likes-in."
        )
    if people is None or likes is not None:
        raise InputError(
            "This model reads ratings, not likes. "
            f"Give a table with the columns {some(model.items)}."
        )
    return _read_raters(model, people, id_column)


def _read_likers(
    model: Model, people: Table | None, likes: Table, id_column: str, likes_in: str | None
) -> Newcomers:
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
    return Newcomers(ids, model.view(every_like), notes)


def _has_own_ids(people: Table) -> bool:
    """Row numbers named `id` would be joined to a column such as `Student ID`, and so misread."""
    return any(map(_LIKE_AN_ID.search, people.columns))


def _answer_scale(model: Model) -> Scale | None:
    has_own_words = model.scale is not None and bool(model.scale.words)
    return STARTER_SCALE if asks_activities(model) and not has_own_words else model.scale


def _read_raters(model: Model, people: Table, id_column: str) -> Newcomers:
    ids = read_ids(people, id_column, required=_has_own_ids(people))
    worded = columns_asking(people, question_texts(model))
    if are_activities(model.items):  # the starter's wording, even if the model has its own
        worded = columns_asking(people, ACTIVITIES) | worded
    present = [item for item in model.items if people.has(item) or item in worded]
    absent = [item for item in model.items if item not in present]
    if len(present) < model.fewest_answers:
        raise InputError(
            f"{people.name} has {len(present)} of the model's {len(model.items)} questions, and a "
            f"list takes at least {model.fewest_answers}. Add the columns {some(absent)}, or "
            "give those names to the columns that hold these answers."
        )
    columns = [worded.get(item, item) for item in present]
    ratings = replace(read_ratings(people, columns, _answer_scale(model)), items=tuple(present))
    notes = []
    if absent:
        notes.append(f"{people.name} has no column for {some(absent)}; they count as unanswered.")
    if not people.has(id_column):
        notes.append(f"{people.name} has no id column, so people go by their row numbers.")
    return Newcomers(ids, ratings.about(model.items), notes)
