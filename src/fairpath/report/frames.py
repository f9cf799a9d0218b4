"""Results as flat Polars frames."""

from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl

from fairpath.core.intervals import Estimate, Measure


def measure_columns(measures: Mapping[str, Measure]) -> dict[str, float | None]:
    """Each measure's value, and the ends of its interval under `_low` and `_high`."""
    columns = {}
    for name, measure in measures.items():
        columns[name] = measure.value
        columns[f"{name}_low"] = measure.low if isinstance(measure, Estimate) else None
        columns[f"{name}_high"] = measure.high if isinstance(measure, Estimate) else None
    return columns


def tidy_frame(rows: Sequence[Mapping[str, Any]]) -> pl.DataFrame:
    """A measure that no row has is still a column of numbers."""
    return pl.DataFrame(rows, infer_schema_length=None).cast({pl.Null: pl.Float64})
