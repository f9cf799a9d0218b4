"""Fairness criteria as scikit-learn scorers."""

import math
import warnings
from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np
import polars as pl
from sklearn import metrics
from sklearn.exceptions import UndefinedMetricWarning
from sklearn.pipeline import Pipeline
from sklearn.utils.metadata_routing import MetadataRequest
from sklearn.utils.validation import column_or_1d

from fairpath.auditing.mitigation.classifier import FairClassifier, positive_position, to_measure
from fairpath.auditing.mitigation.sensitive_features import CALLED, sensitive_columns
from fairpath.core.arrays import Mask
from fairpath.core.criteria import CRITERIA, RATES, criterion_named, hyphenated, key_of
from fairpath.core.thresholds.counts import ScoreCounts
from fairpath.core.thresholds.goal import Goal
from fairpath.errors import InputError
from fairpath.tables.arrays import check_indexes
from fairpath.tables.groups import read_groupings
from fairpath.tables.labels import some
from fairpath.tables.table import Table

# scikit-learn's own scorers pass no groups to `predict`.
_METRICS = {
    "accuracy": metrics.accuracy_score,
    "balanced_accuracy": metrics.balanced_accuracy_score,
    "recall": metrics.recall_score,
    "precision": metrics.precision_score,
}


def scorer(criterion: str, *, pos_label: Any = None, adverse: bool | None = None) -> Scorer:
    """A scikit-learn scorer of any two-class classifier. It asks for `sensitive_features`.

    Higher is better: a criterion's score is minus the widest gap between groups or, for one of
    ratios, the lowest rate over the highest. It is NaN, with a warning, if a group lacks the rate.
    People of unknown group are not compared.

    Args:
        criterion: One of the audit's, or "accuracy", "balanced_accuracy", "recall" or "precision".
        pos_label: The class that counts as selected. By default a `FairClassifier`'s own, or else
            the later in sorted order.
        adverse: Being selected is the harm. By default a `FairClassifier`'s own, or else False.
    """
    name = criterion_named(criterion, (*CRITERIA, *_METRICS), "`criterion`")
    return Scorer(hyphenated(name), pos_label, adverse)


@dataclass(frozen=True)
class Scorer:
    """What `scorer` returns, for the `scoring` argument of a search or of cross-validation."""

    criterion: str
    pos_label: Any
    adverse: bool | None

    def __call__(self, estimator: Any, X: Any, y: Any, *, sensitive_features: Any = None) -> float:
        check_indexes({"X": X, "y": y, CALLED: sensitive_features})
        model, X = _last_step(estimator, X)
        pos_label, adverse = self.pos_label, self.adverse
        if isinstance(model, FairClassifier):
            decisions = to_measure(model, X, len(y), sensitive_features)
            pos_label = model.pos_label if pos_label is None else pos_label
            adverse = model.adverse if adverse is None else adverse
        else:
            decisions = model.predict(X)
        if self.criterion == "accuracy":  # of any number of classes
            return float(metrics.accuracy_score(y, decisions))

        classes = np.union1d(model.classes_, y).tolist()
        positive = classes[positive_position(classes, pos_label)]
        truth, selected = (column_or_1d(labels) == positive for labels in (y, decisions))
        if metric := _METRICS.get(key_of(self.criterion)):
            return float(metric(truth, selected))
        goal = Goal(criterion=self.criterion, adverse=bool(adverse))
        return _fairness(goal, truth, selected, sensitive_features)

    @property
    def _score_func(self) -> NoReturn:
        """What scikit-learn reaches for when it would score thresholds by themselves."""
        raise InputError(
            "fairpath.scorer scores a whole classifier, so it cannot tune the threshold of "
            "TunedThresholdClassifierCV or LogisticRegressionCV. For one threshold that meets a "
            "criterion, use FairClassifier(blind=True). Otherwise use GridSearchCV."
        )

    def get_metadata_routing(self) -> Any:
        request = MetadataRequest(owner=repr(self))
        request.score.add_request(param="sensitive_features", alias=True)
        return request

    def _accept_sample_weight(self) -> bool:
        """Searches ask this of each of several scorers."""
        return False


def _fairness(goal: Goal, truth: Mask, selected: Mask, sensitive_features: Any) -> float:
    table = Table(CALLED, pl.DataFrame(sensitive_columns(sensitive_features, len(selected))))
    groups = read_groupings(table, table.columns)[-1]
    if len(groups.labels) < 2:
        raise InputError(f"{CALLED} holds one group only, so there are no two to compare.")
    known = groups.codes >= 0
    counts = ScoreCounts.of(groups.codes[known], selected[known], truth[known])
    outcomes = counts.outcomes(selected[known])
    for rate in goal.definition.rates:
        if lacking := np.array(groups.names)[outcomes.base(rate) == 0].tolist():
            warnings.warn(
                f"{goal.criterion} is undefined for {some(lacking)}: {RATES[rate].why_undefined}.",
                UndefinedMetricWarning,
                stacklevel=3,
            )
            return math.nan
    return 1 - goal.gap(outcomes) if goal.is_ratio else -goal.gap(outcomes)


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
