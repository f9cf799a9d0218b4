"""The options of `mitigate` and `decide`, with their defaults."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from os import PathLike
from pathlib import Path
from typing import Annotated, Protocol

from fairpath.auditing.decisions.options import Column, TruthPositive
from fairpath.core.criteria import MENDABLE, hyphenated
from fairpath.options import About, TableSource
from fairpath.tables.options import GroupOptions, ReadingOptions


@dataclass(frozen=True)
class _Mitigating:
    table: Annotated[
        TableSource | None,
        About("A table of scores and true outcomes. Leave it out if columns are given as values."),
    ] = None
    _: KW_ONLY
    group: Annotated[
        Column, About("A group column. With several, each combination is a group.", list[str])
    ]
    score: Annotated[Column, About("The column of scores; higher means likelier positive.", str)]
    truth: Annotated[Column, About("The column of true outcomes.", str)]
    criterion: Annotated[str, About(f"One of {', '.join(map(hyphenated, MENDABLE))}.")] = (
        "independence"
    )
    threshold: Annotated[
        float | str | None,
        About("Today's cut-off: a score, `median`, `top:100` or `top:10%`.", str),
    ] = None
    objective: Annotated[
        str | None,
        About(
            "same-number, accuracy or balanced-accuracy. "
            "By default same-number with --threshold, and accuracy without."
        ),
    ] = None
    costs: Annotated[
        str | Sequence[float] | None,
        About(
            "Make errors cheapest, given the cost of a false positive and negative, as 1:5.", str
        ),
    ] = None
    margin: Annotated[float, About("The largest difference between two groups' rates.")] = 0.01
    tolerance: Annotated[float, About("How far below 1 a ratio may be; 0.2 is the 80% rule.")] = 0.2
    level_up: Annotated[bool, About("Let nobody's chance of the good outcome fall.")] = False
    blind: Annotated[bool, About("Make one rule for everyone, which needs no group.")] = False
    adverse: Annotated[bool, About("Being selected is the harm, not the good outcome.")] = False
    truth_positive: TruthPositive = None
    positive: Annotated[object, About("The same as --truth-positive.", list[str])] = None
    weight: Annotated[
        Column | None, About("A column that counts the people in each row, or weighs them.", str)
    ] = None
    sampling_weight: Annotated[
        Column | None, About("A column of survey weights, if they are whole numbers.", str)
    ] = None
    id: Annotated[
        str | None, About("The column that tells people apart, for any lots. Often found unasked.")
    ] = None
    seed: Annotated[int, About("Fixes the held-out rows, and any lots that the rule draws.")] = 0


@dataclass(frozen=True, kw_only=True)
class MitigateOptions(ReadingOptions, GroupOptions, _Mitigating):
    pass


class MadeRule(Protocol):
    """A `fairpath.Rule`."""

    def save(self, path: str | PathLike[str]) -> None: ...


@dataclass(frozen=True)
class _Deciding:
    table: Annotated[TableSource, About("A table with the rule's score and group columns.", Path)]
    _: KW_ONLY
    rule: Annotated[str | PathLike[str] | MadeRule, About("The rule that mitigate made.", Path)]
    id: Annotated[
        str | None, About("The column of ids, for any lots. By default the one that mitigate used.")
    ] = None


@dataclass(frozen=True, kw_only=True)
class DecideOptions(ReadingOptions, _Deciding):
    pass
