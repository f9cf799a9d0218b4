"""The options of `mitigate` and `decide`, with their defaults."""

from dataclasses import KW_ONLY, dataclass
from os import PathLike
from pathlib import Path
from typing import Annotated, Protocol

from fairpath.auditing.decisions.options import Column, TruthPositive
from fairpath.core.criteria import MENDABLE, hyphenated
from fairpath.options import About, TableSource
from fairpath.tables.options import GroupOptions, PersonId, ReadingOptions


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
    margin: Annotated[float, About("The largest difference between two groups' rates.")] = 0.01
    tolerance: Annotated[
        float, About("For four-fifths, how far below 1 the ratio may be; 0.2 is the 80% rule.")
    ] = 0.2
    level_up: Annotated[bool, About("Let nobody's chance of the good outcome fall.")] = False
    blind: Annotated[bool, About("Make one rule for everyone, which needs no group.")] = False
    threshold: Annotated[
        float | None, About("Today's threshold, to compare with. By default the most accurate one.")
    ] = None
    adverse: Annotated[bool, About("Being selected is the harm, not the good outcome.")] = False
    truth_positive: TruthPositive = None
    positive: Annotated[object, About("The same as --truth-positive.", list[str])] = None
    weight: Annotated[Column | None, About("A column that counts the people in each row.", str)] = (
        None
    )
    id: PersonId = None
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
    id: Annotated[str, About("The column of ids, from which any lots are drawn.")] = "id"


@dataclass(frozen=True, kw_only=True)
class DecideOptions(ReadingOptions, _Deciding):
    pass
