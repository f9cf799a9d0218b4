"""The options of an audit, with their defaults."""

from collections.abc import Collection
from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any, Protocol

from fairpath.auditing.lists.options import TablesBesideLists
from fairpath.errors import InputError
from fairpath.options import About, Names, TableSource
from fairpath.tables.options import GroupOptions, PersonId, ReadingOptions, listed


class Array(Protocol):
    """A NumPy array, or a pandas or Polars series."""

    def __array__(self) -> Any: ...


# A column's name or its values; several come in a list, or in a dict that names them.
type Column = str | Array | Collection[Any]
TruthPositive = Annotated[
    object, About("A true outcome that is positive. Repeat for several.", list[str])
]


@dataclass(frozen=True)
class Columns:
    """Where the groups, decisions and outcomes are."""

    table: Annotated[
        TableSource | None,
        About("A table of decisions. Leave it out if every column is given as values."),
    ] = None
    _: KW_ONLY
    group: Annotated[
        Column,
        About("One or more group columns. Each is audited, and their intersection.", list[str]),
    ]
    decision: Annotated[
        Column | None,
        About(
            "The column of decisions or scores. Repeat to compare models. Leave out for lists.",
            list[str],
        ),
    ] = None
    score: Annotated[Column | None, About("The column of scores behind the decisions.", str)] = None
    truth: Annotated[
        Column | None, About("The column of true outcomes, or of people's own majors.", str)
    ] = None
    weight: Annotated[Column | None, About("A column that counts the people in each row.", str)] = (
        None
    )
    sampling_weight: Annotated[Column | None, About("A column of survey weights.", str)] = None
    out_of: Annotated[
        Column | None,
        About(
            "In a table of counts, the column of applicants. --decision counts the selected.", str
        ),
    ] = None
    given: Annotated[
        Column | None, About("Also compare within each value of this column.", list[str])
    ] = None


@dataclass(frozen=True, kw_only=True)
class Rules(GroupOptions):
    """How decisions are read and judged. A field added here reaches `Request` by itself."""

    id: PersonId = None
    positive: Annotated[
        object, About("A value that means selected. Repeat for several.", list[str])
    ] = None
    truth_positive: TruthPositive = None
    threshold: Annotated[
        float | str | None,
        About(
            "Select scores at or above this; `median` selects above it, "
            "and `top:100` or `top:10%` the highest.",
            str,
        ),
    ] = None
    adverse: Annotated[
        bool, About("Being selected is the harm, so ratios compare the shares who are spared.")
    ] = False
    reference: Annotated[
        Names | None,
        About("The group that ratios are taken against, as LABEL or COLUMN=LABEL.", list[str]),
    ] = None
    min_group: Annotated[
        int, About("A smaller group is shown, but counts in a verdict only if it clearly differs.")
    ] = 30
    classes: Annotated[bool, About("The numbers are classes, not scores.")] = False
    margin: Annotated[float, About("The largest difference in a rate that counts as met.")] = 0.05
    tolerance: Annotated[float, About("How far below 1 a ratio may be; 0.2 is the 80% rule.")] = 0.2
    ll144: Annotated[bool, About("Add New York City Local Law 144's impact-ratio tables.")] = False
    exclude_rare: Annotated[
        str | None, About("With --ll144, your reason to leave out categories under 2%.")
    ] = None


@dataclass(frozen=True, kw_only=True)
class AuditOptions(ReadingOptions, TablesBesideLists, Rules, Columns):
    def outcome_columns(self) -> list[str]:
        """Once every column is given by its name."""
        return [*listed(self.decision), *listed(self.score), *listed(self.truth)]

    def __post_init__(self) -> None:
        if self.decision is None and self.score is None:
            return
        if self.baseline is not None:
            raise InputError(
                "--baseline goes with ranked lists. Leave it out, or leave out --decision."
            )
        if self.people is not None:
            raise InputError(
                "--people goes with ranked lists. For decisions, put the groups in the same table."
            )
