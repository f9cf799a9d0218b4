"""Fair thresholds around any scikit-learn classifier."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any, Self
from zlib import crc32

import narwhals as nw
import numpy as np
import polars as pl
from numpy.typing import NDArray
from sklearn import get_config
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin, clone
from sklearn.metrics import accuracy_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.utils import check_consistent_length, check_random_state, get_tags
from sklearn.utils.metadata_routing import MetadataRouter, MethodMapping, process_routing
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from fairpath.core.arrays import Floats, Ints
from fairpath.core.fair_thresholds import fair_thresholds
from fairpath.core.score_counts import ScoreCounts
from fairpath.core.threshold_goal import Goal, check_counts
from fairpath.core.threshold_rule import lots_by_id
from fairpath.errors import InputError
from fairpath.tables.arrays import as_column, check_indexes, check_lengths
from fairpath.tables.labels import counted, some

_CALLED = "`sensitive_features`"
_SEEDS = 2**31 - 1


class FairClassifier(MetaEstimatorMixin, ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A two-class classifier with the most accurate thresholds that meet a fairness criterion.

    Thresholds that differ by group are unlawful in some uses, such as hiring in the United States.

    Args:
        estimator: A classifier with `predict_proba` or `decision_function`.
        criterion: "independence", "four_fifths", "equal_opportunity" or "separation".
        margin: The largest difference between two groups' rates. "four_fifths" ignores it.
        level_up: No group's chance of the good outcome falls below what the most accurate single
            threshold gives it.
        blind: One rule for everyone, so that `predict` needs no groups.
        pos_label: The class that counts as selected. By default the later in sorted order.
        adverse: Being selected is the harm, so the other class is the good outcome.
        cv: A number of folds or a splitter. Thresholds are chosen on out-of-fold scores, and then
            the estimator is fitted on every row.
        prefit: Use the estimator as it is. Give `fit` rows that it did not train on.
        random_state: The seed of the folds and the lots. None draws new lots at every call.

    Attributes:
        estimator_: The fitted estimator.
        classes_: The two classes, sorted.
        groups_: The groups, sorted.
        rule_: Its `steps` are each group's `thresholds` and their `chances`, in the order of
            `groups_`, and `draws_lots` says whether any decision is left to chance.
    """

    # scikit-learn reads these as the default requests, so that groups are routed here unasked.
    __metadata_request__fit = {"sensitive_features": True}  # noqa: RUF012
    __metadata_request__predict = {"sensitive_features": True, "ids": True}  # noqa: RUF012
    __metadata_request__score = {"sensitive_features": True}  # noqa: RUF012

    def __init__(
        self,
        estimator: Any,
        *,
        criterion: str = "independence",
        margin: float = Goal.margin,
        level_up: bool = False,
        blind: bool = False,
        pos_label: Any = None,
        adverse: bool = False,
        cv: Any = 5,
        prefit: bool = False,
        random_state: Any = 0,
    ) -> None:
        self.estimator = estimator
        self.criterion = criterion
        self.margin = margin
        self.level_up = level_up
        self.blind = blind
        self.pos_label = pos_label
        self.adverse = adverse
        self.cv = cv
        self.prefit = prefit
        self.random_state = random_state

    def fit(self, X: Any, y: Any, *, sensitive_features: Any = None, **params: Any) -> Self:
        """`params` go to the estimator's `fit`. A `sample_weight` weighs the thresholds too."""
        goal = Goal(
            criterion=self.criterion,
            margin=self.margin,
            level_up=self.level_up,
            blind=self.blind,
            adverse=self.adverse,
        )
        check_indexes({"X": X, "y": y, "`sensitive_features`": sensitive_features})
        y = validate_data(self, y=y)
        check_consistent_length(X, y)
        self.classes_ = np.unique_counts(y).values  # sorts, which beats the hashing of `unique`
        check_classification_targets(self.classes_)
        self._positive = positive_position(self.classes_.tolist(), self.pos_label)
        groups = _read_groups(sensitive_features, len(y))
        self.groups_ = _group_names(groups)

        scores = self._use_estimator(X) if self.prefit else self._fit_estimator(X, y, params)
        weight = params.get("sample_weight")
        counts = ScoreCounts.of(
            _group_codes(groups, self.groups_),
            scores,
            y == self.classes_[self._positive],
            1.0 if weight is None else weight,
        )
        check_counts(counts, self.groups_)
        self.rule_ = fair_thresholds(counts, goal)
        validate_data(self, X, skip_check_array=True)  # records the number and names of features
        return self

    def predict(self, X: Any, *, sensitive_features: Any = None, ids: Any = None) -> NDArray[Any]:
        """With `ids`, a person's lot depends on nothing but their id and `random_state`."""
        check_is_fitted(self, "rule_")
        scores, codes = self._scores(X), None
        if not self.rule_.blind:
            check_indexes({"X": X, "`sensitive_features`": sensitive_features})
            groups = _read_groups(sensitive_features, len(scores))
            codes = _group_codes(groups, self.groups_)
        selected = self.rule_.decide(codes, scores, self._lots(scores, ids))
        return self.classes_[np.where(selected, self._positive, 1 - self._positive)]

    def score(
        self, X: Any, y: Any, sample_weight: Any = None, *, sensitive_features: Any = None
    ) -> float:
        """The accuracy of `predict`."""
        decisions = self.predict(X, sensitive_features=sensitive_features)
        return float(accuracy_score(y, decisions, sample_weight=sample_weight))

    def get_metadata_routing(self) -> Any:
        to_fit = MethodMapping().add(caller="fit", callee="fit")
        to_split = MethodMapping().add(caller="fit", callee="split")
        return (
            MetadataRouter(owner=type(self).__name__)
            .add_self_request(self)
            .add(estimator=self.estimator, method_mapping=to_fit)
            .add(splitter=self.cv, method_mapping=to_split)
        )

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        inner = get_tags(self.estimator).input_tags
        tags.input_tags.sparse, tags.input_tags.allow_nan = inner.sparse, inner.allow_nan
        return tags

    def _use_estimator(self, X: Any) -> Floats:
        check_is_fitted(
            self.estimator,
            msg="`prefit` needs a fitted %(name)s. Cross-validation and searches clone it "
            "unfitted, unless it is wrapped in sklearn.frozen.FrozenEstimator.",
        )
        if not np.array_equal(self.estimator.classes_, self.classes_):
            raise InputError(
                f"The estimator knows the classes {self.estimator.classes_}, but y holds "
                f"{self.classes_}."
            )
        self.estimator_ = self.estimator
        return self._scores(X)

    def _fit_estimator(self, X: Any, y: Any, params: dict[str, Any]) -> Floats:
        """Returns each row's score from a model that did not train on it."""
        for_estimator = params
        if get_config()["enable_metadata_routing"] and params:
            for_estimator = process_routing(self, "fit", **params).estimator.fit
        self.estimator_ = clone(self.estimator).fit(X, y, **for_estimator)
        folds = self.cv
        if isinstance(folds, Integral):  # shuffled, since tables are often sorted by group
            folds = StratifiedKFold(folds, shuffle=True, random_state=self.random_state)
        answers = cross_val_predict(
            self.estimator, X, y, cv=folds, method=self._method(), params=params
        )
        return self._of_positive(answers)

    def _method(self) -> str:
        for name in ("predict_proba", "decision_function"):
            if hasattr(self.estimator_, name):
                return name
        raise InputError(
            f"{type(self.estimator).__name__} gives no scores to set thresholds on. "
            "Use a classifier with predict_proba or decision_function."
        )

    def _scores(self, X: Any) -> Floats:
        return self._of_positive(getattr(self.estimator_, self._method())(X))

    def _of_positive(self, answers: Floats) -> Floats:
        if answers.ndim == 2:
            return np.ascontiguousarray(answers[:, self._positive], dtype=float)
        return (answers if self._positive else -answers).astype(float)

    def _lots(self, scores: Floats, ids: Any) -> Floats:
        seed = int(check_random_state(self.random_state).randint(_SEEDS))
        if ids is not None:
            people = as_column(ids, "id", "`ids`")
            check_lengths({"X": len(scores), "`ids`": len(people)})
            return lots_by_id(people, seed)
        # With the seed alone, the first person of every call would get the same lot.
        batch = crc32(scores.astype(np.float32).tobytes())
        return np.random.default_rng([seed, batch]).random(len(scores))


def sensitive_columns(given: Any, rows: int) -> list[pl.Series]:
    if given is None:
        raise InputError(
            f"Give each person's group as {_CALLED}. In a pipeline, cross-validation or a search, "
            "first call sklearn.set_config(enable_metadata_routing=True), and score with "
            "fairpath.scorer, since scikit-learn's own scorers pass no groups."
        )
    columns = [
        as_column(cells, f"group {at}", _CALLED) for at, cells in enumerate(_columns(given), 1)
    ]
    for column in columns:
        check_lengths({"X": rows, _CALLED: len(column)})
    return columns


def _read_groups(given: Any, rows: int) -> pl.Series:
    """Each person's group. Several columns give their intersection."""
    columns = sensitive_columns(given, rows)
    for column in columns:
        if blank := (column.fill_nan(None) if column.dtype.is_float() else column).null_count():
            raise InputError(
                f"{_CALLED} is missing for {counted(blank, 'row')}. Leave them out, or give them "
                "a label of their own."
            )
    if len(columns) > 1:
        return pl.select(pl.concat_str(columns, separator=" × ")).to_series()
    [column] = columns
    return column if column.dtype.is_numeric() else column.cast(pl.String)


def _columns(given: Any) -> list[Any]:
    if nw.dependencies.is_into_dataframe(given):
        frame = nw.from_native(given, eager_only=True)
        return [column.to_native() for column in frame.iter_columns()]
    if isinstance(given, np.ndarray | list) and len(given) and np.ndim(given[0]) == 1:
        return list(np.asarray(given).T)
    return [given]


def _group_names(groups: pl.Series) -> list[Any]:
    names = groups.unique().sort().to_list()
    if len(names) < 2:
        raise InputError(f"{_CALLED} holds one group only, so there are no two to compare.")
    return names


def _group_codes(groups: pl.Series, names: Sequence[Any]) -> Ints:
    """Each person's position in `names`."""
    present = groups.unique().sort()
    if unseen := [str(name) for name in present if name not in names]:
        raise InputError(
            f"The classifier never saw the group {some(unseen)}, so it has no threshold for it. "
            f"It was fitted on {some(map(str, names))}."
        )
    codes = np.array([names.index(name) for name in present])
    return codes[present.search_sorted(groups).to_numpy()]


def positive_position(classes: Sequence[Any], pos_label: Any) -> int:
    """Which of two sorted classes is the good outcome: by default the later, as in scikit-learn."""
    if len(classes) != 2:
        raise InputError(
            "Only binary classification is supported. "
            f"y has {counted(len(classes), 'class', 'classes')}: {some(map(str, classes))}."
        )
    if pos_label is None:
        return 1
    if pos_label not in classes:
        raise InputError(f"`pos_label` is {pos_label!r}, but y holds {some(map(repr, classes))}.")
    return classes.index(pos_label)
