"""Tidying tables of figures."""

from dataclasses import replace
from itertools import compress

from fairpath.report.document import Grid, figure


def without_empty_columns(grid: Grid) -> Grid:
    """Leave out each column, after the first, that has nothing for any row."""
    kept = [
        column == 0 or any(row[column] != figure(None) for row in grid.rows)
        for column in range(len(grid.header))
    ]
    return replace(
        grid,
        words=sum(kept[: grid.words]),
        header=list(compress(grid.header, kept)),
        rows=[list(compress(row, kept)) for row in grid.rows],
    )
