"""An audit's options once they are checked, and every column has a name."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Literal

from fairpath.auditing.decisions.options import AuditOptions, Rules
from fairpath.errors import InputError
from fairpath.tables.groups import Bands, parse_bands, read_bands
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
    out_of: str | None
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
        if self.id and (self.weight or self.out_of):
            raise InputError("A row that counts people has no one person. Leave out --id.")
        of_people = self.weight or self.sampling_weight or self.score or self.other_decisions
        if self.out_of and (of_people or scored or self.classes or self.positive):
            raise InputError(
                "With --out-of, one --decision column counts the people selected. "
                "Leave out weights, scores, --threshold, --classes and --positive."
            )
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
    def weight_column(self) -> str | None:
        return self.weight or self.sampling_weight or self.out_of

    @property
    def number_columns(self) -> list[str]:
        decisions = self.decisions if self.threshold is not None or self.out_of else []
        banded = [bands.column for bands in self.bands]
        columns = [*decisions, self.score, self.numeric_outcome, *banded, self.weight_column]
        return list(dict.fromkeys(filter(None, columns)))

    @property
    def label_columns(self) -> list[str]:
        columns = filter(None, [*self.groups, *self.given, *self.decisions, self.truth])
        return [column for column in columns if column not in self.number_columns]

    def spelled_as_in(self, table: Table) -> Request:
        """With the table's own spelling of each column."""

        def one(column: str | None, option: str) -> str | None:
            return None if column is None else table.find(column, option=option)

        def several(columns: Sequence[str], option: str) -> tuple[str, ...]:
            return tuple(dict.fromkeys(table.find(column, option=option) for column in columns))

        groups, given = several(self.groups, "--group"), several(self.given, "--given")
        request = replace(
            self,
            groups=groups,
            given=given,
            score=one(self.score, "--score"),
            decision=table.find(self.decision, option="--decision"),
            other_decisions=several(self.other_decisions, "--decision"),
            bands=read_bands(table, self.bands, (*groups, *given)),
            truth=one(self.truth, "--truth"),
            weight=one(self.weight, "--weight"),
            sampling_weight=one(self.sampling_weight, "--sampling-weight"),
            out_of=one(self.out_of, "--out-of"),
            id=one(self.id, "--id"),
        )
        used = [*groups, *given, *request.decisions]
        used += filter(None, [request.truth, request.weight_column, request.id])
        if request.score and request.score not in request.decisions:
            used.append(request.score)
        if repeated := [column for column in used if used.count(column) > 1]:
            raise InputError(
                f"{table.name}: column '{repeated[0]}' is named for two purposes. "
                "Give each its own column."
            )
        return request


def make_request(options: AuditOptions) -> Request:
    """From options that give every column by its name. Scores are cut at their median by default."""

    def names(argument: str) -> tuple[str, ...]:
        return tuple(listed(getattr(options, argument)))

    def only(argument: str) -> str | None:
        if len(given := names(argument)) > 1:
            raise InputError(f"`{argument}` takes one column, and was given {len(given)}.")
        return given[0] if given else None

    if not (decisions := names("decision") or names("score")):
        raise InputError("Name the column of decisions with --decision.")
    uncut = not names("decision") and options.threshold is None
    stated = {field.name: getattr(options, field.name) for field in fields(Rules)}
    stated["positive"] = names("positive") or None
    stated["truth_positive"] = names("truth_positive") or None
    stated["threshold"] = "median" if uncut else _parse_threshold(options.threshold)
    stated["reference"], stated["unknown"] = names("reference"), names("unknown")
    stated["bands"] = parse_bands(options.bands)
    return Request(
        groups=names("group"),
        given=names("given"),
        decision=decisions[0],
        other_decisions=decisions[1:],
        score=only("score"),
        truth=only("truth"),
        weight=only("weight"),
        sampling_weight=only("sampling_weight"),
        out_of=only("out_of"),
        **stated,
    )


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
