"""A table of `id, item` pairs as a sparse matrix."""

import numpy as np
import polars as pl
from scipy import sparse

from fairpath.data.interests import Likes
from fairpath.data.labels import counted, tidy_labels
from fairpath.data.table import Table
from fairpath.errors import InputError


def liker_ids(table: Table, id_column: str) -> pl.Series:
    """The likes table calls its id column `id`, or whatever the people table does."""
    return table.text(id_column if table.has(id_column) else table.find("id", option="--id"))


def read_likes(table: Table, id_column: str, ids: pl.Series) -> tuple[Likes, list[str]]:
    """The likes of the people in `ids`, and notes on the rows that were left out."""
    likers, liked = liker_ids(table, id_column), table.text("item")
    notes = _check_extra_columns(table)
    items = liked.drop_nulls().unique()
    if repeats := len(items) - items.str.to_lowercase().n_unique():
        liked = liked.replace(tidy_labels(liked).spellings)
        items = liked.drop_nulls().unique()
        notes.append(f"Merged {counted(repeats, 'item')} with others that differ only in case.")
    items = items.gather(items.str.to_lowercase().arg_sort())
    pairs = (
        pl.DataFrame({"person": likers, "item": liked})
        .lazy()
        .select(
            pl.col("person").cast(pl.Enum(ids), strict=False).to_physical().cast(pl.Int32),
            pl.col("item").cast(pl.Enum(items)).to_physical().cast(pl.Int32),
        )
        .drop_nulls()
        .collect(engine="streaming")
    )
    if pairs.is_empty():
        raise InputError(f"{table.name}: no row has an item and the id of a known person. Check that the ids match.")
    matrix = sparse.csr_array(
        (np.ones(len(pairs), np.float32), (pairs["person"].to_numpy(), pairs["item"].to_numpy())),
        shape=(len(ids), len(items)),
    )
    matrix.data[:] = 1  # the same like twice is one like
    if left_out := len(table) - len(pairs):
        notes.append(f"Left out {counted(left_out, 'row')} of {table.name} with no item or an unknown id.")
    return Likes(tuple(items.to_list()), matrix), notes


def _check_extra_columns(table: Table) -> list[str]:
    """Every row is a like, which a column of ratings suggests that the user did not mean."""
    notes = []
    for column in filter(table.has, ("like", "liked", "likes", "rating", "score", "value")):
        dislikes = table.text(column).str.to_lowercase().is_in(["0", "-1", "no", "false", "dislike"])
        if dislikes.any():
            raise InputError(
                f"{table.name}, row {table.row(dislikes.arg_true()[0])}: column '{column}' says that this is no like, "
                "but every row counts as one. Remove such rows."
            )
        notes.append(f"Every row of {table.name} counts as a like, whatever its {column}.")
    return notes
