"""The people of a search for proxies: one row each, with their groups and outcomes, in a seeded
sample that is split so that no figure is measured where it was fitted.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from fairpath.auditing.proxies.features import Column, LeftOut, categories, read_column
from fairpath.auditing.proxies.options import ProxyOptions
from fairpath.core.arrays import Ints
from fairpath.core.groups import Grouping
from fairpath.core.splits import k_folds
from fairpath.errors import InputError
from fairpath.options import Names
from fairpath.tables.groups import Bands, parse_bands, read_bands, read_groupings
from fairpath.tables.labels import as_list, counted, some
from fairpath.tables.options import listed
from fairpath.tables.outcomes import read_outcome
from fairpath.tables.repeats import id_columns, later_rows, names_people, repeats_people
from fairpath.tables.selecting import leave_out
from fairpath.tables.table import Table

FEWEST_PEOPLE, MOST_PEOPLE = 100, 20_000
SMALLEST_GROUP = 20
MOST_SEEDS = 1000
_MOST_CELLS, _MOST_COLUMNS, _MOST_GROUPS = 1_500_000, 500, 12
_MANY_COPIES, _UNLIKELY = 0.2, 0.01
_MOST_ROWS_EACH = 12  # on average; past this, an id may name a school or a club
_LEAST_COMPARED = 0.9  # of the people, by the largest groups; under this, numbers are banded
_QUARTILES = (0.25, 0.5, 0.75)


@dataclass(frozen=True, eq=False)
class Marks:
    column: str
    values: Ints  # (rows,) 1, 0, or -1 where missing


@dataclass(frozen=True, eq=False)
class People:
    table: Table  # the rows that were drawn; every array of positions below points into it
    rows: int  # in the whole table, at one a person
    source_rows: Ints  # the positions among those of the rows that were drawn
    columns: tuple[Column, ...]  # all but the groups, the outcomes and those left out
    groupings: tuple[Grouping, ...]  # one for each group column
    truth: Marks | None
    decision: Marks | None
    seed_list: Marks | None
    fit: Ints  # 40%, to fit the models that look for proxies
    rank: Ints  # 20%, to choose the proxies
    test: Ints  # 40%, for every other figure
    left_out: tuple[LeftOut, ...]
    copies: int  # rows that repeat another in every column, if chance cannot explain them
    notes: tuple[str, ...]

    @property
    def train(self) -> Ints:
        return np.union1d(self.fit, self.rank)

    @property
    def outcome(self) -> Marks | None:
        """What models learn."""
        return self.truth or self.decision

    @property
    def group_columns(self) -> tuple[Column, ...]:
        return tuple(
            categories(grouping.by[0], tuple(grouping.names), grouping.codes)
            for grouping in self.groupings
        )


def known(people: Ints, codes: Ints) -> Ints:
    return people[codes[people] >= 0]


def draw_people(table: Table, options: ProxyOptions) -> People:
    groups, ignored = (
        _headers(table, options.group, "--group"),
        _headers(table, options.ignore, "--ignore"),
    )
    if not groups:
        raise InputError("Name at least one group column with --group.")
    outcomes = [table.find(name) for name in options.outcome_columns() if table.has(name)]
    if clash := [column for column in (*ignored, *outcomes) if column in groups]:
        raise InputError(
            f"{table.name}: column '{clash[0]}' is a group, so it cannot also be an outcome or "
            "ignored."
        )
    unused = {*groups, *ignored, *outcomes, *_headers(table, options.id, "--id")}
    names = [name for name in table.columns if name not in unused]
    # The reader's notes are about the file, and the same rows give the same result from any.
    table = _one_row_each(replace(table, notes=()), options.id, groups, names)
    marks = _truth(table, options), _decision(table, options), _seed_list(table, options)
    _check_size(table, len(names))

    random = np.random.default_rng(options.seed)
    sampled = random.permutation(len(table))[: min(MOST_PEOPLE, _MOST_CELLS // max(len(names), 1))]
    rows = sampled
    if seed_list := marks[-1]:  # drawn too, since a sample could miss a short one
        seeds = random.permutation(np.flatnonzero(seed_list.values == 1))[:MOST_SEEDS]
        rows = np.concatenate([sampled, np.setdiff1d(seeds, sampled)])
    row_numbers = pl.Series([table.row(row) for row in rows])
    sample = replace(table, frame=table.frame[rows], source_rows=row_numbers)
    columns, left_out = _read_columns(sample, names, len(table))

    everyone = [_grouping(sample, column, groups, options) for column in groups]
    codes = [grouping.codes[: len(sampled)] for grouping in everyone]
    fifths = k_folds(np.unique(codes, axis=1, return_inverse=True)[1].ravel(), 5, options.seed)
    fit, rank, test = np.union1d(fifths[0], fifths[3]), fifths[2], np.union1d(fifths[1], fifths[4])
    groupings = tuple(_measurable(grouping, [fit, rank, test], table.name) for grouping in everyone)
    notes = [note for pair in zip(everyone, groupings, strict=True) for note in _group_notes(*pair)]
    truth, decision, seed_list = (one and replace(one, values=one.values[rows]) for one in marks)
    return People(
        table=sample,
        rows=len(table),
        source_rows=rows,
        columns=columns,
        groupings=groupings,
        truth=truth,
        decision=decision,
        seed_list=seed_list,
        fit=fit,
        rank=rank,
        test=test,
        left_out=(*(LeftOut(name, "was ignored on request") for name in ignored), *left_out),
        copies=_unlikely_copies(columns),
        notes=(*table.notes, *notes),
    )


def _read_columns(
    sample: Table, names: Sequence[str], table_rows: int
) -> tuple[tuple[Column, ...], tuple[LeftOut, ...]]:
    read = [read_column(sample, name, table_rows) for name in names]
    columns = tuple(reading.column for reading in read if reading.column)
    left_out = tuple(reading.left_out for reading in read if reading.left_out)
    if not columns:
        reasons = some(f"{entry.column} {entry.reason}" for entry in left_out)
        why = f" ({reasons})" if left_out else ""
        raise InputError(
            f"{sample.name} has no other column that could give the group away{why}. Add some."
        )
    return columns, left_out


def _one_row_each(
    table: Table, stated: str | None, groups: Sequence[str], others: Sequence[str]
) -> Table:
    """A model that met a person in training would know them again among the held out."""
    found = (
        column
        for column in id_columns(others)
        if repeats_people(table, column, groups) and not _may_be_a_place(table, column, others)
    )
    if (column := table.find(stated) if stated else next(found, None)) is None:
        return table
    reason = f"whose person has an earlier row, by column '{column}'"
    return leave_out(table, later_rows(table.text(column)), reason)


def _may_be_a_place(table: Table, column: str, others: Sequence[str]) -> bool:
    """A girls' school is a proxy, and no person: most other columns differ between its rows."""
    units = table.frame[column].n_unique()
    if names_people(column) or len(table) <= _MOST_ROWS_EACH * units:
        return False
    varying = sum(
        table.frame.n_unique([column, other]) > 2 * units for other in others if other != column
    )
    return 2 * varying >= len(others) - 1


def _unlikely_copies(columns: Sequence[Column]) -> int:
    """Rows that agree in every column far more often than chance allows."""
    cells = pl.DataFrame(
        [column.codes if column.numbers is None else column.numbers for column in columns],
        orient="col",
    )
    copies = len(cells) - cells.n_unique()
    shares = (column.value_counts(name="rows")["rows"].to_numpy() / len(cells) for column in cells)
    chance_of_a_twin = len(cells) * np.prod([share @ share for share in shares])
    return 0 if copies < _MANY_COPIES * len(cells) or chance_of_a_twin > _UNLIKELY else copies


def _check_size(table: Table, columns: int) -> None:
    if len(table) < FEWEST_PEOPLE:
        raise InputError(
            f"{table.name} has {counted(len(table), 'row')}. Finding proxies needs at least "
            f"{FEWEST_PEOPLE}, one for each person, so that some can be held out."
        )
    if columns > _MOST_COLUMNS:
        raise InputError(
            f"{table.name} has {columns:,} other columns. Keep at most {_MOST_COLUMNS}."
        )


def _grouping(sample: Table, column: str, groups: Sequence[str], options: ProxyOptions) -> Grouping:
    bands = read_bands(sample, parse_bands(options.bands), groups)
    notes = []
    if all(cut.column != column for cut in bands) and (quarters := _quarters(sample, column)):
        bands = (quarters,)
        notes.append(
            f"{column} is cut into bands: {some(quarters.names)}. Choose others with --bands."
        )
    [grouping] = read_groupings(sample, [column], unknown=options.unknown, bands=bands)
    return replace(grouping, notes=(*grouping.notes, *notes))


def _quarters(sample: Table, column: str) -> Bands | None:
    """For a measurement, such as age, whose commonest values would leave many people out."""
    if id_columns([column]):
        return None
    text = sample.text(column).drop_nulls()
    numbers = text.cast(pl.Float64, strict=False).drop_nulls()
    commonest = text.unique_counts().top_k(_MOST_GROUPS).sum()
    if len(numbers) <= _LEAST_COMPARED * len(text) or commonest >= _LEAST_COMPARED * len(text):
        return None
    edges = np.unique(np.quantile(numbers.to_numpy(), _QUARTILES, method="higher"))
    return Bands(column, tuple(edges.tolist()))


def _measurable(grouping: Grouping, parts: Sequence[Ints], source: str) -> Grouping:
    """The largest groups that have people in every part. Everyone else's group becomes unknown."""
    sizes = np.array([grouping.take(part).sizes() for part in parts])
    usable = (sizes.sum(axis=0) >= SMALLEST_GROUP) & (sizes.min(axis=0) >= 2)
    largest_first = np.argsort(-sizes.sum(axis=0), kind="stable")
    kept = [code for code in largest_first if usable[code]][:_MOST_GROUPS]
    if len(kept) < 2:
        raise InputError(
            f"{source}: column '{grouping.by[0]}' needs two groups of at least {SMALLEST_GROUP} "
            f"people among the {sum(map(len, parts)):,} rows used. Merge small groups, or choose "
            "another column."
        )
    codes = np.where(np.isin(grouping.codes, kept), grouping.codes, -1)
    return Grouping(grouping.by, grouping.labels, codes).at_least(1)


def _group_notes(everyone: Grouping, kept: Grouping) -> list[str]:
    notes, column = list(everyone.notes), everyone.by[0]
    if dropped := [name for name in everyone.names if name not in kept.names]:
        notes.append(
            f"Only the largest groups of {column} are compared: up to {_MOST_GROUPS}, each of at "
            f"least {SMALLEST_GROUP} people. That leaves out {some(dropped)}."
        )
    if blank := int((everyone.codes < 0).sum()):
        notes.append(
            f"Figures by {column} leave out {counted(blank, 'person', 'people')} for whom it is "
            "unknown."
        )
    return notes


def _headers(table: Table, names: Names | None, option: str) -> list[str]:
    return list(dict.fromkeys(table.find(name, option=option) for name in as_list(names)))


def _decision(table: Table, options: ProxyOptions) -> Marks | None:
    if options.decision is None:
        return None
    column = table.find(options.decision, option="--decision")
    decided = read_outcome(table, column)
    return Marks(column, decided.positives(listed(options.positive) or None, "--positive"))


def _truth(table: Table, options: ProxyOptions) -> Marks | None:
    if options.truth is None:
        return None
    column = table.find(options.truth, option="--truth")
    positive, truth_positive = (
        listed(options.positive) or None,
        listed(options.truth_positive) or None,
    )
    return Marks(column, read_outcome(table, column).true_positives(positive, truth_positive))


def _seed_list(table: Table, options: ProxyOptions) -> Marks | None:
    if options.seed_list is None:
        return None
    column = table.find(options.seed_list, option="--seed-list")
    marked = read_outcome(table, column)
    if not marked.is_yes_or_no:
        raise InputError(
            f"{marked.where} holds {some(marked.names)}. --seed-list needs yes and no, or 1 and 0."
        )
    return Marks(column, marked.meaning_yes("yes"))
