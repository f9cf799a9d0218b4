"""A ratings table, checked and scored, and whom of it an analysis counts."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import polars as pl

from fairpath.errors import InputError
from fairpath.study.analysis.plan import (
    VERSION,
    changes_of_plan,
    excluded_by,
    first_planned,
    pooling_notes,
    read_protocols,
    require_known,
    versions_in,
)
from fairpath.study.codes import ABOUT_PERSON, AGREEMENT, CHOICES, MOST_ARMS, RANDOMISED_GENDERS
from fairpath.study.options import AnalyzeOptions
from fairpath.study.plan import AnalysisPlan
from fairpath.study.protocol import Protocol
from fairpath.tables.groups import check_group_count
from fairpath.tables.labels import as_list, counted, tidy_labels
from fairpath.tables.reading import read_table
from fairpath.tables.table import Table, shorten

SCORES = {"yes": 1.0, "unsure": 0.5, "no": 0.0}
# Without any other column, only its analyses are missing.
_NEEDED = ("participant", "arm", "gender", "accept")
_LEAST_AGREEMENT, _MOST_AGREEMENT = 1, 5
_YOUNGEST, _OLDEST = 5, 120
_LARGEST_COUNT = 1000
_PER_PERSON = ("arm", *ABOUT_PERSON, "randomised", "attention_failed")


@dataclass(frozen=True, eq=False)
class Responses:
    ratings: pl.DataFrame  # one row a rating, with its person's columns, `score` and `pgc`
    people: pl.DataFrame  # one row a person, with `score` (their mean) and `rated`
    synthetic: bool


def read_responses(table: Table) -> Responses:
    """In the result, `stereotype` is reversed, so that 5 is the most biased answer on both belief
    scales."""
    for column in _NEEDED:
        table.find(column)
    blank = pl.Series([None] * len(table), dtype=pl.String)
    absent = [name for name in (*_PER_PERSON, "rank", "major", "perceived") if not table.has(name)]
    table = Table(
        table.name,
        table.frame.with_columns(blank.alias(name) for name in absent),
        table.source_rows,
    )
    rows = pl.DataFrame(
        {
            "participant": table.text("participant"),
            **{name: _labels(table, name) for name in ("arm", "standing", "major")},
            **{
                name: _coded(table, name, codes)
                for name, codes in (CHOICES | {"randomised": ("yes", "no")}).items()
            },
            **{name: _whole(table, name, _LEAST_AGREEMENT, _MOST_AGREEMENT) for name in AGREEMENT},
            "age": table.numbers("age"),
            "rank": _whole(table, "rank", 1, _LARGEST_COUNT),
            "attention_failed": _whole(table, "attention_failed", 0, _LARGEST_COUNT),
        }
    )
    _check(table, rows)

    gender, perceived = pl.col("gender"), pl.col("perceived")
    is_binary = gender.is_in(RANDOMISED_GENDERS).fill_null(False)
    ratings = rows.with_columns(
        pl.col(_PER_PERSON).drop_nulls().first().over("participant")
    ).with_columns(
        stereotype=_LEAST_AGREEMENT + _MOST_AGREEMENT - pl.col("stereotype"),
        randomised=is_binary & pl.col("randomised").ne_missing("no"),
        score=pl.col("accept").replace_strict(SCORES, return_dtype=pl.Float64),
        # Perceived gender conformity: 1 if the major is seen as dominated by one's own gender, 0 if
        # by the other.
        pgc=pl.when(perceived.count() == 0)
        .then(None)
        .when(~is_binary | (perceived == "unsure"))
        .then(0.5)
        .otherwise((perceived == gender).cast(pl.Float64)),
    )
    people = ratings.group_by("participant", maintain_order=True).agg(
        pl.col(_PER_PERSON).first(), pl.col("score").mean(), rated=pl.col("score").count()
    )
    return Responses(ratings, people, table.is_synthetic())


def _check(table: Table, rows: pl.DataFrame) -> None:
    def refuse(wrong: pl.Expr, problem: str) -> None:
        table.refuse_rows(rows.select(wrong).to_series(), problem)

    refuse(
        pl.col("participant").is_null() | pl.col("arm").is_null(),
        "every row needs a participant and an arm",
    )
    refuse(
        ~pl.col("age").is_between(_YOUNGEST, _OLDEST),
        "the age is not plausible. Correct it, or leave it empty",
    )
    again = pl.col("rank").is_not_null() & ~pl.struct("participant", "rank").is_first_distinct()
    refuse(again, "this participant already has a rating at this rank. Keep one")
    for name in _PER_PERSON:
        differs = pl.col(name) != pl.col(name).drop_nulls().first().over("participant")
        refuse(
            differs, f"this participant has another {name} in an earlier row. Correct one of them"
        )
    if (arms := rows["arm"].n_unique()) > MOST_ARMS:
        raise InputError(
            f"{table.name} has {arms:,} arms, and the limit is {MOST_ARMS}. Check the arm column."
        )
    check_group_count(table.name, "standing", rows["standing"].n_unique(), float("inf"))


def _labels(table: Table, column: str) -> pl.Series:
    typed = table.text(column)
    return typed.replace(tidy_labels(typed).spellings)


def _coded(table: Table, column: str, codes: tuple[str, ...]) -> pl.Series:
    values = table.text(column).str.to_lowercase()
    values = values.set(values == "na", None)  # as R writes an empty cell
    _refuse_unknown(table, column, ~values.is_in(codes), ", ".join(codes))
    return values


def _whole(table: Table, column: str, least: int, most: int) -> pl.Series:
    values = table.numbers(column)
    _refuse_unknown(
        table,
        column,
        ~values.is_between(least, most) | (values != values.floor()),
        f"{least} to {most}",
    )
    return values


def _refuse_unknown(table: Table, column: str, wrong: pl.Series, allowed: str) -> None:
    if wrong.any():
        at = wrong.arg_true()[0]
        raise InputError(
            f"{table.name}, row {table.row(at)}, column '{column}': "
            f"{shorten(table.text(column)[at])} is not a known "
            f"code. Use {allowed}, or leave the cell empty."
        )


@dataclass(frozen=True, eq=False)
class Sample:
    responses: Responses  # without the excluded
    before_exclusions: Responses
    participants: Table | None  # with the excluded
    protocols: Mapping[str, Protocol]  # by version, oldest first
    excluded: Mapping[str, pl.DataFrame]  # each person's id and arm, by reason
    withdrawn: int | None
    version_notes: tuple[str, ...]
    changes_of_plan: tuple[str, ...]
    read: tuple[str, ...]  # what reading the ratings kept and left out

    @property
    def plan(self) -> AnalysisPlan | None:
        planned = first_planned(self.protocols)
        return planned.plan if planned else None

    @property
    def excluded_ids(self) -> list[str]:
        return _ids(self.excluded)

    @property
    def kept(self) -> Table | None:
        if self.participants is None:
            return None
        return _rows(self.participants, ~self.participants.text("id").is_in(self.excluded_ids))


def read_sample(options: AnalyzeOptions) -> Sample:
    ratings = read_table(options.ratings, options, name="the ratings table")
    read = ratings.notes
    participants, protocols, changes, notes = None, {}, [], []
    if options.participants is not None:
        if options.where:
            raise InputError(
                "--where chooses ratings, so it cannot say which drop-outs to count. "
                "Give the export's ratings.csv instead of its folder."
            )
        participants = read_table(
            options.participants, options.for_other_tables(), name="the participants table"
        )
        protocols = read_protocols(options.protocols or {})
        changes = list(changes_of_plan(protocols, participants)) if protocols else []
    if wanted := as_list(options.versions):
        everyone = ratings if participants is None else participants
        require_known(wanted, versions_in(everyone))
        others = [version for version in versions_in(everyone) if version not in wanted]
        ratings = _rows(ratings, ratings.text(VERSION).is_in(wanted))
        if participants is not None:
            participants = _rows(participants, participants.text(VERSION).is_in(wanted))
        if others:
            notes.append(
                f"Left out on request: {counted(len(others), 'version')}, {', '.join(others)}."
            )

    responses = read_responses(ratings)
    seen = _people_by_version(ratings)
    notes += pooling_notes(seen, protocols, participants, asked=options.pool_versions)
    sample = Sample(
        responses=responses,
        before_exclusions=responses,
        participants=participants,
        protocols=protocols,
        excluded={},
        withdrawn=options.withdrawn,
        version_notes=tuple(notes),
        changes_of_plan=tuple(changes),
        read=read,
    )
    if sample.plan is None or participants is None:
        return sample
    excluded = excluded_by(sample.plan, participants)
    is_out = pl.col("participant").is_in(_ids(excluded))
    kept = replace(
        responses, ratings=responses.ratings.remove(is_out), people=responses.people.remove(is_out)
    )
    return replace(sample, responses=kept, excluded=excluded)


def _people_by_version(ratings: Table) -> dict[str, int]:
    return {
        version: ratings.text("participant").filter(ratings.text(VERSION) == version).n_unique()
        for version in versions_in(ratings)
    }


def _ids(excluded: Mapping[str, pl.DataFrame]) -> list[str]:
    return [person for people in excluded.values() for person in people["id"]]


def _rows(table: Table, kept: pl.Series) -> Table:
    """Errors go on naming rows as the file numbers them."""
    numbers = pl.Series([table.row(at) for at in kept.arg_true()], dtype=pl.Int64)
    return Table(table.name, table.frame.filter(kept), numbers)
