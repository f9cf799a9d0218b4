"""A rule with the names of its columns and groups, its file, and how it finds people in a table."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from os import PathLike
from pathlib import Path
from zlib import crc32

import numpy as np
import polars as pl
from pydantic import TypeAdapter, ValidationError

from fairpath.core.arrays import Ints
from fairpath.core.criteria import MENDABLE, key_of
from fairpath.core.thresholds.lots import Keys
from fairpath.core.thresholds.rule import Steps, ThresholdRule
from fairpath.errors import InputError
from fairpath.report.files import as_json, write_text
from fairpath.tables.genders import group_key, is_about_gender, label_key
from fairpath.tables.groups import Bands, means_unknown
from fairpath.tables.labels import some
from fairpath.tables.outcomes import NO_OUTCOME
from fairpath.tables.table import Table, shorten

FORMAT, VERSION = "fairpath rule", 2
_ROUNDED_NUMBER = r"^\d[.,]\d{1,6}e\+\d+$"  # as Excel saves a long one
_MANY_ROWS, _LARGE_SHARE = 25, 0.01  # of those decided by lot


@dataclass(frozen=True)
class Step:
    at_least: float | None  # the score; None for any score
    chance: float

    @property
    def threshold(self) -> float:
        return -math.inf if self.at_least is None else self.at_least


def listed_steps(steps: Steps) -> tuple[Step, ...]:
    """JSON has no infinity, and a threshold that nobody reaches needs no step."""
    return tuple(
        Step(threshold if math.isfinite(threshold) else None, chance)
        for threshold, chance in zip(steps.thresholds, steps.chances, strict=True)
        if threshold != math.inf
    )


def _as_steps(steps: tuple[Step, ...], draw: int) -> Steps:
    return Steps(tuple(at.threshold for at in steps), tuple(at.chance for at in steps), draw)


@dataclass(frozen=True)
class GroupColumn:
    name: str
    labels: dict[str, str | None]  # for each spelling that was seen; None if it means unknown
    bands: tuple[float, ...] = ()  # the edges, if it holds numbers


@dataclass(frozen=True)
class GroupSteps:
    group: tuple[str, ...]  # a label for each column
    steps: tuple[Step, ...]
    draw: int = 0  # which draw of the lots is used


@dataclass(frozen=True, kw_only=True)
class Rule:
    """Thresholds for `decide`. A person has the chance of the first step that their score reaches.

    Attributes:
        allowed_gap: The target: the widest difference, or how far a ratio may be below 1.
        score: The name of the score column.
        score_range: The least and the greatest score that it accepts.
        columns: The group columns; none if the rule is blind.
        groups: Each group's steps; none if the rule is blind.
        others: The steps for people of unknown group, or for everyone if the rule is blind.
        id: The column of ids in the table that it was fitted to.
        seed: With a person's id and their group's `draw`, it fixes their lot.
        draw: That of a blind rule.
    """

    format: str = FORMAT
    version: int = VERSION
    criterion: str
    allowed_gap: float | None = None
    adverse: bool = False
    score: str
    score_range: tuple[float, float] | None = None
    columns: tuple[GroupColumn, ...]
    groups: tuple[GroupSteps, ...]
    others: tuple[Step, ...]
    id: str | None = None
    seed: int
    draw: int = 0

    def __post_init__(self) -> None:
        if key_of(self.criterion) not in MENDABLE:
            raise ValueError(f"the criterion '{self.criterion}' is unknown")
        if any(len(entry.group) != len(self.columns) for entry in self.groups):
            raise ValueError("every group needs a label for each column")
        for steps in self._all_steps:
            if not all(0 <= step.chance <= 1 and step.threshold < math.inf for step in steps):
                raise ValueError("every step needs a finite score and a chance from 0 to 1")
            if not all(high.threshold > low.threshold for high, low in pairwise(steps)):
                raise ValueError("steps must run from the highest score down")

    @property
    def _all_steps(self) -> list[tuple[Step, ...]]:
        return [self.others, *(group.steps for group in self.groups)]

    @property
    def thresholds(self) -> ThresholdRule:
        """By position in `groups`."""
        others = _as_steps(self.others, self.draw)
        by_group = tuple(_as_steps(group.steps, group.draw) for group in self.groups)
        return (
            ThresholdRule(by_group, others=others) if by_group else ThresholdRule((others,), True)
        )

    @property
    def draws_lots(self) -> bool:
        return any(step.chance < 1 for steps in self._all_steps for step in steps)

    def save(self, path: str | PathLike[str]) -> None:
        write_text(as_json(self) + "\n", Path(path))

    @staticmethod
    def load(path: str | PathLike[str]) -> Rule:
        remedy = "Make one with `fairpath mitigate`."
        try:
            stored = json.loads(Path(path).read_bytes())
        except OSError as error:
            raise InputError(f"{path} cannot be read: {error.strerror}.") from None
        except ValueError:
            raise InputError(f"{path} is not a rule: it is not JSON. {remedy}") from None
        if not isinstance(stored, dict) or stored.get("format") != FORMAT:
            raise InputError(f"{path} is not a rule. {remedy}")
        if stored.get("version") not in range(1, VERSION + 1):
            raise InputError(
                f"{path} is a rule of version {stored.get('version')}, and this fairpath reads "
                f"up to version {VERSION}. Upgrade fairpath."
            )
        try:
            return TypeAdapter(Rule).validate_python(stored)
        except ValidationError as error:
            first = error.errors()[0]
            place = ".".join(map(str, first["loc"])) or "its steps"
            raise InputError(f"{path} is damaged at {place}: {first['msg']}. {remedy}") from None


def group_codes(
    table: Table, columns: Sequence[GroupColumn], groups: Sequence[tuple[str, ...]]
) -> Ints:
    """Each row's position in `groups`, or -1 if its group is unknown."""
    labels = pl.DataFrame(
        [_labels(table, column).alias(str(at)) for at, column in enumerate(columns)]
    )
    known = pl.DataFrame(groups, schema=labels.schema, orient="row").with_row_index("code")
    codes = labels.join(known, on=labels.columns, how="left", maintain_order="left")["code"]
    is_new = codes.is_null() & labels.select(pl.all_horizontal(pl.all().is_not_null())).to_series()
    for row in is_new.arg_true().head(1):
        raise InputError(
            f"{table.name}, row {table.row(row)}: the rule never saw the group "
            f"'{' × '.join(labels.row(row))}'. It knows {some(map(' × '.join, groups))}. "
            "Fit it again with this group, or name the label with --missing to treat it as unknown."
        )
    return codes.cast(pl.Int64).fill_null(-1).to_numpy()


def _labels(table: Table, column: GroupColumn) -> pl.Series:
    """In the rule's spelling, and null if unknown. A label that is new stays as it is."""
    if column.bands:
        banded = Bands(column.name, column.bands).labels(table)
        return pl.Series([*banded.names, None]).gather(banded.codes)
    key = group_key if is_about_gender(column.name, list(column.labels)) else label_key
    label_of = {key(spelling): label for spelling, label in column.labels.items()}

    def respelt(cell: str) -> str | None:
        if cell in column.labels:
            return column.labels[cell]
        return label_of.get(key(cell), None if means_unknown(cell) else cell)

    text = table.text(column.name)
    return text.replace({cell: respelt(cell) for cell in text.drop_nulls().unique()})


def id_keys(ids: pl.Series, called: str) -> Keys:
    """From ids as text. Case does not count, and 7, 7.0 and 00007 are one person."""
    plain = ids.str.to_lowercase().str.replace(r"^0*([0-9]+)(?:\.0+|,0{1,2})?$", "$1")
    keys = np.fromiter(map(crc32, plain.cast(pl.Binary).to_list()), np.uint64, len(ids))
    # A person may have a few rows. A placeholder would give many people one lot.
    distinct, rows = np.unique_counts(keys)
    is_common = rows >= max(_MANY_ROWS, _LARGE_SHARE * len(keys))
    is_no_id = plain.is_in(NO_OUTCOME) | plain.str.contains(_ROUNDED_NUMBER)
    for text in ids.filter(is_no_id.to_numpy() | np.isin(keys, distinct[is_common])).head(1):
        raise InputError(
            f"{called} holds {shorten(text)}, which does not tell people apart, so they would share "
            "one lot. Give each an id of their own, and save long ones as text."
        )
    return keys
