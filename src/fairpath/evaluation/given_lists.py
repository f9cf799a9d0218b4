"""Ranked lists from any recommender, read from the table that `fairpath recommend` writes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from fairpath.data.arrays import Floats, Ints
from fairpath.data.cohort import read_ids
from fairpath.data.groups import Grouping, read_groupings
from fairpath.data.labels import tidy_labels
from fairpath.data.majors import tidy_majors
from fairpath.data.table import Table
from fairpath.evaluation.lists import ACCURACY_CUTS, ListMeasures, Lists, measure_lists


@dataclass(frozen=True)
class ListAudit:
    lists: ListMeasures
    synthetic: bool


def audit_lists(table: Table, people: Table | None, groups: Sequence[str], truth: str | None) -> ListAudit:
    """Groups and own majors come from `people`, or else from the lists' own columns."""
    people = _people_in(table, [*groups, *filter(None, [truth])]) if people is None else people
    ids = read_ids(people, "id", required=True)
    person = table.text("id").cast(pl.Enum(ids), strict=False).to_physical()
    table.refuse_rows(person.is_null(), f"its id is not in {people.name}. Add that person, or remove the row")
    own_majors = pl.Series([None] * len(people), dtype=pl.String)
    if truth is not None:
        typed = people.text(people.find(truth, option="--truth"))
        own_majors = typed.replace_strict(tidy_majors(typed, {}).spellings, default=None, return_dtype=pl.String)
    majors = tidy_labels(pl.concat([table.text("major").rename(""), own_majors.rename("")]))
    listed, own = majors.codes[: len(table)], majors.codes[len(table) :]

    rows = pl.DataFrame({"person": person, "rank": table.numbers("rank"), "major": listed})
    table.refuse_rows(rows["major"] < 0, "the major is empty. Fill it in")
    in_order = rows.select(pl.col("rank").eq_missing(pl.col("rank").rank("ordinal").over("person"))).to_series()
    table.refuse_rows(~in_order | rows["rank"].is_null(), "each person's ranks must be 1, 2, 3 and so on, once each")
    table.refuse_rows(rows.select("person", "major").is_duplicated(), "the same major is twice in one list. Keep one")

    who, place = person.to_numpy().astype(np.int64), rows["rank"].to_numpy().astype(np.int64) - 1
    top = np.full((len(people), min(place.max() + 1, max(ACCURACY_CUTS))), -1)
    within = place < top.shape[1]
    top[who[within], place[within]] = listed[within]
    groupings = read_groupings(people, groups)
    credit = ((top == own[:, None]) & (top >= 0)).astype(float)
    scores = _mean_scores(table, who, listed, groupings)
    return ListAudit(measure_lists(Lists(majors.names, top, own, credit, groupings, scores)), table.is_synthetic())


def _people_in(table: Table, columns: Sequence[str]) -> Table:
    headers = dict.fromkeys(
        ["id", *(table.find(column, option="--group, or give a table with --people") for column in columns)]
    )
    people = pl.DataFrame([table.text(column).rename(column) for column in headers])
    first = people.select(pl.struct(pl.all()).is_first_distinct()).to_series()
    table.refuse_rows(first & ~people["id"].is_first_distinct(), "this id has another group or truth in an earlier row")
    return Table(table.name, people.filter(first), pl.Series([table.row(at) for at in first.arg_true()]))


def _mean_scores(table: Table, who: Ints, listed: Ints, groupings: Sequence[Grouping]) -> tuple[Floats, ...] | None:
    """U_PAR needs everyone's score for every major."""
    _, majors = np.unique(listed, return_inverse=True)
    count = majors.max() + 1
    if not table.has("score") or len(table) != len(np.unique(who)) * count or table.numbers("score").has_nulls():
        return None
    scores, means = table.numbers("score").to_numpy(), []
    for grouping in groupings:
        known, size = grouping.codes[who] >= 0, len(grouping.labels) * count
        cells = (grouping.codes[who] * count + majors)[known]
        means.append(
            (np.bincount(cells, scores[known], size) / np.bincount(cells, minlength=size).clip(min=1)).reshape(
                -1, count
            )
        )
    return tuple(means)
