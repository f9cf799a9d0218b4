"""Boosted trees and logistic regression, on columns that mix numbers, categories and gaps.

Scikit-learn is slow to import, so it comes in late.
"""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from fairpath.auditing.proxies.features import Column
from fairpath.core.arrays import Floats, Ints, Mask

Model = Callable[[Sequence[Column]], Floats]  # (people, classes) probabilities
Scorer = Callable[[Floats], Floats]  # the same, from a (people, features) matrix

_SEED_LIMIT = 2**32  # scikit-learn takes only smaller seeds
_FEWEST_ROUNDS = 12
_LEAF_PEOPLE = 20
_FEW_BINS, _MOST_BINS = 63, 255  # few are faster, but every category needs its own
_MOST_LEVELS = 64
_FOLDS = 5
_PRIOR_PEOPLE = 5  # a level with few people leans towards the overall shares


def fit_model(
    columns: Sequence[Column], classes: Ints, *, seed: int, linear: bool = False
) -> Model:
    """Boosted trees, or logistic regression. At least one column is needed."""
    encoding = fit_encoding(columns, classes, linear=linear)
    if linear:
        score = fit_linear(encoding.learned, classes)
    else:
        score = fit_boosted(encoding.learned, classes, seed=seed, categorical=encoding.categorical)
    return lambda others: score(encoding.apply(others))


@contextmanager
def one_thread() -> Iterator[None]:
    """Results then ignore the number of cores, and a busy machine does not stall OpenMP."""
    import sklearn.ensemble  # noqa: F401 (only libraries that are already loaded can be limited)

    with threadpool_limits(limits=1):
        yield


def fit_linear(features: Floats, classes: Ints) -> Scorer:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression

    with warnings.catch_warnings():
        # The order of the scores settles long before their size.
        warnings.simplefilter("ignore", ConvergenceWarning)
        return LogisticRegression(max_iter=100, tol=1e-3).fit(features, classes).predict_proba


def fit_boosted(
    features: Floats,
    classes: Ints,
    *,
    seed: int,
    categorical: Mask | None = None,
    trees: int = 60,
) -> Scorer:
    """Boosted trees. Past two classes, each needs a tree a round, so there are fewer rounds."""
    from sklearn.ensemble import HistGradientBoostingClassifier

    count = int(classes.max()) + 1
    varies = np.array([len(np.unique(column)) > 1 for column in features.T], dtype=bool)
    if count < 2 or not varies.any():
        shares = np.bincount(classes, minlength=2) / len(classes)
        return lambda rows: np.tile(shares, (len(rows), 1))
    model = HistGradientBoostingClassifier(
        learning_rate=0.2,
        max_iter=trees if count == 2 else max(2 * trees // count, _FEWEST_ROUNDS),
        max_leaf_nodes=16,
        min_samples_leaf=min(_LEAF_PEOPLE, max(len(classes) // _LEAF_PEOPLE, 2)),
        l2_regularization=5.0,
        max_bins=_FEW_BINS if categorical is None else _MOST_BINS,
        categorical_features=None if categorical is None else categorical[varies],
        early_stopping=False,
        random_state=seed % _SEED_LIMIT,
    ).fit(features[:, varies], classes)
    return lambda rows: model.predict_proba(rows[:, varies])


@dataclass(frozen=True, eq=False)
class Encoding:
    learned: Floats  # (people, features) of the people that it was fitted on
    categorical: Mask  # (features,) which trees must read as codes of categories
    apply: Callable[[Sequence[Column]], Floats]  # to other people


def fit_encoding(columns: Sequence[Column], classes: Ints, *, linear: bool) -> Encoding:
    """Trees read codes and numbers as they are; a linear model needs indicators and one scale.

    A column of many categories, such as postcodes, is replaced by the class shares of each
    category. In training they come from other people, or the model would read each person's own
    class back.
    """
    from sklearn.compose import ColumnTransformer

    columns = _words_apart(columns)
    numeric = _numeric(columns)
    many = np.array([len(column.levels) > _MOST_LEVELS for column in columns])
    few = ~numeric & ~many
    encoder = ColumnTransformer(
        [
            ("few", _indicators(columns, few) if linear else "passthrough", few),
            ("numbers", _standardiser() if linear else "passthrough", numeric),
        ]
    )
    cells = _cells(columns)
    learned, transforms = [], []
    if not many.all():
        learned.append(_fit_transform(encoder, cells))
        transforms.append(encoder.transform)
    if many.any():
        shares = _class_shares().fit(cells[:, many], classes)
        learned.append(_others_shares(cells[:, many], classes))
        transforms.append(lambda others: shares.transform(others[:, many]))

    def apply(others: Sequence[Column]) -> Floats:
        other_cells = _cells(_words_apart(others))
        return np.hstack([transform(other_cells) for transform in transforms])

    features = np.hstack(learned)
    return Encoding(features, np.arange(features.shape[1]) < few.sum(), apply)


def coordinates(columns: Sequence[Column]) -> Floats:
    """(people, dimensions): standardised numbers, and an indicator for each common category."""
    from sklearn.compose import ColumnTransformer

    columns = _words_apart(columns)
    numeric = _numeric(columns)
    encoder = ColumnTransformer(
        [
            ("categories", _indicators(columns, ~numeric), ~numeric),
            ("numbers", _standardiser(), numeric),
        ]
    )
    return _fit_transform(encoder, _cells(columns)).astype(np.float32)


def level_shares(column: Column, classes: Ints) -> Floats:
    """(levels, classes): a model of one column. Every class must occur."""
    encoder = _class_shares().fit(column.codes[:, None], classes)
    shares = encoder.transform(np.arange(len(column.levels))[:, None])
    only_second_of_two = shares.shape[1] == 1
    return np.hstack([1 - shares, shares]) if only_second_of_two else shares


def _words_apart(columns: Sequence[Column]) -> list[Column]:
    return [*columns, *(column.only_words() for column in columns if column.words)]


def _numeric(columns: Sequence[Column]) -> Mask:
    return np.array([column.numbers is not None for column in columns])


def _cells(columns: Sequence[Column]) -> Floats:
    cells = [column.codes if column.numbers is None else column.numbers for column in columns]
    return np.array(cells, dtype=float).T


def _fit_transform(encoder: Any, cells: Floats) -> Floats:
    with np.errstate(invalid="ignore", divide="ignore"):  # a column may be all missing here
        return encoder.fit_transform(cells)


def _others_shares(codes: Floats, classes: Ints) -> Floats:
    """`TargetEncoder.fit_transform` does this, but 1.6 and 1.9 share no way to seed it."""
    from sklearn.model_selection import StratifiedKFold

    _, sizes = np.unique(classes, return_counts=True)
    folds = StratifiedKFold(min(_FOLDS, sizes.min()))
    people, shares = [], []
    for outside, inside in folds.split(codes, classes):
        encoder = _class_shares().fit(codes[outside], classes[outside])
        people.append(inside)
        shares.append(encoder.transform(codes[inside]))
    return np.vstack(shares)[np.argsort(np.concatenate(people))]


def _indicators(columns: Sequence[Column], chosen: Mask) -> Any:
    from sklearn.preprocessing import OneHotEncoder

    levels = [len(column.levels) for column in compress(columns, chosen)]
    commonest = [np.arange(min(count, _MOST_LEVELS)) for count in levels]
    return OneHotEncoder(categories=commonest, handle_unknown="ignore", sparse_output=False)


def _standardiser() -> Any:
    """A missing number counts as the mean, and sets an indicator."""
    from sklearn.impute import SimpleImputer
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    imputer = SimpleImputer(strategy="constant", add_indicator=True, keep_empty_features=True)
    return make_pipeline(StandardScaler(), imputer)


def _class_shares() -> Any:
    from sklearn.preprocessing import TargetEncoder

    return TargetEncoder(smooth=_PRIOR_PEOPLE)
