"""Likes that are listed in one cell, as a survey's tick boxes are exported."""

from collections import Counter
from collections.abc import Collection, Sequence

import polars as pl

from fairpath.core.interests import Likes
from fairpath.errors import InputError
from fairpath.tables.likes import liker_column, read_likes
from fairpath.tables.table import Table, shorten

_SEPARATORS = {";": "semicolons", "|": "bars", "\n": "line breaks", ",": "commas"}  # surest first
_MASK = "\x1f"  # stands in for a separator within a known item
_FEWEST_TO_REJOIN = 3  # people; fewer may have ticked two neighbouring options
_MOST_LISTS = 0.2  # of the distinct items; a few titles do read like lists of other titles


def gather_likes(
    table: Table,
    id_column: str,
    ids: pl.Series,
    *,
    listed_in: str | None,
    likers: pl.Series | None = None,
    known: Collection[str] = (),
) -> tuple[Likes, list[str]]:
    """The likes of the people in `ids`, from rows of `id, item` or from the column `listed_in`.

    `likers` says whose each row is, if the table's id column does not. A `known` item stays whole.
    """
    if listed_in is None:
        likes, notes = read_likes(table, id_column, ids)
        familiar = {item.lower() for item in known}
        _refuse_lists(table, id_column, [it for it in likes.items if it.lower() not in familiar])
        return likes, notes
    if likers is None:
        likers = table.text(liker_column(table, id_column))
    pairs, note = _split(table, listed_in, likers, known)
    likes, notes = read_likes(pairs, "id", ids)
    return likes, [note, *notes]


def _split(table: Table, column: str, ids: pl.Series, known: Collection[str]) -> tuple[Table, str]:
    """A table of `id, item`, and a note on how it was split."""
    column = table.find(column, option="--likes-in")
    cells = table.text(column)
    rows = pl.DataFrame({"id": ids, "item": cells})
    present = [mark for mark in _SEPARATORS if cells.str.contains(mark, literal=True).any()]
    splits = {mark: _cut(rows, mark, known) for mark in present or [";"]}
    # The true separator leaves the options, which recur. Any other leaves whole lists.
    separator = min(splits, key=lambda mark: splits[mark]["item"].unique().str.len_bytes().sum())
    pairs = splits[separator]
    if separator == "," and not known:
        pairs = _rejoin_options(pairs)
    note = f"Split the likes in column '{column}' at {_SEPARATORS[separator]}."
    return Table(table.name, pairs.select("id", "item")), note


def _cut(rows: pl.DataFrame, separator: str, known: Collection[str]) -> pl.DataFrame:
    """A row for each part of a cell, with the cell's number in `row`."""
    item = pl.col("item")
    if whole := sorted((it for it in known if separator in it), key=len, reverse=True):
        masked = [it.replace(separator, _MASK) for it in whole]
        item = item.str.replace_many(whole, masked, ascii_case_insensitive=True, leftmost=True)
    return (
        rows.with_row_index("row")
        .with_columns(item.str.split(separator))
        .explode("item")
        .with_columns(typed=pl.col("item").str.replace_all(_MASK, separator, literal=True))
        .with_columns(item=pl.col("typed").str.strip_chars())
        .filter(pl.col("item") != "")
    )


def _rejoin_options(parts: pl.DataFrame) -> pl.DataFrame:
    """Mend an option that holds a comma, whose halves never occur without each other."""
    item, before = pl.col("item"), pl.col("before")
    runs_on = item.str.contains(r"^\p{Ll}") & before.str.contains(r"^\p{Lu}")
    recurs = pl.len().over("item") >= _FEWEST_TO_REJOIN
    one_predecessor = before.is_not_null() & (before.n_unique().over("item") == 1)
    return (
        parts.with_columns(before=pl.when(pl.col("row").diff() == 0).then(item.shift()))
        .with_columns(is_tail=one_predecessor & (recurs | runs_on))
        .with_columns(has_tail=pl.col("is_tail").shift(-1, fill_value=False))
        .with_columns(is_head=pl.col("has_tail").all().over("item"))
        .group_by(
            option=(~pl.col("is_head").shift(fill_value=False)).cum_sum(), maintain_order=True
        )
        .agg(pl.col("id").first(), item=pl.col("typed").str.join(","))
    )


def _refuse_lists(likes: Table, id_column: str, items: Sequence[str]) -> None:
    """Stop if `items`, which are distinct, are really lists of items."""
    for separator in _SEPARATORS:
        lists = [item for item in items if separator in item]
        if not lists:
            continue
        uses = Counter(part for item in items for part in _parts(item, separator))
        recurring = [
            item for item in lists if all(uses[part] > 1 for part in _parts(item, separator))
        ]
        are_lists = len(recurring) > _MOST_LISTS * len(items)
        if are_lists or (separator == ";" and _has_one_row_a_person(likes, id_column)):
            raise InputError(
                f"{likes.name}: {shorten((recurring or lists)[0])} looks like several items in "
                "one cell. Split such cells with --likes-in item, or give each like its own row."
            )


def _parts(item: str, separator: str) -> set[str]:
    return {part.strip().lower() for part in item.split(separator)}


def _has_one_row_a_person(likes: Table, id_column: str) -> bool:
    return likes.text(liker_column(likes, id_column)).n_unique() == len(likes)
