"""An audit's options once they are checked, and every column has a name."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Literal

from fairpath.auditing.decisions.bands import Bands, parse_bands
from fairpath.auditing.decisions.options import Rules
from fairpath.errors import InputError
from fairpath.tables.options import listed
from fairpath.tables.table import Table


@dataclass(frozen=True)
class Top:
    """The highest scores: a number of people, or a percentage of them."""

    amount: float
    percent: bool


Threshold = float | Literal["median"] | Top


@dataclass(frozen=True, kw_only=True)
class Request(Rules):
    """What was audited: the arguments of `fairpath.audit`, with each column as its name."""

    groups: tuple[str, ...]
    decision: str
    truth: str | None
    weight: str | None
    sampling_weight: str | None
    given: tuple[str, ...]
    score: str | None = None  # it may also be `decision`
    numeric_outcome: str | None = None  # in place of `truth`, where that holds measurements
    other_decisions: tuple[str, ...] = ()  # further models, read as `decision` is
    # Narrower than the arguments that they are read from.
    positive: tuple[str, ...] | None = None
    truth_positive: tuple[str, ...] | None = None
    threshold: Threshold | None = None  # type: ignore[assignment]
    reference: tuple[str, ...] = ()
    unknown: tuple[str, ...] = ()
    bands: tuple[Bands, ...] = ()  # type: ignore[assignment]

    def __post_init__(self) -> None:
        scored = self.threshold is not None
        if not self.groups:
            raise InputError("Name at least one group column with --group.")
        if self.weight and self.sampling_weight:
            raise InputError("Give either --weight or --sampling-weight, not both.")
        if self.truth_positive is not None and self.truth is None:
            raise InputError("--truth-positive needs --truth.")
        if not 0 <= self.margin < 1:
            raise InputError("--margin must be from 0 to 1, such as 0.05.")
        if not 0 <= self.tolerance < 1:
            raise InputError("--tolerance must be from 0 to 1: 0.2 gives the 80% rule.")
        if self.classes and scored:
            raise InputError("Give either --threshold or --classes, not both.")
        if scored and self.positive is not None and (not self.truth or self.truth_positive):
            raise InputError(
                "With --threshold, --positive names the positive truth, "
                "so it needs --truth and no --truth-positive."
            )
        if self.ll144 and self.sampling_weight:
            raise InputError(
                "Local Law 144 counts people, so --ll144 cannot take --sampling-weight."
            )
        if self.min_group < 1:
            raise InputError("--min-group must be 1 or more, such as 30.")
        if self.exclude_rare is not None and not (self.ll144 and self.exclude_rare.strip()):
            raise InputError("--exclude-rare goes with --ll144, and takes the reason in words.")
        if self.ll144 and self.reference:
            raise InputError(
                "Local Law 144 takes ratios against the most selected category, "
                "so --ll144 cannot take --reference."
            )
        if self.ll144 and self.adverse:
            raise InputError(
                "Local Law 144 counts those who move forward. Leave out --adverse, "
                "and name the good outcome with --positive."
            )

    @property
    def decisions(self) -> list[str]:
        return [self.decision, *self.other_decisions]

    @property
    def label_columns(self) -> list[str]:
        """Those that are stored as labels, and so not the ones in `bands`."""
        decisions = self.decisions if self.threshold is None else []
        truth = [self.truth] if self.truth else []
        columns = [*self.groups, *self.given, *decisions, *truth]
        numbers = [self.score, *(bands.column for bands in self.bands)]
        return [column for column in columns if column not in numbers]

    @property
    def number_columns(self) -> list[str]:
        decisions = [] if self.threshold is None else self.decisions
        scores = dict.fromkeys([*decisions, self.score])
        banded = [bands.column for bands in self.bands]
        columns = [*scores, self.numeric_outcome, *banded, self.weight, self.sampling_weight]
        return [column for column in columns if column]

    def spelled_as_in(self, table: Table) -> Request:
        """With the table's own spelling of each column."""

        def one(column: str | None, option: str) -> str | None:
            return None if column is None else table.find(column, option=option)

        def several(columns: Sequence[str], option: str) -> tuple[str, ...]:
            return tuple(dict.fromkeys(table.find(column, option=option) for column in columns))

        request = replace(
            self,
            groups=several(self.groups, "--group"),
            given=several(self.given, "--given"),
            decision=table.find(self.decision, option="--decision"),
            other_decisions=several(self.other_decisions, "--decision"),
            score=one(self.score, "--score"),
            bands=tuple(
                replace(bands, column=table.find(bands.column, option="--bands"))
                for bands in self.bands
            ),
            truth=one(self.truth, "--truth"),
            weight=one(self.weight, "--weight"),
            sampling_weight=one(self.sampling_weight, "--sampling-weight"),
        )
        for bands in request.bands:
            if bands.column not in (*request.groups, *request.given):
                raise InputError(f"--bands cuts '{bands.column}': name it in --group or --given.")
        used = [*request.groups, *request.given, *request.decisions]
        used += filter(None, [request.truth, request.weight, request.sampling_weight])
        if request.score and request.score not in request.decisions:
            used.append(request.score)
        banded = [bands.column for bands in request.bands]
        if len(set(banded)) < len(banded):
            raise InputError("Give --bands once for each column.")
        if repeated := [column for column in used if used.count(column) > 1]:
            raise InputError(
                f"{table.name}: column '{repeated[0]}' is named for two purposes. "
                "Give each its own column."
            )
        return request


def make_request(rules: Rules, columns: Mapping[str, Sequence[str]]) -> Request:
    """`columns` has the names of the columns that each argument was given."""

    def only(argument: str) -> str | None:
        names = columns.get(argument, ())
        if len(names) > 1:
            raise InputError(f"`{argument}` takes one column, and was given {len(names)}.")
        return names[0] if names else None

    decisions = columns.get("decision") or columns.get("score")
    if not decisions:
        raise InputError("Name the column of decisions with --decision.")
    stated = {field.name: getattr(rules, field.name) for field in fields(Rules)}
    stated["positive"] = _as_text(rules.positive)
    stated["truth_positive"] = _as_text(rules.truth_positive)
    stated["threshold"] = _parse_threshold(rules.threshold)
    stated["reference"] = tuple(listed(rules.reference))
    stated["unknown"] = tuple(listed(rules.unknown))
    stated["bands"] = tuple(map(parse_bands, listed(rules.bands)))
    return Request(
        groups=tuple(columns["group"]),
        given=tuple(columns["given"]),
        decision=decisions[0],
        other_decisions=tuple(decisions[1:]),
        score=only("score"),
        truth=only("truth"),
        weight=only("weight"),
        sampling_weight=only("sampling_weight"),
        **stated,
    )


def _as_text(stated: object) -> tuple[str, ...] | None:
    if stated is None:
        return None
    values = stated if isinstance(stated, Iterable) and not isinstance(stated, str) else [stated]
    return tuple(map(str, values)) or None


def _parse_top(stated: str) -> Top:
    amount = stated.removeprefix("top:").strip()
    try:
        top = Top(float(amount.removesuffix("%")), percent=amount.endswith("%"))
    except ValueError:
        top = Top(0.0, percent=False)
    possible = top.amount <= 100 if top.percent else top.amount.is_integer()
    if not (top.amount > 0 and possible):
        raise InputError(
            "--threshold takes the top as people or a percentage, such as top:100 or top:10%, "
            f"not '{stated}'."
        )
    return top


def _parse_threshold(stated: float | str | None) -> Threshold | None:
    if stated is None:
        return None
    if stated == "median":
        return "median"
    if isinstance(stated, str) and stated.startswith("top:"):
        return _parse_top(stated)
    try:
        threshold = float(stated)
    except ValueError:
        threshold = math.nan
    if not math.isfinite(threshold):
        raise InputError(
            "--threshold must be a number such as 0.5, or the word median, or top:100, "
            f"not '{stated}'."
        )
    return threshold
