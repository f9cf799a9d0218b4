"""Applying a rule to a table, a block of rows at a time."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from hashlib import blake2b
from os import PathLike
from pathlib import Path

import numpy as np
import polars as pl

from fairpath.auditing.mitigation.options import DecideOptions
from fairpath.auditing.mitigation.rule import Rule, group_codes, id_keys
from fairpath.auditing.mitigation.wording import gap_in_words, measure_name, target_in_words
from fairpath.core.arrays import Floats, Ints, Mask
from fairpath.core.scores import are_probabilities
from fairpath.core.thresholds.chance import chance_gap, drawn_together
from fairpath.core.thresholds.counts import Outcomes
from fairpath.core.thresholds.goal import Goal
from fairpath.core.thresholds.lots import by_lot, win
from fairpath.errors import InputError
from fairpath.options import takes
from fairpath.tables.labels import counted, some
from fairpath.tables.options import listed
from fairpath.tables.reading import read_table
from fairpath.tables.selecting import blank_missing
from fairpath.tables.streaming import in_blocks
from fairpath.tables.table import Table
from fairpath.tables.writing import write_blocks, write_table

DECISION = "decision"
_FIRST_LOT_BYTES = 6  # of a lot in a rule of version 1
_SHOW_A_SCALE = 10  # scores
_BEYOND_PROBABILITIES = 5  # the top of a range of scores that are plainly not from 0 to 1


@dataclass(frozen=True, eq=False)
class Decisions:
    """The result of `decide`.

    Attributes:
        table: A Polars frame of the table, with one more column, `decision`, of 0 or 1.
        notes: How many were selected in all and in each group, and how many by lot.
    """

    table: pl.DataFrame
    notes: tuple[str, ...]

    def save(self, path: str | PathLike[str]) -> None:
        write_table(self.table, Path(path))


@takes(DecideOptions)
def decide(options: DecideOptions) -> Decisions:
    """Decide for each row of a table, by a rule that `mitigate` made."""
    decider = _Decider(options)
    [table] = decider.decided([read_table(options.table, replace(options, missing=None))])
    return Decisions(table, tuple(decider.notes()))


def decide_to_file(options: DecideOptions, output: Path) -> list[str]:
    """The same without holding a large table in memory. Returns the notes."""

    def write(blocks: Iterable[Table]) -> list[str]:
        decider = _Decider(options)
        write_blocks(decider.decided(blocks), output)
        return list(decider.notes())

    return in_blocks(options.table, replace(options, missing=None), write)


class _Decider:
    def __init__(self, options: DecideOptions) -> None:
        given = options.rule
        self._rule = rule = given if isinstance(given, Rule) else Rule.load(str(given))
        self._options, self._id = options, options.id or rule.id or "id"
        # By group, and last those of unknown group.
        self._people, self._selected = np.zeros((2, len(rule.groups) + 1))
        self._drawn, self._has_ids, self._all_fractions = 0, True, True

    def decided(self, blocks: Iterable[Table]) -> Iterator[pl.DataFrame]:
        for block in blocks:
            yield block.frame.with_columns(pl.Series(DECISION, self._decide(block), dtype=pl.Int8))
        rule = self._rule
        is_wider = rule.score_range and rule.score_range[1] >= _BEYOND_PROBABILITIES
        if is_wider and self._all_fractions and self._people.sum() >= _SHOW_A_SCALE:
            raise InputError(
                f"Every '{rule.score}' is from 0 to 1, and the rule was fitted to far larger scores. "
                "Give them on that scale, or run mitigate on these."
            )

    def _decide(self, as_given: Table) -> Mask:
        rule, thresholds = self._rule, self._rule.thresholds
        table = blank_missing(as_given, listed(self._options.missing), self._id, [rule.score])
        if table.has(DECISION):
            raise InputError(f"{table.name} already has a column '{DECISION}'. Rename it first.")
        if not len(table):
            raise InputError(f"{table.name} has a header but no rows. Add one row for each person.")
        scores, groups = self._scores(table), np.full(len(table), -1)
        if rule.columns:
            groups = group_codes(table, rule.columns, [entry.group for entry in rule.groups])
        selected = thresholds.chances(groups, scores) == 1
        if rule.draws_lots:
            rows = by_lot(thresholds, groups, scores)
            selected[rows] = self._winners(table, rows, groups[rows], scores[rows])
            self._drawn += len(rows)
        places = groups % len(self._people)
        self._people += np.bincount(places, minlength=len(self._people))
        self._selected += np.bincount(places, selected, len(self._people))
        return selected

    def _scores(self, table: Table) -> Floats:
        column, scores = self._rule.score, table.numbers(self._rule.score)
        table.refuse_rows(
            scores.is_null(), f"column '{column}' has no score. Give one, or remove the row"
        )
        if limits := self._rule.score_range:
            table.refuse_rows(
                ~scores.is_between(*limits),
                f"'{column}' is outside the rule's range, {limits[0]:g} to {limits[1]:g}. Give scores "
                "on the scale that it was fitted to, or run mitigate on these",
            )
        values = scores.to_numpy()
        self._all_fractions &= are_probabilities(values) and bool((values % 1).any())
        return values

    def _winners(self, table: Table, rows: Ints, groups: Ints, scores: Floats) -> Mask:
        rule = self._rule
        self._has_ids = table.has(self._id) or self._options.id is not None
        if self._has_ids:
            column = table.find(self._id, option="--id")
            drawn = replace(table, frame=table.frame.select(column)[rows])
            ids = drawn.text(column)
            for at in ids.is_null().arg_true().head(1):
                raise InputError(
                    f"{table.name}, row {table.row(rows[at])}: column '{column}' is empty, and this "
                    "person is decided by lot. Give every person an id."
                )
        elif rule.version == 1:
            ids = pl.Series([table.row(row) for row in rows])
        else:
            raise InputError(
                f"This rule draws lots, and {table.name} has no column '{self._id}'. Each person "
                "needs an id, so that their lot is the same in any table and any order. Add that "
                "column, or name another with --id."
            )
        if rule.version == 1:
            return _first_lots(ids, rule.seed) < rule.thresholds.chances(groups, scores)
        keys = id_keys(ids, f"{table.name}: column '{self._id}'")
        return win(rule.thresholds, groups, scores, keys, rule.seed)

    def notes(self) -> Iterator[str]:
        rule, people, selected = self._rule, self._people, self._selected
        yield f"Selected {selected.sum():,.0f} of {_people(people.sum())}."
        shares = [
            f"{' × '.join(entry.group)} {own / size:.1%} of {size:,.0f}"
            for entry, own, size in zip(rule.groups, selected, people, strict=False)
            if size
        ]
        if len(shares) > 1:
            yield f"By group: {some(shares)}."
            yield from self._achieved()
        if self._drawn:
            drawn_from = (
                "their ids" if self._has_ids else "their row numbers, which moving a row changes"
            )
            yield f"Drew lots for {_people(self._drawn)}, from {drawn_from}."
        if rule.groups and people[-1]:
            share = selected[-1] / people[-1]
            yield f"Used the single threshold for {_people(people[-1])} of unknown group: {share:.1%} selected."

    def _achieved(self) -> Iterator[str]:
        rule = self._rule
        if rule.allowed_gap is None:
            return
        allowed = rule.allowed_gap
        goal = Goal(
            criterion=rule.criterion, margin=allowed, ratio=1 - allowed, adverse=rule.adverse
        )
        if goal.definition.needs_truth:
            yield f"To check {rule.criterion}, audit these decisions once their true outcomes are known."
            return
        people, selected = self._people[:-1], self._selected[:-1]
        nobody = np.zeros(len(people))  # the selection rate does not tell the outcomes apart
        outcomes = Outcomes(people, nobody, selected, nobody).take(people > 0)
        gap, verdict = goal.gap(outcomes), "which meets"
        if not goal.allows(gap):
            by_chance = chance_gap(drawn_together(outcomes, allowed / gap), goal, rule.seed)
            verdict = "within chance of" if gap <= by_chance else "which clearly misses"
        yield (
            f"The {measure_name(goal)} is {gap_in_words(gap, goal)}, {verdict} the target of "
            f"{target_in_words(goal)}."
        )


def _first_lots(ids: pl.Series, seed: int) -> Floats:
    """As rules of version 1 draw them."""
    digests = (
        blake2b(f"{seed}:{one}".encode(), digest_size=_FIRST_LOT_BYTES).digest() for one in ids
    )
    return np.array([int.from_bytes(digest) / 256**_FIRST_LOT_BYTES for digest in digests])


def _people(count: float) -> str:
    return counted(round(count), "person", "people")
