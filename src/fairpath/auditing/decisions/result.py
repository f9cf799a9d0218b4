"""What an audit of decisions finds."""

from dataclasses import dataclass

from fairpath.auditing.decisions.figures import AuditTable
from fairpath.auditing.decisions.local_law import LocalLawTable
from fairpath.auditing.decisions.request import Request
from fairpath.auditing.decisions.strata import Conditional
from fairpath.auditing.decisions.thresholds import Sweep
from fairpath.auditing.scores.result import Comparison, Scores


@dataclass(frozen=True)
class Audit:
    """Every figure of an audit of decisions.

    Attributes:
        request: The columns and options that were used.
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
