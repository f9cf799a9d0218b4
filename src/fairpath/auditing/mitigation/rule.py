"""A rule with the names of its columns and groups, and its file."""

import json
import math
from dataclasses import dataclass
from itertools import pairwise
from os import PathLike
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from fairpath.core.threshold_rule import Steps
from fairpath.errors import InputError
from fairpath.report.files import as_json, write_text

FORMAT, VERSION = "fairpath rule", 1


@dataclass(frozen=True)
class Step:
    at_least: float | None  # the score; None for any score
    chance: float

    @property
    def threshold(self) -> float:
        return -math.inf if self.at_least is None else self.at_least


def listed_steps(steps: Steps) -> tuple[Step, ...]:
    """JSON has no infinity, and a threshold that nobody reaches needs no step."""
    return tuple(
        Step(threshold if math.isfinite(threshold) else None, chance)
        for threshold, chance in zip(steps.thresholds, steps.chances, strict=True)
        if threshold != math.inf
    )


def as_steps(steps: tuple[Step, ...]) -> Steps:
    return Steps(tuple(step.threshold for step in steps), tuple(step.chance for step in steps))


@dataclass(frozen=True)
class GroupColumn:
    name: str
    labels: dict[str, str | None]  # for each spelling that was seen; None if it means unknown
    bands: tuple[float, ...] = ()  # the edges, if it holds numbers


@dataclass(frozen=True)
class GroupSteps:
    group: tuple[str, ...]  # a label for each column
    steps: tuple[Step, ...]


@dataclass(frozen=True, kw_only=True)
class Rule:
    """Thresholds for `decide`. A person has the chance of the first step that their score reaches.

    Attributes:
        score: The name of the score column.
        columns: The group columns; none if the rule is blind.
        groups: Each group's steps; none if the rule is blind.
        others: The steps for people of unknown group, or for everyone if the rule is blind.
        seed: With a person's id, it fixes their lot.
    """

    format: str = FORMAT
    version: int = VERSION
    criterion: str
    score: str
    columns: tuple[GroupColumn, ...]
    groups: tuple[GroupSteps, ...]
    others: tuple[Step, ...]
    seed: int

    def __post_init__(self) -> None:
        for steps in self._all_steps:
            if not all(0 <= step.chance <= 1 and step.threshold < math.inf for step in steps):
                raise ValueError("every step needs a finite score and a chance from 0 to 1")
            if not all(high.threshold > low.threshold for high, low in pairwise(steps)):
                raise ValueError("steps must run from the highest score down")

    @property
    def _all_steps(self) -> list[tuple[Step, ...]]:
        return [self.others, *(group.steps for group in self.groups)]

    @property
    def draws_lots(self) -> bool:
        return any(as_steps(steps).draws_lots for steps in self._all_steps)

    def save(self, path: str | PathLike[str]) -> None:
        write_text(as_json(self) + "\n", Path(path))

    @staticmethod
    def load(path: str | PathLike[str]) -> Rule:
        remedy = "Make one with `fairpath mitigate`."
        try:
            stored = json.loads(Path(path).read_bytes())
        except OSError as error:
            raise InputError(f"{path} cannot be read: {error.strerror}.") from None
        except ValueError:
            raise InputError(f"{path} is not a rule: it is not JSON. {remedy}") from None
        if not isinstance(stored, dict) or stored.get("format") != FORMAT:
            raise InputError(f"{path} is not a rule. {remedy}")
        if stored.get("version") != VERSION:
            raise InputError(
                f"{path} is a rule of version {stored.get('version')}, and this fairpath reads "
                f"version {VERSION}. Upgrade fairpath."
            )
        try:
            return TypeAdapter(Rule).validate_python(stored)
        except ValidationError as error:
            first = error.errors()[0]
            place = ".".join(map(str, first["loc"])) or "its steps"
            raise InputError(f"{path} is damaged at {place}: {first['msg']}. {remedy}") from None
