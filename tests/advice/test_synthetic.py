import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from fairpath.advice.datasets.synthetic import simulate
from fairpath.errors import InputError


def interests(data):
    if data.likes is None:
        return data.people.select(r"^Q\d+$").to_numpy().astype(float)
    person, item = (data.likes[column].rank("dense").to_numpy() - 1 for column in ["id", "item"])
    matrix = np.zeros((len(data.people), item.max() + 1))
    matrix[person, item] = 1
    return matrix / matrix.sum(axis=1, keepdims=True)


def test_ratings():
    data = simulate(people=1000, items=3, majors=7)
    assert data.people.columns == ["id", "gender", "major", "synthetic", "Q1", "Q2", "Q3"]
    assert np.unique(interests(data)).tolist() == [1, 2, 3, 4, 5]
    assert dict(data.people["gender"].value_counts().rows()) == {"female": 600, "male": 400}
    assert data.people["major"].n_unique() == 7


def test_the_seed_decides():
    first, again, other = (simulate(people=50, likes=300, seed=seed) for seed in [1, 1, 2])
    assert first.people.equals(again.people) and first.likes.equals(again.likes)
    assert not first.likes.equals(other.likes)


@pytest.mark.parametrize("likes", [None, 120_000])
@pytest.mark.parametrize("effect", [0, 1])
def test_gender_matters_only_with_an_effect(likes, effect):
    data = simulate(people=4000, items=120, likes=likes, gender_effect=effect)
    gender, major, x = (
        data.people["gender"].to_numpy(),
        data.people["major"].to_numpy(),
        interests(data),
    )
    by_major = stats.chi2_contingency(stats.contingency.crosstab(gender, major).count).pvalue
    for name in set(major):  # so that any difference in interests is not just one in majors
        x[major == name] -= x[major == name].mean(axis=0)
    by_interest = (
        stats.ttest_ind(x[gender == "female"], x[gender == "male"]).pvalue.min() * x.shape[1]
    )
    assert (by_major < 0.001, by_interest < 0.001) == (effect > 0, effect > 0)


@pytest.mark.parametrize("likes", [None, 200_000])
def test_interests_predict_the_major_but_not_perfectly(likes):
    data = simulate(people=3000, items=48 if likes is None else 1000, likes=likes)
    x = interests(data)
    x = np.column_stack([stats.zscore(x), np.ones(len(x))])
    major = data.people["major"].to_dummies().to_numpy()
    weights = np.linalg.solve(
        x[:2000].T @ x[:2000] + 2000 * np.eye(x.shape[1]), x[:2000].T @ major[:2000]
    )
    accuracy = np.mean((x[2000:] @ weights).argmax(axis=1) == major[2000:].argmax(axis=1))
    assert 1.3 * major.mean(axis=0).max() < accuracy < 0.75


def test_likes_are_long_tailed_and_cover_nearly_everything():
    data = simulate(people=3300, items=28_000, likes=700_000, majors=276)
    majors, items, activity = (
        column.unique_counts()
        for column in [data.people["major"], data.likes["item"], data.likes["id"]]
    )
    assert len(majors) == 276 and majors.min() >= 3 and len(items) > 0.98 * 28_000
    for counts in [majors, items, activity]:
        assert counts.max() > 10 * counts.median()
    assert data.likes.n_unique() == 700_000


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.integers(1, 20), st.integers(1, 60), st.floats(0, 1))
def test_everyone_has_likes_and_they_are_distinct(people, items, density):
    likes = max(people, round(density * people * items))
    data = simulate(people=people, items=items, likes=likes)
    assert len(data.likes) == data.likes.n_unique() == likes
    assert data.likes.select(pl.col("id").unique(maintain_order=True)).equals(
        data.people.select("id")
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"people": 0}, "people must be"),
        ({"majors": 2.5}, "majors must be"),
        ({"seed": -1}, "seed must be"),
        ({"gender_effect": float("nan")}, "gender effect"),
        ({"likes": 481}, "from 10 to 480 likes"),
        ({"people": 10**7}, "fewer people"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(InputError, match=message):
        simulate(**{"people": 10, **arguments})
