"""Fairness criteria as scikit-learn scorers."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from sklearn.metrics import accuracy_score
from sklearn.pipeline import Pipeline
from sklearn.utils.metadata_routing import MetadataRequest
from sklearn.utils.validation import column_or_1d

from fairpath.auditing.mitigation.classifier import (
    FairClassifier,
    positive_position,
    sensitive_columns,
)
from fairpath.core.criteria import MENDABLE, criterion_named, hyphenated
from fairpath.core.score_counts import ScoreCounts
from fairpath.core.threshold_goal import Goal
from fairpath.core.threshold_rule import Outcomes
from fairpath.errors import InputError
from fairpath.tables.arrays import check_indexes
from fairpath.tables.groups import read_groupings
from fairpath.tables.table import Table

_ACCURACY = "accuracy"


def scorer(criterion: str, *, pos_label: Any = None, adverse: bool | None = None) -> Scorer:
    """A scikit-learn scorer of any two-class classifier. It asks for `sensitive_features`.

    Higher is better: the score is minus the widest gap between groups or, for "four_fifths", the
    lowest rate of the good outcome over the highest. People of unknown group are not compared.

    Args:
        criterion: One of `FairClassifier`'s, or "accuracy", since scikit-learn's own scorers pass
            no groups to `predict`.
        pos_label: The class that counts as selected. By default a `FairClassifier`'s own, or else
            the later in sorted order.
        adverse: Being selected is the harm. By default a `FairClassifier`'s own, or else False.
    """
    name = criterion_named(criterion, (*MENDABLE, _ACCURACY), "`criterion`")
    return Scorer(hyphenated(name), pos_label, adverse)


@dataclass(frozen=True)
class Scorer:
    """What `scorer` returns, for the `scoring` argument of a search or of cross-validation."""

    criterion: str
    pos_label: Any
    adverse: bool | None

    def __call__(self, estimator: Any, X: Any, y: Any, *, sensitive_features: Any = None) -> float:
        check_indexes({"X": X, "y": y, "`sensitive_features`": sensitive_features})
        model, X = _last_step(estimator, X)
        pos_label, adverse = self.pos_label, self.adverse
        if isinstance(model, FairClassifier):
            decisions = model.predict(X, sensitive_features=sensitive_features)
            pos_label = model.pos_label if pos_label is None else pos_label
            adverse = model.adverse if adverse is None else adverse
        else:
            decisions = model.predict(X)
        if self.criterion == _ACCURACY:
            return float(accuracy_score(y, decisions))

        classes = np.union1d(model.classes_, y).tolist()
        positive = classes[positive_position(classes, pos_label)]
        selected = (column_or_1d(decisions) == positive).astype(float)
        table = Table(
            "`sensitive_features`",
            pl.DataFrame(sensitive_columns(sensitive_features, len(selected))),
        )
        groups = read_groupings(table, table.columns)[-1]
        if len(groups.labels) < 2:
            raise InputError(f"{table.name} holds one group only, so there are no two to compare.")
        known = groups.codes >= 0
        truth, selected = (column_or_1d(y) == positive)[known], selected[known]
        outcomes = Outcomes.of(ScoreCounts.of(groups.codes[known], selected, truth), selected)
        goal = Goal(criterion=self.criterion, adverse=bool(adverse))
        if any(np.isfinite(rate).sum() < 2 for rate in goal.rates(outcomes)):
            raise InputError(
                f"Fewer than two groups have the true outcomes that {self.criterion} compares. "
                "Score more rows at a time."
            )
        return 1 - goal.gap(outcomes) if goal.is_ratio else -goal.gap(outcomes)

    def get_metadata_routing(self) -> Any:
        request = MetadataRequest(owner=repr(self))
        request.score.add_request(param="sensitive_features", alias=True)
        return request

    def _accept_sample_weight(self) -> bool:
        """Searches ask this of each of several scorers."""
        return False


def _last_step(estimator: Any, X: Any) -> tuple[Any, Any]:
    """The model inside searches and pipelines, and its input. A search passes on no groups."""
    if hasattr(estimator, "best_estimator_"):
        return _last_step(estimator.best_estimator_, X)
    if isinstance(estimator, Pipeline) and _ends_fairly(estimator):
        return _last_step(estimator[-1], estimator[:-1].transform(X) if len(estimator) > 1 else X)
    return estimator, X


def _ends_fairly(estimator: Any) -> bool:
    if isinstance(estimator, Pipeline):
        return _ends_fairly(estimator[-1])
    if hasattr(estimator, "best_estimator_"):
        return _ends_fairly(estimator.best_estimator_)
    return isinstance(estimator, FairClassifier)
