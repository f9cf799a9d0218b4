import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import ndcg_score

import fairpath
from fairpath.core.accuracy import accuracy, tie_credit
from fairpath.core.splits import hold_out, k_folds


@given(st.integers(0, 10_000), st.integers(1, 8))
def test_ndcg_matches_scikit_learn_ties_included(seed, k):
    rng = np.random.default_rng(seed)
    fits, own = rng.integers(4, size=(20, 8)).astype(float), rng.integers(8, size=20)
    ours = accuracy(tie_credit(fits, np.argsort(-fits), own), own, k).ndcg.value
    assert ours == pytest.approx(ndcg_score(np.eye(8)[own], fits, k=k))


@given(st.lists(st.integers(-1, 5), min_size=10, max_size=200), st.integers(2, 10))
def test_folds_test_everyone_once(strata, folds):
    strata = np.array(strata)
    assert sorted(np.concatenate(k_folds(strata, folds, 0))) == list(range(len(strata)))
    assert abs(len(hold_out(strata, 0.3, 0)[0]) - 0.3 * len(strata)) <= 0.5 + 1e-9


def cohort(train, test):
    majors = [*train, *test]
    return pl.DataFrame(
        {
            "major": majors,
            "q": np.arange(len(majors)) % 5 + 1,
            "split": ["train"] * len(train) + ["test"] * len(test),
        }
    )


def test_seventeen_tied_classes_hit_five_in_seventeen():
    people = cohort([f"m{n:02}" for n in range(17)] * 3, ["m00"] * 4)
    result = fairpath.evaluate(people, interests="q", method="popular", split="split").result
    assert result.methods["popular"].accuracy[5].hit_rate.value == pytest.approx(5 / 17)


def test_a_major_absent_from_training_is_a_miss():
    people = cohort(["a", "b"] * 5, ["a", "new", "new", "new"])
    result = fairpath.evaluate(people, interests="q", method="unaware", split="split").result
    found = result.methods["unaware"].accuracy[20]
    assert (found.hit_rate.value, found.hit_rate_over_majors.value) == (0.25, 0.5)


def test_figures_are_those_of_a_model_trained_without_the_test_people(raters):
    people = raters.with_columns(split=pl.Series(["train"] * 1600 + ["test"] * 800))
    found = fairpath.evaluate(
        people, interests="Q1:Q16", method="fair", split="split"
    ).result.methods["fair"]
    test = people.tail(800)
    every = fairpath.train(people.head(1600), interests="Q1:Q16").recommend(test, k=99).table
    every = every.join(test.select("id", "gender", own="major"), on="id")
    top = every.filter(pl.col("rank") <= 3)
    hits = top.filter(pl.col("major") == pl.col("own"))
    assert found.accuracy[3].ndcg.value == pytest.approx(
        (1 / np.log2(hits["rank"].to_numpy() + 1)).sum() / 800
    )

    sizes = dict(test["gender"].value_counts().rows())
    rates = top.pivot(
        "gender", index="major", values="rank", aggregate_function="len"
    ).with_columns(pl.col(gender) / size for gender, size in sizes.items())
    assert found.gap[3].value == pytest.approx((rates["female"] - rates["male"]).abs().sum() / 6)
    ratios = rates.select("major", pl.min_horizontal(*sizes) / pl.max_horizontal(*sizes))
    assert {entry.major: entry.ratio for entry in found.tables[0].exposure} == pytest.approx(
        dict(ratios.rows())
    )

    means = every.pivot("gender", index="major", values="score", aggregate_function="mean")
    assert found.u_par == pytest.approx((means["female"] - means["male"]).abs().mean())

    minority = test.filter(2 * pl.len().over("major", "gender") < pl.len().over("major"))
    assert found.minority_hit_rate.value == pytest.approx(
        minority["id"].is_in(hits["id"].to_list()).mean()
    )


def test_real_ratings_are_balanced_at_little_cost(shared):
    compared = ["fair", "parity", "unaware"]
    methods = fairpath.evaluate(
        shared / "riasec/items.csv", method=compared, folds=5, seed=7
    ).result.methods
    fair, parity = methods["fair"], methods["parity"]
    assert fair.accuracy[3].ndcg.value >= 0.652 and fair.accuracy[3].ndcg_over_majors.value >= 0.42
    assert fair.gap[3].value <= 0.012 and fair.closest_fit.first.value == 1
    assert not any(entry.hidden for entry in fair.tables[0].kept_exposure)
    assert (
        parity.accuracy[3].ndcg.value >= 0.630 and parity.accuracy[3].ndcg_over_majors.value >= 0.40
    )
    assert (
        parity.gap[1].value <= 0.030
        and parity.gap[3].value <= 0.012
        and parity.gap[5].value <= 0.010
    )
    assert methods["unaware"].gap[3].value > 0.2


def test_real_likes_are_balanced_at_little_cost(shared):
    folder = shared / "movielens-1m"
    methods = fairpath.evaluate(
        folder / "people.csv",
        likes=folder / "likes.parquet",
        major="occupation",
        split="split",
        popularity=1,
    ).result.methods
    assert methods["popular"].accuracy[5].ndcg.value == pytest.approx(0.370, abs=0.001)
    assert methods["fair"].accuracy[5].ndcg.value >= 0.42
    assert methods["fair"].gap[3].value <= 2 * methods["fair"].gap[3].chance


def test_probes_find_the_group_in_plain_vectors_and_lists_but_hardly_after_debiasing(raters):
    methods = fairpath.evaluate(raters, interests="Q1:Q16", folds=2).result.methods
    assert (
        methods["unaware"].vector_probe.linear.low
        > 0.65
        > methods["projection"].vector_probe.linear.high
    )
    assert (
        methods["aware"].list_probe.linear.low > 0.7 > 0.6 > methods["fair"].list_probe.linear.high
    )
