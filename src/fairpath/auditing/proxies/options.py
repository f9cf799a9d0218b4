"""The options of a search for proxies, with their defaults."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Annotated, Any

from fairpath.errors import InputError
from fairpath.options import About, Names, Progress, TableSource, silent
from fairpath.tables.options import GroupOptions, PersonId, ReadingOptions


@dataclass(frozen=True)
class ProxyOptions(ReadingOptions, GroupOptions):
    table: Annotated[
        TableSource, About("A table with one row a person: CSV, TSV, Excel or Parquet.", Path)
    ]
    _: KW_ONLY
    group: Annotated[Names, About("One or more group columns.", list[str])]
    truth: Annotated[str | None, About("The column of true outcomes, for models to learn.")] = None
    decision: Annotated[str | None, About("The column of decisions that were made.")] = None
    positive: Annotated[object, About("The value that means selected.", str)] = None
    truth_positive: Annotated[
        object, About("The positive true outcome, if it is another value.", str)
    ] = None
    id: PersonId = None
    ignore: Annotated[Names | None, About("One or more columns to leave out.", list[str])] = None
    seed_list: Annotated[
        str | None,
        About("A yes/no column: whom to grow a look-alike audience from. By default a sample."),
    ] = None
    predict: Annotated[
        Callable[[Any], Any] | None,
        About(
            "Your own model, for the flip test. It takes rows of the table as a Polars frame, in "
            "which the cells of a CSV file are text, and returns a decision for each: true or "
            "false, 1 or 0, or labels that include --positive.",
            python_only=True,
        ),
    ] = None
    seed: Annotated[int, About("The same seed gives the same result.")] = 0
    progress: Annotated[Progress, About("Called with the name of each step.", python_only=True)] = (
        silent
    )

    def outcome_columns(self) -> list[str]:
        return [column for column in (self.truth, self.decision, self.seed_list) if column]

    def __post_init__(self) -> None:
        if self.seed < 0:
            raise InputError(f"--seed must be 0 or more, not {self.seed}.")
        if self.truth_positive is not None and self.truth is None:
            raise InputError("--truth-positive needs --truth. Name the column of true outcomes.")
        has_outcome = any(given is not None for given in (self.truth, self.decision, self.predict))
        if self.positive is not None and not has_outcome:
            raise InputError(
                "--positive needs --truth or --decision. Name the column that holds it."
            )
