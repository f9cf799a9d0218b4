"""Fairness criteria as scikit-learn scorers."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.metrics import accuracy_score
from sklearn.pipeline import Pipeline
from sklearn.utils.metadata_routing import MetadataRequest
from sklearn.utils.validation import column_or_1d

from fairpath.auditing.mitigation.classifier import FairClassifier
from fairpath.auditing.mitigation.sensitive_features import (
    criterion_name,
    group_codes,
    group_names,
    positive_position,
    read_sensitive_features,
)
from fairpath.core.score_counts import ScoreCounts
from fairpath.core.threshold_goal import CRITERIA, Goal
from fairpath.core.threshold_rule import Outcomes
from fairpath.errors import InputError
from fairpath.tables.arrays import check_indexes

_ACCURACY = "accuracy"


def scorer(criterion: str, *, pos_label: Any = None, adverse: bool | None = None) -> Scorer:
    """A scikit-learn scorer of any two-class classifier. It asks for `sensitive_features`.

    Higher is better: the score is minus the widest gap between groups or, for "four_fifths", the
    lowest rate of the good outcome over the highest.

    Args:
        criterion: One of `FairClassifier`'s, or "accuracy", since scikit-learn's own scorers pass
            no groups to `predict`.
        pos_label: The class that counts as selected. By default a `FairClassifier`'s own, or else
            the later in sorted order.
        adverse: Being selected is the harm. By default a `FairClassifier`'s own, or else False.
    """
    names = (*CRITERIA, _ACCURACY)
    if criterion_name(criterion) not in names:
        raise InputError(f"`criterion` must be one of {', '.join(names)}, not {criterion!r}.")
    return Scorer(criterion_name(criterion), pos_label, adverse)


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
        groups = read_sensitive_features(sensitive_features, len(selected))
        codes = group_codes(groups, group_names(groups))
        outcomes = Outcomes.of(
            ScoreCounts.of(codes, selected, column_or_1d(y) == positive), selected
        )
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
