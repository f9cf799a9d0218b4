"""The options of analysing, planning and simulating a study, with their defaults."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from os import PathLike
from pathlib import Path
from typing import Annotated

from fairpath.errors import InputError
from fairpath.options import About, Names, TableSource
from fairpath.study.codes import RECOMMENDATIONS
from fairpath.tables.options import ReadingOptions

PAPER_EFFECT = -0.093  # acceptance of 0.279 in the debiased arm, and 0.372 in the aware one
MOST_SIMULATED = 1_000_000
FEWEST_PER_ARM = 2

Difference = Annotated[float, About("The difference in acceptance, on its scale of 0 to 1.")]


@dataclass(frozen=True)
class AnalyzeOptions(ReadingOptions):
    ratings: Annotated[
        TableSource,
        About("A study's folder, its export, or a ratings table.", Path),
    ]
    _: KW_ONLY
    reference: Annotated[
        str | None, About("The arm that others are compared with. By default the plan's, or aware.")
    ] = None
    versions: Annotated[
        Names | None,
        About("Analyse only this version of the study.", list[str], flag="--version"),
    ] = None
    pool_versions: Annotated[
        bool, About("Pool versions of the study even if their arms or questions differ.")
    ] = False
    protocols: Annotated[
        Mapping[str, object] | None,
        About("What an export's protocols.json holds, with `participants`.", python_only=True),
    ] = None
    participants: Annotated[
        TableSource | None,
        About("An export's participants table, to count drop-outs.", python_only=True),
    ] = None
    withdrawn: Annotated[int | None, About("How many people withdrew.", python_only=True)] = None


@dataclass(frozen=True)
class PreregisterOptions:
    study: Annotated[str | PathLike[str], About("The study's folder.", Path)]
    _: KW_ONLY
    pinned: Annotated[
        Mapping[str, bytes] | None,
        About("Model files' contents to use for built-in arms, by name.", python_only=True),
    ] = None


@dataclass(frozen=True, kw_only=True)
class Variation:
    """How ratings vary. The defaults go with the paper's effect."""

    sd: Annotated[float, About("The standard deviation of one rating.")] = 0.43
    correlation: Annotated[float, About("The correlation between two ratings by one person.")] = (
        0.21
    )


@dataclass(frozen=True, kw_only=True)
class PowerOptions(Variation):
    effect: Difference = -PAPER_EFFECT  # the test is two-sided, so only its size matters
    power: Annotated[float, About("The chance of finding the effect.")] = 0.8
    people: Annotated[int | None, About("Give the power of this many people instead.")] = None
    arms: Annotated[int, About("How many arms, the reference included.")] = 2
    alpha: Annotated[float, About("The chance of a false finding.")] = 0.05
    ratings: Annotated[int, About("Ratings by each person.")] = RECOMMENDATIONS

    def __post_init__(self) -> None:
        if not 0 < self.alpha < self.power < 1:
            raise InputError("Give 0 < --alpha < --power < 1.")
        if self.arms < 2:
            raise InputError(f"--arms must be at least 2, not {self.arms}.")
        if self.ratings < 1:
            raise InputError(f"--ratings must be at least 1, not {self.ratings}.")
        if self.people is not None and self.people < FEWEST_PER_ARM * self.arms:
            raise InputError(f"--people must be at least {FEWEST_PER_ARM} for each arm.")


@dataclass(frozen=True, kw_only=True)
class SimulateOptions(Variation):
    people: Annotated[int, About("How many participants.")] = 202
    effect: Difference = PAPER_EFFECT
    baseline: Annotated[float, About("Acceptance in the aware arm.")] = 0.372
    study: Annotated[
        str | PathLike[str] | None, About("Use the arms of the study in this folder.", Path)
    ] = None
    pinned: Annotated[
        Mapping[str, bytes] | None,
        About("Model files' contents to use for built-in arms, by name.", python_only=True),
    ] = None
    seed: Annotated[int, About("The same seed gives the same result.")] = 0

    def __post_init__(self) -> None:
        if not 1 <= self.people <= MOST_SIMULATED:
            raise InputError(f"--people must be from 1 to {MOST_SIMULATED:,}.")
        if self.seed < 0:
            raise InputError(f"--seed must be at least 0, not {self.seed}.")
