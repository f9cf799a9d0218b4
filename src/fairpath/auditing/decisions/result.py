"""What an audit of decisions finds, as one flat frame too, and which verdicts fail it."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import polars as pl

from fairpath.auditing.decisions.groups import AuditTable
from fairpath.auditing.decisions.local_law_144 import LocalLawTable
from fairpath.auditing.decisions.models import Comparison
from fairpath.auditing.decisions.request import Request
from fairpath.auditing.decisions.scores import Scores
from fairpath.auditing.decisions.strata import Conditional
from fairpath.auditing.decisions.thresholds import Sweep
from fairpath.core.criteria import CRITERIA, RATES, criterion_named, hyphenated
from fairpath.errors import InputError
from fairpath.report.frames import measure_columns, tidy_frame

_COUNTS = ("n", "effective_n", "selected", "undecided", "small", "unknown")


@dataclass(frozen=True)
class Audit:
    """Every figure of an audit of decisions.

    Attributes:
        request: The columns and options that were used. `id` is also set if one was found.
        synthetic: Whether the table is marked as made up.
        selected_means: How the decisions and outcomes were read, in words.
        people: Everyone in the table.
        without_decision: People left out for having no decision.
        without_truth: People with a decision but no outcome, left out of the error rates.
        tables: One for each group column, then their intersection; and so for each class.
        conditional: With `given`, each of `tables` compared within strata.
        thresholds: With `threshold`, each table's gaps and accuracy at other thresholds.
        threshold: The score at which decisions were cut, if they were scores.
        local_law_144: With `ll144`, each of `tables` as that law asks for it.
        notes: Labels that were merged or look alike, and people on several rows.
        scores: With `score`, each group's AUC and calibration, or its errors.
        other_models: With several `decision` columns, the audit of each after the first.
        comparisons: Each of those beside the first, for each of `tables`.
    """

    request: Request
    synthetic: bool
    selected_means: str
    people: int
    without_decision: int
    without_truth: int
    tables: tuple[AuditTable, ...]
    conditional: tuple[Conditional, ...]
    thresholds: tuple[Sweep, ...]
    threshold: float | None
    local_law_144: tuple[LocalLawTable, ...]
    notes: tuple[str, ...]
    scores: Scores | None = None
    other_models: tuple[Audit, ...] = ()
    comparisons: tuple[Comparison, ...] = ()

    @property
    def models(self) -> tuple[Audit, ...]:
        return self, *self.other_models


def by_group_frame(audit: Audit) -> pl.DataFrame:
    frame = tidy_frame([row for model in audit.models for row in _rows(model)])
    return frame if audit.other_models else frame.drop("model")


def _rows(audit: Audit) -> Iterator[dict[str, Any]]:
    rates = [name for name, rate in RATES.items() if audit.request.truth or not rate.needs_truth]
    measures = ["impact_ratio", *rates, *(["auc"] if audit.scores else [])]
    for table in audit.tables:
        heading = {"model": audit.request.decision, "by": " × ".join(table.by)}
        if table.decision is not None:
            heading["decision"] = table.decision
        for group in table.groups:
            yield {
                **heading,
                "group": group.name,
                **{name: getattr(group, name) for name in _COUNTS},
                **measure_columns({name: getattr(group, name) for name in measures}),
                **(asdict(group.confusion) if group.confusion else {}),
            }


def failures(audit: object, criteria: Sequence[str], *, strict: bool) -> list[str]:
    """Where the named criteria, or `any`, are not met. With `strict`, too little data fails too."""
    if not isinstance(audit, Audit):
        raise InputError("--fail-on needs decisions: ranked lists get measures, not verdicts.")
    if all(len(table.compared) < 2 for table in audit.tables):
        raise InputError(
            "--fail-on has nothing to judge: no group column has two groups. Check --group."
        )
    wanted = {criterion_named(name, ["any", *CRITERIA], "--fail-on") for name in criteria}
    if wanted - {"any", *audit.tables[0].criteria}:
        raise InputError(
            "That --fail-on criterion compares decisions with outcomes, so it needs --truth."
        )

    def among(table: AuditTable, failing: set[str], where: str = "") -> list[str]:
        return [
            f"{hyphenated(name)} by {table.name}{where}: {criterion.verdict}"
            for name, criterion in table.criteria.items()
            if wanted & {"any", name} and criterion.verdict in failing
        ]

    overall = {"not met", "flagged", "too little data"} if strict else {"not met", "flagged"}
    failed = []
    for model in audit.models:
        own = [failure for table in model.tables for failure in among(table, overall)]
        if strict and wanted & {"any", "four_fifths"}:
            own += [
                f"four-fifths by {table.name}, for {group.name}: too little data"
                for table in model.tables
                if table.criteria["four_fifths"].verdict == "met"
                for group in table.low_ratios
                if group.small
            ]
        # Among many strata some are thin or flagged by chance, so only "not met" counts there.
        for conditional in model.conditional:
            for stratum in conditional.strata:
                where = f" in {' × '.join(conditional.given)} {stratum.name}"
                own += among(stratum.table, {"not met"}, where)
        prefix = f"{model.request.decision}: " if audit.other_models else ""
        failed += [prefix + failure for failure in own]
    return failed
