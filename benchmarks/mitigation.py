"""Fair thresholds against Fairlearn, error-parity and OxonFair, and `decide` on large files.

Name the parts to run (accuracy, speed, deciding), or none for all.
Needs `pip install fairlearn error-parity ecos oxonfair`. Exits with 1 if a target is missed.
"""

import logging
import sys
from dataclasses import dataclass
from functools import partial
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from timeit import timeit

import numpy as np
import pandas as pd
import polars as pl
from measuring import DATA, FAIRPATH, run
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.model_selection import train_test_split
from threadpoolctl import threadpool_limits

import fairpath

SPLITS, MARGIN, MOST_BEHIND = 30, 0.01, 0.002
ROWS, RUNS, LEAST_SPEED_UP, MOST_SECONDS = 1_000_000, 7, 8, 1
CRITERIA = ("independence", "four_fifths", "equal_opportunity", "predictive_equality", "separation")
OBJECTIVES = ("accuracy", "balanced_accuracy", "costs")  # no peer keeps the number selected
COSTS = (1, 3)  # of a false positive and a false negative
FOUR_FIFTHS, MOST_MEGABYTES = 0.8, 600


@dataclass(frozen=True)
class People:
    scores: np.ndarray  # (people, 1)
    truth: np.ndarray
    groups: np.ndarray


class GivenScores(ClassifierMixin, BaseEstimator):
    """Hands every tool the same scores."""

    def fit(self, X=None, y=None):
        self.classes_ = np.array([0, 1])
        return self

    def predict_proba(self, X):
        scores = np.asarray(X)[:, 0]
        return np.column_stack([1 - scores, scores])

    def predict(self, X):
        return (np.asarray(X)[:, 0] > 0.5).astype(int)


def costs(objective, truth):
    return {
        "accuracy": (1, 1),
        "balanced_accuracy": (truth.mean(), 1 - truth.mean()),
        "costs": COSTS,
    }[objective]


def ours(people, criterion, objective):
    aim = {"costs": COSTS} if objective == "costs" else {"objective": objective}
    model = fairpath.FairClassifier(
        GivenScores().fit(), criterion=criterion, margin=MARGIN, prefit=True, **aim
    )
    model.fit(people.scores, people.truth, sensitive_features=people.groups)
    return lambda new: model.predict(
        new.scores, sensitive_features=new.groups, ids=np.arange(len(new.truth))
    )


def fairlearn(people, criterion, objective):
    from fairlearn.postprocessing import ThresholdOptimizer

    constraint = {
        "independence": {"constraints": "demographic_parity", "tol": MARGIN},
        "equal_opportunity": {"constraints": "true_positive_rate_parity", "tol": MARGIN},
        "predictive_equality": {"constraints": "false_positive_rate_parity", "tol": MARGIN},
        "separation": {"constraints": "equalized_odds"},  # it allows no margin here
    }[criterion]
    model = ThresholdOptimizer(
        estimator=GivenScores().fit(),
        prefit=True,
        predict_method="predict_proba",
        objective=f"{objective}_score",
        **constraint,
    )
    model.fit(people.scores, people.truth, sensitive_features=people.groups)
    return lambda new: model.predict(new.scores, sensitive_features=new.groups, random_state=0)


def error_parity(people, criterion, objective):
    from error_parity import RelaxedThresholdOptimizer

    constraint = {
        "independence": "demographic_parity",
        "equal_opportunity": "true_positive_rate_parity",
        "predictive_equality": "false_positive_rate_parity",
        "separation": "equalized_odds",
    }[criterion]
    false_positive, false_negative = costs(objective, people.truth)
    model = RelaxedThresholdOptimizer(
        predictor=lambda scores: scores[:, 0],
        constraint=constraint,
        tolerance=MARGIN,
        false_pos_cost=false_positive,
        false_neg_cost=false_negative,
    )
    model.fit(people.scores, people.truth, group=people.groups)
    return lambda new: model.predict(new.scores, group=new.groups)


def oxonfair(people, criterion, objective):
    from oxonfair import DataDict, FairPredictor
    from oxonfair import group_metrics as metrics

    def as_dict(some):
        return DataDict(some.truth, some.scores, some.groups)

    constraint = {
        "independence": metrics.demographic_parity,
        "four_fifths": metrics.disparate_impact,
        "equal_opportunity": metrics.equal_opportunity,
        "predictive_equality": metrics.false_pos_rate.diff,
        "separation": metrics.equalized_odds_max,
    }[criterion]
    model = FairPredictor(GivenScores().fit(), as_dict(people))
    aim = (
        metrics.Utility([0, *COSTS, 0], "Cost")
        if objective == "costs"
        else getattr(metrics, objective)
    )
    model.fit(aim, constraint, FOUR_FIFTHS if criterion == "four_fifths" else MARGIN)
    return lambda new: model.predict(as_dict(new))


def unmended(people, criterion, objective):
    return lambda new: new.scores[:, 0] > 0.5


def gap(criterion, decisions, people):
    """For the 80% rule, the lowest selection rate over the highest."""

    def rates(among):
        return pd.Series(decisions[among]).groupby(people.groups[among]).mean()

    selection = rates(slice(None))
    true_gap, false_gap = (np.ptp(rates(people.truth == truth)) for truth in (1, 0))
    return {
        "independence": np.ptp(selection),
        "four_fifths": selection.min() / selection.max(),
        "equal_opportunity": true_gap,
        "predictive_equality": false_gap,
        "separation": max(true_gap, false_gap),
    }[criterion]


def scored_splits(features, truth, groups):
    """40% of people train the model, 30% choose the thresholds, and 30% measure them."""
    features = pd.get_dummies(features).to_numpy(float)
    truth, groups = truth.to_numpy(int), pd.factorize(groups)[0]
    for seed in range(SPLITS):
        train, rest = train_test_split(np.arange(len(truth)), train_size=0.4, random_state=seed)
        model = HistGradientBoostingClassifier(max_iter=50, max_depth=5, random_state=seed)
        scores = model.fit(features[train], truth[train]).predict_proba(features)[:, 1:]
        yield [People(scores[part], truth[part], groups[part]) for part in np.array_split(rest, 2)]


def merit(objective, decisions, truth):
    """The share of right decisions, with each person weighted by the cost of a wrong one."""
    return np.average(decisions == truth, weights=np.take(costs(objective, truth), truth))


def peers_of(objective, criterion):
    if criterion == "four_fifths":
        return [oxonfair]
    if objective == "costs":
        return [error_parity, oxonfair]
    return [fairlearn, error_parity, oxonfair]


def compare(title, splits):
    print(f"\n{title}: held-out means of {SPLITS} splits, every tool asked for a gap of {MARGIN}")
    print("Each figure is the objective's, and then the gap, or the ratio for four_fifths.")
    met = []
    for objective, criterion in product(OBJECTIVES, CRITERIA):
        peers, found = peers_of(objective, criterion), {}
        for tool in (unmended, ours, *peers):
            figures = []
            for choosing, new in splits:
                decisions = np.asarray(tool(choosing, criterion, objective)(new), dtype=int)
                figures.append(
                    [merit(objective, decisions, new.truth), gap(criterion, decisions, new)]
                )
            found[tool] = np.mean(figures, axis=0)
        print(
            f"{objective}, {criterion}:",
            *(f"{t.__name__} {a:.4f} ({g:.3f})" for t, (a, g) in found.items()),
        )
        lead = found[ours][0] - max(found[peer][0] for peer in peers)
        met.append(judged(f"{lead:+.4f} against the best peer", lead >= -MOST_BEHIND))
    for criterion, tool in product(CRITERIA, (unmended, ours)):
        figures = []
        for choosing, new in splits:
            selected = tool(choosing, criterion, "same_number")(new)
            figures.append(
                [selected.mean(), selected[new.truth == 1].mean(), gap(criterion, selected, new)]
            )
        share, found, mean_gap = np.mean(figures, axis=0)
        print(
            f"same_number, {criterion}: {tool.__name__} selects {share:.3f}, finds {found:.3f} ({mean_gap:.3f})"
        )
    return all(met)


def judged(figure, met):
    print(f"  {figure}: {'met' if met else 'MISSED'}", flush=True)
    return met


def accuracy():
    adult, compas = (pd.read_csv(DATA / "audit" / name) for name in ("adult.csv", "compas.csv"))
    compas = compas[compas["race"].isin(["African-American", "Caucasian"])]
    income, reoffended = adult.pop("income") == ">50K", compas.pop("two_year_recid")
    cases = {
        "Adult by sex": scored_splits(adult, income, adult["sex"]),
        "COMPAS by its two largest races": scored_splits(compas, reoffended, compas["race"]),
    }
    met = [compare(title, list(splits)) for title, splits in cases.items()]
    return all(met)


def synthetic_people(group_count):
    random = np.random.default_rng(0)
    groups = random.integers(group_count, size=ROWS)
    scores = 1 / (1 + np.exp(-random.normal(groups / group_count - 1, 1.5)))
    return People(scores[:, None], (random.random(ROWS) < scores).astype(int), groups)


def speed():
    def seconds(*fits):
        """Each one's quickest run. They take turns, so that other work disturbs them alike."""
        return np.min([[timeit(fit, number=1) for fit in fits] for _ in range(RUNS)], axis=0)

    print(f"\nFitting on {ROWS:,} synthetic rows, whose scores all differ: best of {RUNS} runs")
    five, twenty, met = synthetic_people(5), synthetic_people(20), []
    for criterion in ("independence", "equal_opportunity", "separation"):
        objectives = "same_number", "accuracy"
        *own, peer = seconds(
            *(partial(ours, five, criterion, objective) for objective in objectives),
            partial(error_parity, five, criterion, "accuracy"),
        )
        for objective, time in zip(objectives, own, strict=True):
            figure = f"{criterion}, {objective}: {time:.3f} s, error-parity {peer:.3f} s, {peer / time:.1f}×"
            met.append(judged(figure, peer >= LEAST_SPEED_UP * time))
        [many] = seconds(partial(ours, twenty, criterion, "same_number"))
        met.append(judged(f"{criterion}, 20 groups: {many:.3f} s", many < MOST_SECONDS))
    return all(met)


def deciding(millions=35):
    """Scores have one decimal, so that about a tenth of the people are decided by lot."""
    people = synthetic_people(5)
    million = pl.DataFrame(
        {"group": people.groups, "score": people.scores[:, 0].round(1), "good": people.truth}
    )
    rows = pl.concat([million.lazy()] * millions).with_row_index("id")
    print(f"\nDeciding for {millions} million synthetic people")
    met = []
    with TemporaryDirectory() as folder:
        rule, options = (
            Path(folder, "rule.json"),
            {"score": "score", "truth": "good", "threshold": 0.5},
        )
        fairpath.mitigate(rows.head(ROWS).collect(), group="group", **options).rule.save(rule)
        for kind in ("csv", "parquet"):
            table, decided = (Path(folder, f"{name}.{kind}") for name in ("table", "decided"))
            getattr(rows, f"sink_{kind}")(table)
            cost = run(*FAIRPATH, "decide", table, "--rule", rule, "-o", decided)
            met.append(judged(f"{kind}: {cost}", cost.megabytes < MOST_MEGABYTES))
    return all(met)


if __name__ == "__main__":
    logging.disable(logging.WARNING)  # the peers' remarks on each fit
    parts = {"accuracy": accuracy, "speed": speed, "deciding": deciding}
    with threadpool_limits(1):
        results = [parts[name]() for name in sys.argv[1:] or parts]
    sys.exit(not all(results))
