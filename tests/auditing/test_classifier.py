import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
import sklearn
from scipy import sparse
from sklearn import metrics
from sklearn.exceptions import UndefinedMetricWarning
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.model_selection import (
    FixedThresholdClassifier,
    GridSearchCV,
    GroupKFold,
    ShuffleSplit,
    TimeSeriesSplit,
    TunedThresholdClassifierCV,
    cross_val_score,
    cross_validate,
)
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import check_estimator
from sklearn.utils.validation import check_is_fitted

from fairpath import FairClassifier, InputError, scorer


def people(count, seed):
    """Synthetic: men's first feature is higher, and the outcome follows it."""
    random = np.random.default_rng(seed)
    man = random.random(count) < 0.5
    features = random.normal(size=(count, 2)) + np.outer(man, [1.2, 0])
    outcome = features[:, 0] + random.normal(size=count) > 0.8
    return features, outcome.astype(int), np.where(man, "M", "F")


X, Y, SEX = people(6000, 0)
NEW_X, NEW_Y, NEW_SEX = people(20_000, 1)


def fitted(estimator=None, y=Y, groups=SEX, **options):
    model = FairClassifier(LogisticRegression() if estimator is None else estimator, **options)
    return model.fit(X, y, sensitive_features=groups)


def by_hand(criterion, selected):
    def rates(among):
        return [selected[among & (sex == NEW_SEX)].mean() for sex in "FM"]

    true_gap, false_gap = (np.ptp(rates(truth == NEW_Y)) for truth in (1, 0))
    return {
        "independence": -np.ptp(rates(True)),
        "four_fifths": min(rates(True)) / max(rates(True)),
        "equal_opportunity": -true_gap,
        "predictive_equality": -false_gap,
        "separation": -max(true_gap, false_gap),
    }[criterion]


@pytest.fixture
def routing():
    with sklearn.config_context(enable_metadata_routing=True):
        yield


@pytest.mark.parametrize(
    ("criterion", "least"),
    {
        "independence": -0.04,
        "four_fifths": 0.74,
        "equal_opportunity": -0.06,
        "predictive_equality": -0.04,
        "separation": -0.06,
    }.items(),
)
def test_the_criterion_carries_to_new_people_and_the_scorer_measures_it(criterion, least):
    plain, fair = LogisticRegression().fit(X, Y), fitted(criterion=criterion)
    before = by_hand(criterion, plain.predict(NEW_X))
    after = by_hand(criterion, fair.predict(NEW_X, sensitive_features=NEW_SEX))
    assert before < least - 0.1 and after > least
    scores = [scorer(criterion)(m, NEW_X, NEW_Y, sensitive_features=NEW_SEX) for m in (plain, fair)]
    assert scores == pytest.approx([before, after])


def test_thresholds_are_not_chosen_on_scores_that_the_estimator_memorised():
    memoriser = KNeighborsClassifier(15, weights="distance")  # faultless on its own rows
    model = fitted(memoriser, criterion="equal_opportunity")
    assert by_hand("equal_opportunity", model.predict(NEW_X, sensitive_features=NEW_SEX)) > -0.06


@pytest.mark.parametrize("estimator", [LogisticRegression(), RidgeClassifier()])
def test_any_two_labels_give_the_same_decisions(estimator):
    numbered = fitted(estimator, criterion="equal_opportunity")
    named = fitted(
        estimator, np.where(Y, "hire", "reject"), criterion="equal_opportunity", pos_label="hire"
    )
    one, other = (m.predict(NEW_X, sensitive_features=NEW_SEX) for m in (numbered, named))
    assert np.mean((other == "hire") == one) > 0.995
    truth = np.where(NEW_Y, "hire", "reject")
    score = scorer("equal_opportunity")(named, NEW_X, truth, sensitive_features=NEW_SEX)
    assert score == pytest.approx(by_hand("equal_opportunity", other == "hire"))


@pytest.mark.parametrize(
    "groups",
    [
        list(SEX),
        SEX == "M",
        (SEX == "M").astype(float),
        pd.Series(SEX, dtype="category"),
        pl.Series(SEX),
        pd.DataFrame({"sex": SEX, "site": 1}),
        np.column_stack([SEX, SEX]),
    ],
)
def test_groups_may_come_in_any_container(groups):
    expected = fitted().predict(X, sensitive_features=SEX)
    assert (fitted(groups=groups).predict(X, sensitive_features=groups) == expected).all()


def test_lots_are_repeatable_and_follow_ids():
    model = fitted(KNeighborsClassifier(3), margin=0)
    assert model.rule_.draws_lots
    copy = pickle.loads(pickle.dumps(model))
    assert (
        model.predict(X, sensitive_features=SEX) == copy.predict(X, sensitive_features=SEX)
    ).all()
    ids = np.arange(len(X))
    backwards = model.predict(X[::-1], sensitive_features=SEX[::-1], ids=ids[::-1])
    assert (model.predict(X, sensitive_features=SEX, ids=ids) == backwards[::-1]).all()


def test_without_ids_a_lot_follows_the_row():
    model = fitted(KNeighborsClassifier(3), margin=0)
    together = model.predict(NEW_X[:150], sensitive_features=NEW_SEX[:150])
    alone = [model.predict(NEW_X[[at]], sensitive_features=NEW_SEX[[at]])[0] for at in range(150)]
    assert alone == together.tolist()
    assert by_hand("independence", model.predict(NEW_X, sensitive_features=NEW_SEX)) > -0.03


@pytest.mark.parametrize("container", [np.asarray, pd.DataFrame, sparse.csr_matrix])
def test_a_prefit_rule_meets_its_criterion_with_the_lots_that_it_draws(container):
    estimator = DecisionTreeClassifier(max_depth=3).fit(NEW_X, NEW_Y)
    model = FairClassifier(estimator, prefit=True, criterion="four_fifths")
    selected = model.fit(container(X), Y, sensitive_features=SEX).predict(
        container(X), sensitive_features=SEX
    )
    assert model.rule_.draws_lots
    assert selected[SEX == "F"].mean() / selected[SEX == "M"].mean() >= 0.8


def test_rows_that_are_alike_need_ids_for_their_lots():
    coarse, ids = X[:, :1].round(), np.arange(len(X))
    model = FairClassifier(LogisticRegression().fit(coarse, Y), prefit=True)
    with pytest.raises(InputError, match="their `ids`"):
        model.fit(coarse, Y, sensitive_features=SEX).predict(coarse, sensitive_features=SEX)
    assert scorer("independence")(model, coarse, Y, sensitive_features=SEX) > -0.04
    model.fit(coarse, Y, sensitive_features=SEX, ids=ids)
    selected = model.predict(coarse, sensitive_features=SEX, ids=ids)
    assert selected[SEX == "F"].mean() == pytest.approx(selected[SEX == "M"].mean(), abs=0.01)
    with pytest.raises(InputError, match="their `ids`"):
        model.predict(coarse, sensitive_features=SEX)


@pytest.mark.parametrize(
    "estimator",
    [
        LogisticRegression(class_weight="balanced"),
        FixedThresholdClassifier(LogisticRegression(), threshold=0.1),
        RidgeClassifier(class_weight="balanced"),
    ],
)
def test_on_a_rare_outcome_it_selects_as_many_as_the_estimator(estimator):
    rare = Y * (np.arange(len(Y)) % 10 == 0)
    selected = fitted(estimator, rare).predict(NEW_X, sensitive_features=NEW_SEX)
    assert selected.sum() == pytest.approx(estimator.fit(X, rare).predict(NEW_X).sum(), rel=0.1)
    assert by_hand("independence", selected) > -0.04


def test_an_estimator_that_meets_the_criterion_is_left_alone():
    shuffled = np.random.default_rng(0).permutation(SEX)
    model = fitted(groups=shuffled, criterion="four_fifths")
    assert (
        model.predict(NEW_X, sensitive_features=NEW_SEX) == model.estimator_.predict(NEW_X)
    ).all()


def test_people_of_unknown_group_keep_the_estimators_decision():
    model = fitted(groups=np.where(np.arange(len(Y)) % 9, SEX, "Prefer not to say"))
    assert model.groups_ == ["F", "M"]
    decided = model.predict(X, sensitive_features=["unknown"] * len(X))
    assert (decided == model.estimator_.predict(X)).all()


def test_group_columns_are_matched_by_name():
    groups = pd.DataFrame({"man": 1 * (SEX == "M"), "old": 1 * (X[:, 1] > 0)})
    model = fitted(groups=groups)
    expected = model.predict(X, sensitive_features=groups)
    assert (model.predict(X, sensitive_features=groups[["old", "man"]]) == expected).all()
    with pytest.raises(InputError, match="columns of `fit`: man, old"):
        model.predict(X, sensitive_features=groups.set_axis(["man", "tall"], axis=1))


def test_a_steps_weights_weigh_the_thresholds():
    weights, model = 1 + 4 * (X[:, 1] > 0) * Y, FairClassifier(LogisticRegression())
    direct = model.fit(X, Y, sensitive_features=SEX, sample_weight=weights).rule_
    model.set_params(estimator=make_pipeline(LogisticRegression()))
    model.fit(X, Y, sensitive_features=SEX, logisticregression__sample_weight=weights)
    assert model.rule_ == direct


@pytest.mark.parametrize(
    "splitter", [TimeSeriesSplit(), ShuffleSplit(3, test_size=0.5, random_state=0)]
)
def test_a_splitter_need_not_test_each_row_once(splitter):
    decided = fitted(cv=splitter).predict(NEW_X, sensitive_features=NEW_SEX)
    assert by_hand("independence", decided) > -0.04


@pytest.mark.parametrize("name", ["recall", "precision", "balanced_accuracy"])
def test_the_scorers_of_merit_are_scikit_learns(name):
    model = fitted()
    expected = getattr(metrics, f"{name}_score")(Y, model.predict(X, sensitive_features=SEX))
    assert scorer(name)(model, X, Y, sensitive_features=SEX) == expected


def test_a_group_without_the_rate_gives_no_score():
    with pytest.warns(UndefinedMetricWarning, match="undefined for X"):
        groups = np.where((Y == 0) & (X[:, 1] > 1), "X", SEX)
        model = LogisticRegression().fit(X, Y)
        assert np.isnan(scorer("equal_opportunity")(model, X, Y, sensitive_features=groups))


def test_the_scorer_refuses_to_tune_a_threshold():
    with pytest.raises(InputError, match="blind=True"):
        TunedThresholdClassifierCV(LogisticRegression(), scoring=scorer("independence")).fit(X, Y)


def test_weights_count_as_repeated_rows_and_a_prefit_estimator_is_untouched():
    estimator, weights = LogisticRegression().fit(NEW_X, NEW_Y), 1 + 2 * Y
    before, rows = estimator.coef_.copy(), np.repeat(np.arange(len(Y)), weights)
    weighted, repeated = (FairClassifier(estimator, prefit=True) for _ in range(2))
    weighted.fit(X, Y, sensitive_features=SEX, sample_weight=weights)
    repeated.fit(X[rows], Y[rows], sensitive_features=SEX[rows])
    assert weighted.rule_ == repeated.rule_ != fitted(estimator, prefit=True).rule_
    assert (estimator.coef_ == before).all()


def test_a_blind_rule_needs_no_groups_to_predict():
    assert by_hand("independence", fitted(blind=True, margin=0.2).predict(NEW_X)) > -0.24


def test_pipelines_cross_validation_and_searches_route_the_groups(routing):
    model = make_pipeline(StandardScaler(), FairClassifier(LogisticRegression(), cv=2))
    groups = {"sensitive_features": SEX}
    scoring = {name: scorer(name) for name in ("accuracy", "independence")}
    found = cross_validate(model, X, Y, scoring=scoring, cv=2, params=groups, error_score="raise")
    assert found["test_independence"].min() > -0.08
    by_default = cross_val_score(model[-1], X, Y, cv=2, params=groups)
    by_scorer = cross_val_score(model[-1], X, Y, cv=2, params=groups, scoring=scoring["accuracy"])
    assert by_default == pytest.approx(by_scorer)
    assert model.fit(X, Y, **groups).score(X, Y, **groups) == scoring["accuracy"](
        model, X, Y, **groups
    )
    grid = {"fairclassifier__margin": [0.5, 0.01]}
    search = GridSearchCV(model, grid, scoring=scoring, refit="independence", cv=2)
    assert search.fit(X, Y, **groups).best_params_ == {"fairclassifier__margin": 0.01}
    decisions = search.best_estimator_.predict(NEW_X, sensitive_features=NEW_SEX)
    score = scorer("independence")(search, NEW_X, NEW_Y, sensitive_features=NEW_SEX)
    assert score == pytest.approx(by_hand("independence", decisions))


def test_other_metadata_reaches_the_estimator_and_the_splitter(routing):
    estimator, weights = LogisticRegression().set_fit_request(sample_weight=True), 1 + 2 * Y
    model = make_pipeline(FairClassifier(estimator, cv=GroupKFold(2)))
    model.fit(X, Y, sensitive_features=SEX, sample_weight=weights, groups=np.arange(len(Y)) // 9)
    assert model[-1].estimator_.intercept_ == pytest.approx(estimator.fit(X, Y, weights).intercept_)


def test_a_frozen_estimator_survives_cross_validation(routing):
    model = FairClassifier(FrozenEstimator(LogisticRegression().fit(NEW_X, NEW_Y)), prefit=True)
    assert cross_val_score(model, X, Y, cv=2, params={"sensitive_features": SEX}).min() > 0.65


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: fitted(groups=None), "Give each person's group"),
        (lambda: fitted(groups=SEX[1:]), "lengths differ"),
        (lambda: fitted(groups=[None, *SEX[1:]]), "missing for 1 row"),
        (lambda: fitted(groups=np.ones(len(Y))), "one group only"),
        (lambda: fitted(groups=["X", *SEX[1:]]), "'X' has one outcome only"),
        (lambda: fitted(criterion="parity"), "must be one of"),
        (lambda: fitted(pos_label="yes"), "y holds 0"),
        (lambda: fitted().predict(X[:1], sensitive_features=["X"]), "never saw the group X"),
        (lambda: scorer("parity"), "must be one of"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call()


class WithGroups(FairClassifier):
    """scikit-learn's checks pass no groups, so this makes up two.

    In `fit` each has both outcomes. In `predict` a person's group follows from their score.
    """

    def predict(self, X, **_):
        check_is_fitted(self, "rule_")
        scores = self.estimator_.decision_function(X)
        groups = (scores * 10).astype(int) % 2
        return super().predict(X, sensitive_features=groups, ids=scores.round(4))

    def fit(self, X, y):
        labels = pd.Series(np.ravel(np.asarray(y)))
        return super().fit(X, y, sensitive_features=labels.groupby(labels).cumcount().values % 2)


@pytest.mark.parametrize("options", [{}, {"blind": True, "objective": "accuracy", "margin": 0.2}])
def test_scikit_learns_own_checks_pass(options):
    check_estimator(WithGroups(LogisticRegression(), cv=2, **options))
