"""Ranked lists from any recommender, read from the table that `fairpath recommend` writes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from fairpath.auditing.lists.measures import ACCURACY_CUTS, FitSource, Lists
from fairpath.auditing.lists.options import ListOptions
from fairpath.core.arrays import Floats, Ints
from fairpath.core.gaps import SHOWN
from fairpath.core.groups import Grouping
from fairpath.errors import InputError
from fairpath.tables.groups import parse_bands, read_bands, read_groupings
from fairpath.tables.ids import read_ids
from fairpath.tables.labels import as_list, tidy_labels
from fairpath.tables.majors import tidy_majors
from fairpath.tables.selecting import leave_out
from fairpath.tables.table import Table


@dataclass(frozen=True, eq=False)
class ReadLists:
    lists: Lists
    fit_alone: FitSource | None  # where the order by fit alone came from


@dataclass(frozen=True, eq=False)
class _Rows:
    """A table of lists, with an entry for each row."""

    person: Ints
    place: Ints  # from 0
    major: Ints

    def top(self, people: int, depth: int) -> Ints:
        top, within = np.full((people, depth), -1), self.place < depth
        top[self.person[within], self.place[within]] = self.major[within]
        return top


@dataclass(frozen=True, eq=False)
class _Truth:
    """Each person's own major, or their several relevant items."""

    pairs: Ints  # distinct values of person × majors + major
    people: int
    majors: int

    @staticmethod
    def of(person: Ints, major: Ints, people: int, majors: int) -> _Truth:
        return _Truth(np.unique((person * majors + major)[major >= 0]), people, majors)

    def credit(self, top: Ints) -> Floats:
        listed = np.arange(self.people)[:, None] * self.majors + top
        return (np.isin(listed, self.pairs) & (top >= 0)).astype(float)

    def own_or_relevant(self) -> tuple[Ints, Ints | None]:
        """As `Lists` holds them."""
        person, major = np.divmod(self.pairs, self.majors)
        own, counts = np.full(self.people, -1), np.bincount(person, minlength=self.people)
        if counts.max() > 1:
            return own, counts
        own[person] = major
        return own, None


@dataclass(frozen=True, eq=False)
class _FitOrder:
    source: FitSource
    rows: _Rows


def read_lists(
    table: Table, people: Table | None, baseline: Table | None, options: ListOptions
) -> ReadLists:
    """Groups and own majors come from `people`, or else from the lists' own columns.

    A person has a row of `people` for each of their relevant items.
    """
    groups, truth = as_list(options.group), options.truth
    answers = _people_in(table, groups, truth) if people is None else people
    people = _first_rows(
        answers,
        [answers.find(column, option="--group") for column in groups],
        "this id has another group in an earlier row",
    )
    ids = read_ids(people, "id", required=True)
    typed = [table.text("major"), _own_majors(answers, truth)]
    if baseline is not None:
        typed.append(baseline.text("major"))
    majors = tidy_labels(pl.concat(column.rename("") for column in typed))
    listed, own, in_baseline = np.split(majors.codes, [len(table), len(table) + len(answers)])

    if truth is not None and (own >= 0).any() and not np.isin(own, listed).any():
        raise InputError(
            f"No major in column '{truth}', such as {majors.names[own.max()]}, is in any list of "
            f"{table.name}. Name the majors alike in both."
        )
    rows = _read_rows(table, listed, ids, people.name)
    top = rows.top(len(people), min(rows.place.max() + 1, max(ACCURACY_CUTS)))
    headers = [people.find(column, option="--group") for column in groups]
    bands = read_bands(people, parse_bands(options.bands), headers)
    groupings = read_groupings(people, headers, unknown=options.unknown, bands=bands)
    scores = _every_score(table, rows)
    means = None if scores is None else _mean_scores(scores, rows, groupings)
    person = answers.text("id").cast(pl.Enum(ids)).to_physical().to_numpy().astype(np.int64)
    right = _Truth.of(person, own, len(people), len(majors.names))
    own, relevant = right.own_or_relevant()
    lists = Lists(majors.names, top, own, right.credit(top), groupings, means, relevant=relevant)

    if baseline is None:
        order = _own_fit_order(table, rows, scores)
    else:
        order = _FitOrder("baseline", _read_rows(baseline, in_baseline, ids, people.name))
        table.refuse_rows(
            pl.Series(~np.isin(rows.person, order.rows.person)),
            f"this person has no list in {baseline.name}. "
            "Give --baseline a list for everyone who has one here",
        )
    if order is None:
        return ReadLists(lists, fit_alone=None)
    return ReadLists(_against(lists, order, right), order.source)


def with_a_list(other: Table, lists: Table) -> Table:
    """The rows of another table whose ids are among the lists'."""
    listed = other.text("id").is_in(lists.text("id").unique().implode()).fill_null(False)
    return leave_out(other, ~listed, "with no list that --where keeps")


def _own_majors(people: Table, truth: str | None) -> pl.Series:
    if truth is None:
        return pl.Series([None] * len(people), dtype=pl.String)
    typed = people.text(people.find(truth, option="--truth"))
    return typed.replace_strict(
        tidy_majors(typed, {}).spellings, default=None, return_dtype=pl.String
    )


def _read_rows(table: Table, majors: Ints, ids: pl.Series, source_of_ids: str) -> _Rows:
    person = table.text("id").cast(pl.Enum(ids), strict=False).to_physical()
    table.refuse_rows(
        person.is_null(), f"its id is not in {source_of_ids}. Add that person, or remove the row"
    )
    rows = pl.DataFrame({"person": person, "rank": table.numbers("rank"), "major": majors})
    table.refuse_rows(rows["major"] < 0, "the major is empty. Fill it in")
    in_order = rows.select(
        pl.col("rank").eq_missing(pl.col("rank").rank("ordinal").over("person"))
    ).to_series()
    table.refuse_rows(
        ~in_order | rows["rank"].is_null(),
        "each person's ranks must be 1, 2, 3 and so on, once each",
    )
    table.refuse_rows(
        rows.select("person", "major").is_duplicated(),
        "the same major is twice in one list. Keep one",
    )
    return _Rows(
        person.to_numpy().astype(np.int64), rows["rank"].to_numpy().astype(np.int64) - 1, majors
    )


def _own_fit_order(table: Table, rows: _Rows, scores: Floats | None) -> _FitOrder | None:
    """The order by fit alone, as far as the lists' own columns tell it."""
    if table.has("fit_rank"):
        ranks = table.numbers("fit_rank")
        repeated = pl.DataFrame({"person": rows.person, "rank": ranks}).is_duplicated()
        table.refuse_rows(
            ranks.is_null() | (ranks < 1) | (ranks % 1 != 0) | repeated,
            "fit_rank must be a whole number from 1, and differ within a list. Correct it, "
            "or remove the column",
        )
        places = ranks.clip(upper_bound=SHOWN + 1).to_numpy().astype(np.int64) - 1
        return _FitOrder("fit_rank", replace(rows, place=places))
    majors = len(np.unique(rows.major))
    # One short list for everyone says nothing of the majors left out.
    if scores is None or majors <= SHOWN:
        return None
    # Equal scores keep their order in the list, so that a tie never counts as a loss.
    places = np.empty_like(rows.place)
    places[np.lexsort((rows.place, -scores, rows.person))] = np.arange(len(places)) % majors
    return _FitOrder("score", replace(rows, place=places))


def _against(lists: Lists, order: _FitOrder, truth: _Truth) -> Lists:
    """Exposure can be compared only where fit alone fills as many places as the lists do."""
    shown = lists.top[:, :SHOWN] >= 0
    by_fit = np.where(shown[:, :1], order.rows.top(*shown.shape), -1)
    filled = by_fit >= 0
    # A baseline's lists may be short for some people; a missing fit_rank is a major that the
    # table does not name.
    complete = filled[:, -1].any() if order.source == "baseline" else filled[shown].all()
    if not complete:
        return replace(lists, closest=by_fit[:, 0])
    return lists.against(replace(lists, top=by_fit, credit=truth.credit(by_fit)))


def _people_in(table: Table, groups: Sequence[str], truth: str | None) -> Table:
    headers = [
        table.find(column, option="--group, or give a table with --people")
        for column in (*groups, *filter(None, [truth]))
    ]
    return _first_rows(
        table,
        headers,
        "this id has another group or truth in an earlier row. For several relevant items a "
        "person, give --people a row for each",
    )


def _first_rows(table: Table, headers: Sequence[str], complaint: str) -> Table:
    """One row a person. A person's rows must agree in the columns `headers`."""
    key = table.find("id", option="--id")
    cells = pl.DataFrame([table.text(at).rename(at) for at in dict.fromkeys([key, *headers])])
    first = cells[key].is_first_distinct() | cells[key].is_null()
    differs = cells.select(pl.struct(pl.all()).is_first_distinct()).to_series()
    table.refuse_rows(differs & ~first, complaint)
    rows = pl.Series([table.row(at) for at in first.arg_true()], dtype=pl.Int64)
    return replace(table, frame=table.frame.filter(first), source_rows=rows)


def _every_score(table: Table, rows: _Rows) -> Floats | None:
    """Each row's score, if everyone has one for every major."""
    every_pair = len(np.unique(rows.person)) * len(np.unique(rows.major))
    if not table.has("score") or len(table) != every_pair:
        return None
    scores = table.numbers("score")
    return None if scores.has_nulls() else scores.to_numpy()


def _mean_scores(scores: Floats, rows: _Rows, groupings: Sequence[Grouping]) -> tuple[Floats, ...]:
    _, majors = np.unique(rows.major, return_inverse=True)
    count, means = majors.max() + 1, []
    for grouping in groupings:
        groups, size = grouping.codes[rows.person], len(grouping.labels) * count
        cells = (groups * count + majors)[groups >= 0]
        totals = np.bincount(cells, scores[groups >= 0], size)
        sizes = np.bincount(cells, minlength=size)
        means.append((totals / sizes.clip(min=1)).reshape(-1, count))
    return tuple(means)
