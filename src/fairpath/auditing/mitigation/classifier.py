"""Fair thresholds around any scikit-learn classifier."""

from collections.abc import Sequence
from dataclasses import replace
from numbers import Integral
from typing import Any, Self
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn import get_config
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin, clone
from sklearn.metrics import accuracy_score
from sklearn.model_selection import StratifiedKFold, cross_validate
from sklearn.utils import _safe_indexing, check_random_state, get_tags, indexable
from sklearn.utils.metadata_routing import MetadataRouter, MethodMapping, process_routing
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from fairpath.auditing.mitigation.goal import check_counts, read_goal
from fairpath.auditing.mitigation.rule import id_keys
from fairpath.auditing.mitigation.sensitive_features import CALLED, Groups
from fairpath.core.arrays import Floats, Ints
from fairpath.core.thresholds.counts import ScoreCounts
from fairpath.core.thresholds.goal import Goal
from fairpath.core.thresholds.lots import Keys, by_lot, choose_draws, mixed, win
from fairpath.core.thresholds.search import fair_thresholds
from fairpath.errors import InputError
from fairpath.tables.arrays import as_column, check_indexes, check_lengths
from fairpath.tables.labels import counted, some
from fairpath.tables.table import Table

_SEEDS = 2**31 - 1
_USUAL_THRESHOLDS = {"predict_proba": 0.5, "decision_function": 0.0}
# People with identical rows share a lot. This many of them, and this share of a group, are too many.
_MANY_ALIKE, _LARGE_SHARE_ALIKE = 5, 0.005


class FairClassifier(MetaEstimatorMixin, ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A two-class classifier with the best thresholds that meet a fairness criterion.

    Thresholds that differ by group are unlawful in some uses, such as hiring in the United States.

    Args:
        estimator: A classifier with `predict_proba` or `decision_function`.
        criterion: "independence", "four_fifths", "differential_fairness", "separation",
            "equal_opportunity" or "predictive_equality".
        objective: "same_number", "accuracy" or "balanced_accuracy". By default it selects as many
            people as the estimator's own `predict`, and finds the most true positives.
        costs: In place of an objective, the costs of a false positive and of a false negative.
        margin: The largest difference between two groups' rates.
        tolerance: For a criterion of ratios, how far below 1 they may be.
        level_up: No score's chance of the good outcome falls below what the estimator gives it.
        blind: One rule for everyone, so that `predict` needs no groups.
        pos_label: The class that counts as selected. By default the later in sorted order.
        adverse: Being selected is the harm, so the other class is the good outcome.
        cv: A number of folds or a splitter. Thresholds are chosen on out-of-fold scores, and then
            the estimator is fitted on every row.
        prefit: Use the estimator as it is. Give `fit` rows that it did not train on.
        random_state: The seed of the folds and the lots.

    Attributes:
        estimator_: The fitted estimator.
        classes_: The two classes, sorted.
        groups_: The groups, sorted.
        threshold_: The score from which the estimator itself selects.
        rule_: Its `steps` are each group's `thresholds` and their `chances`, in the order of
            `groups_`, and `draws_lots` says whether any decision is left to chance.
        needs_ids_: Whether `predict` needs `ids` for its lots: if `fit` had them, or if many people's
            rows are the same.
    """

    # scikit-learn reads these as the default requests, so that groups are routed here unasked.
    __metadata_request__fit = {"sensitive_features": True, "ids": True}  # noqa: RUF012
    __metadata_request__predict = {"sensitive_features": True, "ids": True}  # noqa: RUF012
    __metadata_request__score = {"sensitive_features": True}  # noqa: RUF012

    def __init__(
        self,
        estimator: Any,
        *,
        criterion: str = "independence",
        objective: str | None = None,
        costs: str | Sequence[float] | None = None,
        margin: float = Goal.margin,
        tolerance: float = 0.2,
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
        self.objective = objective
        self.costs = costs
        self.margin = margin
        self.tolerance = tolerance
        self.level_up = level_up
        self.blind = blind
        self.pos_label = pos_label
        self.adverse = adverse
        self.cv = cv
        self.prefit = prefit
        self.random_state = random_state

    def fit(
        self, X: Any, y: Any, *, sensitive_features: Any = None, ids: Any = None, **params: Any
    ) -> Self:
        """`params` go to the estimator's `fit`. Its sample weights weigh the thresholds too.

        With `ids`, any lots meet the criterion when these people are decided by those ids.
        """
        goal = read_goal(self, has_threshold=True)
        check_indexes({"X": X, "y": y, CALLED: sensitive_features, "`ids`": ids})
        y = validate_data(self, y=y)
        X, y = indexable(X, y)
        self.classes_ = _classes(y)
        self._positive = positive_position(self.classes_.tolist(), self.pos_label)
        self._groups, codes = Groups.read(sensitive_features, len(y))
        self.groups_, weight = self._groups.names, _weights(params)

        if self.prefit:
            rows: Ints | slice = slice(None)
            scores, selected = self._answers(self._given_estimator(), X)
        else:
            rows, scores, selected = self._fit_estimator(X, y, params)
        self.threshold_ = self._own_threshold(scores, selected)
        truth = y[rows] == self.classes_[self._positive]
        weight = None if weight is None else weight[rows]
        counts = ScoreCounts(codes[rows], scores, truth, weight, len(self.groups_))
        if codes.min() < 0:
            known = np.flatnonzero(counts.group >= 0)
            counts, rows = counts.take(known), np.arange(len(y))[rows][known]
        check_counts(counts, self.groups_)
        goal = replace(goal, current=self.threshold_)
        self.rule_, self.needs_ids_ = fair_thresholds(counts, goal), False
        self._seed = int(check_random_state(self.random_state).randint(_SEEDS))
        if self.rule_.draws_lots:
            drawn = by_lot(self.rule_, counts.group, counts.score)
            keys = _keys(X, ids, drawn if isinstance(rows, slice) else rows[drawn])
            expected, people = self.rule_.outcomes(counts), counts.take(drawn)
            self.rule_, kept_word = choose_draws(
                self.rule_, goal, expected, people, keys, self._seed
            )
            self.needs_ids_ = ids is not None or (
                not kept_word and _many_alike(keys, people, counts)
            )
        validate_data(self, X, skip_check_array=True)  # records the number and names of features
        return self

    def predict(self, X: Any, *, sensitive_features: Any = None, ids: Any = None) -> NDArray[Any]:
        """A person's lot follows from their id or, without `ids`, from their row of `X`."""
        check_is_fitted(self, "rule_")
        if self.needs_ids_ and ids is None:
            raise InputError(
                "This classifier draws lots, and rows of X cannot stand in for people's ids. Give "
                "`predict` their `ids`, so that each has one lot of their own in any batch."
            )
        check_indexes({"X": X, CALLED: sensitive_features, "`ids`": ids})
        scores, rule = self._scores(self.estimator_, X), self.rule_
        codes = np.zeros(len(scores), dtype=int)
        if not rule.blind:
            codes = self._groups.codes(sensitive_features, len(scores))
        selected = rule.chances(codes, scores) == 1
        if rule.draws_lots:
            rows = by_lot(rule, codes, scores)
            keys = _keys(indexable(X)[0], ids, rows)
            selected[rows] = win(rule, codes[rows], scores[rows], keys, self._seed)
        return self.classes_[np.where(selected, self._positive, 1 - self._positive)]

    def score(
        self, X: Any, y: Any, sample_weight: Any = None, *, sensitive_features: Any = None
    ) -> float:
        """The accuracy of `predict`."""
        decisions = to_measure(self, X, len(y), sensitive_features)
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

    def _given_estimator(self) -> Any:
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
        return self.estimator_

    def _fit_estimator(
        self, X: Any, y: Any, params: dict[str, Any]
    ) -> tuple[Ints, Floats, int | None]:
        """Returns the rows of every test fold, with the answers of a model that never saw them."""
        if get_config()["enable_metadata_routing"]:
            own = process_routing(self, "fit", **params).estimator.fit if params else {}
            passed: dict[str, Any] = {"params": params}
        else:
            own = {name: value for name, value in params.items() if name != "groups"}
            passed = {"params": own, "groups": params.get("groups")}
        self.estimator_ = clone(self.estimator).fit(X, y, **own)
        splitter = self.cv
        if isinstance(splitter, Integral):  # shuffled, since tables are often sorted by group
            splitter = StratifiedKFold(splitter, shuffle=True, random_state=self.random_state)
        # `cross_val_predict` refuses splitters that test some rows twice or never.
        folds = cross_validate(
            self.estimator,
            X,
            y,
            cv=splitter,
            scoring=lambda *_: 0,
            error_score="raise",
            return_estimator=True,
            return_indices=True,
            **passed,
        )
        tests = folds["indices"]["test"]
        scores, selected = zip(
            *(
                self._answers(fitted, _safe_indexing(X, rows))
                for fitted, rows in zip(folds["estimator"], tests, strict=True)
            ),
            strict=True,
        )
        return (
            np.concatenate(tests),
            np.concatenate(scores),
            None if None in selected else sum(selected),
        )

    def _method(self) -> str:
        for name in _USUAL_THRESHOLDS:
            if hasattr(self.estimator_, name):
                return name
        raise InputError(
            f"{type(self.estimator).__name__} gives no scores to set thresholds on. "
            "Use a classifier with predict_proba or decision_function."
        )

    def _scores(self, estimator: Any, X: Any) -> Floats:
        answers = np.asarray(getattr(estimator, self._method())(X))
        if answers.ndim == 2:
            return np.ascontiguousarray(answers[:, self._positive], dtype=float)
        return (answers if self._positive else -answers).astype(float)

    def _answers(self, estimator: Any, X: Any) -> tuple[Floats, int | None]:
        """The scores, and how many it selects, if it can `predict`."""
        if len(estimator.classes_) < 2:
            raise InputError(
                "A fold of `cv` trains on one class only. Use fewer folds, or more rows."
            )
        if not hasattr(estimator, "predict"):
            return self._scores(estimator, X), None
        selected = np.count_nonzero(estimator.predict(X) == self.classes_[self._positive])
        return self._scores(estimator, X), int(selected)

    def _own_threshold(self, scores: Floats, selected: int | None) -> float:
        """An estimator may have a threshold of its own, so it is read from how many it selects."""
        usual = _USUAL_THRESHOLDS[self._method()]
        if selected is None or selected == np.count_nonzero(scores >= usual):
            return usual
        if selected in (0, len(scores)):
            return -np.inf if selected else np.inf
        rejected = len(scores) - selected
        below, above = np.partition(scores, [rejected - 1, rejected])[rejected - 1 : rejected + 1]
        return float(max(below / 2 + above / 2, min(np.nextafter(below, np.inf), above)))


def _many_alike(keys: Keys, drawn: ScoreCounts, everyone: ScoreCounts) -> bool:
    alike = np.unique_all(keys + drawn.group.astype(np.uint64))
    sizes = np.bincount(everyone.group)[drawn.group[alike.indices]]
    return bool((alike.counts >= np.maximum(_MANY_ALIKE, _LARGE_SHARE_ALIKE * sizes)).any())


def to_measure(model: FairClassifier, X: Any, rows: int, sensitive_features: Any) -> NDArray[Any]:
    """Decisions that are only counted, so that row numbers can stand in for any ids it needs."""
    check_is_fitted(model, "rule_")
    ids = np.arange(rows) if model.needs_ids_ else None
    return model.predict(X, sensitive_features=sensitive_features, ids=ids)


def _classes(y: NDArray[Any]) -> NDArray[Any]:
    """Two passes find two labels far sooner than sorting or hashing does."""
    if not len(y):
        raise InputError("y is empty. Give each person's true outcome.")
    others = y != y[0]
    pair = y[[0, others.argmax()]]
    is_pair = others.any() and np.count_nonzero(y == pair[1]) == np.count_nonzero(others)
    classes = np.unique(pair if is_pair else y)
    check_classification_targets(classes if is_pair else y)
    return classes


def _weights(params: dict[str, Any]) -> Floats | None:
    """A pipeline takes them as `step__sample_weight`."""
    given = [
        np.asarray(value, dtype=float)
        for name, value in params.items()
        if name.rpartition("__")[2] == "sample_weight" and value is not None
    ]
    if not all(np.array_equal(given[0], other) for other in given[1:]):
        raise InputError(
            "The steps have different sample weights, and the thresholds need one set."
        )
    return given[0] if given else None


def _keys(X: Any, ids: Any, rows: Ints) -> Keys:
    """What the lots of these rows are drawn from."""
    if ids is None:
        return _row_keys(_safe_indexing(X, rows)) if len(rows) else np.empty(0, np.uint64)
    column = as_column(ids, "id", "`ids`")
    check_lengths({"X": X.shape[0] if hasattr(X, "shape") else len(X), "`ids`": len(column)})
    texts = Table("`ids`", column.gather(rows).to_frame()).text("id")
    if texts.has_nulls():
        raise InputError("`ids` is missing for someone who is decided by lot. Give everyone an id.")
    return id_keys(texts, "`ids`")


def _row_keys(X: Any) -> Keys:
    """A hash of each row. Single precision hides the last bits, which can vary with the batch."""
    if sparse.issparse(X):
        cells = sparse.csr_array(X, dtype=np.float32)
        cells.data = cells.data.view(np.uint32).astype(np.uint64)
    else:
        values = np.asarray(X).reshape(len(X), -1)
        if values.dtype.kind not in "biuf":
            rows = ("\0".join(map(_cell_text, row)).encode() for row in values.tolist())
            return np.fromiter(map(crc32, rows), np.uint64)
        cells = values.astype(np.float32).view(np.uint32).astype(np.uint64)
    return np.asarray(cells @ (mixed(np.arange(cells.shape[1], dtype=np.uint64)) | np.uint64(1)))


def _cell_text(cell: Any) -> str:
    """A column of whole numbers turns into floats in a batch that has a gap in it."""
    return f"{cell:.7g}" if isinstance(cell, int | float) else str(cell)


def positive_position(classes: Sequence[Any], pos_label: Any) -> int:
    """Which of two sorted classes counts as selected: by default the later, as in scikit-learn."""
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
