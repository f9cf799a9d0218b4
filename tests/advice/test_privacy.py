"""What someone who holds model files can learn about the people behind them. The people are synthetic."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fairpath.advice.datasets.synthetic import simulate
from fairpath.advice.options import Settings
from fairpath.advice.training.cohort import read_cohort
from fairpath.advice.training.trainer import Trainer
from fairpath.core import coarse, head
from fairpath.core import linear_encoders as linear
from fairpath.core.coarse import coarse_shares, coarsen
from fairpath.tables.reading import read_table

PEOPLE = 300


@pytest.fixture(scope="module")
def answers():
    people = simulate(people=1000, majors=6, items=48, seed=3).people
    return read_cohort(read_table(people), interests="Q1:Q48", groups=["gender"])


@pytest.fixture(scope="module")
def likes(likers):
    return read_cohort(read_table(likers.people), likes=read_table(likers.likes))


def fit(cohort, people, method="unaware"):
    return Trainer(cohort.take(people), Settings()).fit(method)


def pairs(cohort, method="unaware"):
    """Models without and with one more person, and that person."""
    for seed in range(20):
        people = np.random.default_rng(seed).permutation(len(cohort))[: PEOPLE + 1]
        yield (
            fit(cohort, people[:-1], method),
            fit(cohort, people, method),
            cohort.take(people[-1:]),
        )


def recovered(cohort, stored, method="unaware"):
    """The share of the variance of the extra person's answers that the change in a stored figure explains."""
    shares = []
    for before, after, extra in pairs(cohort, method):
        change = stored(after, extra) - stored(before, extra)
        truth = before.encoder.encode(extra.interests)[0]
        shares.append(np.corrcoef(change, truth)[0, 1] ** 2 if change.any() else 0)
    return np.mean(shares)


def means(model, _):
    return model.encoder.centres


def own_weights(model, person):
    return model.head.weights[:, model.majors.index(person.majors[person.major_codes[0]])]


def direction(model, _):
    found = model.directions[0]
    return found * np.sign(found[np.abs(found).argmax()])


@pytest.mark.parametrize(
    ("stored", "module", "method"),
    [(means, linear, "unaware"), (own_weights, head, "unaware"), (direction, coarse, "projection")],
)
def test_subtracting_two_models_does_not_give_back_anyones_answers(
    answers, stored, module, method, monkeypatch
):
    assert recovered(answers, stored, method) < 0.3
    monkeypatch.setattr(module, "coarsen", lambda values, _: values)
    assert recovered(answers, stored, method) > 0.6


def test_shares_seldom_name_the_extra_persons_major(answers):
    changed = [
        not np.array_equal(before.shares, after.shares) for before, after, _ in pairs(answers)
    ]
    assert np.mean(changed) < 0.4


def completion(model, cohort, people):
    """Of five guesses from half of each person's likes, the share that are in the other half."""
    liked = model.view(cohort.interests.take(people)).matrix.toarray() > 0
    shown = liked & (np.random.default_rng(0).random(liked.shape) < 0.5)
    rarity, basis = model.encoder.rarity, model.encoder.basis
    scores = np.where(shown, -np.inf, (shown * rarity) @ basis @ basis.T / rarity)
    return np.take_along_axis(liked & ~shown, np.argsort(-scores)[:, :5], axis=1).mean()


def test_a_members_likes_are_little_easier_to_complete_than_an_outsiders(likes, monkeypatch):
    def advantage():
        members, outsiders = np.split(np.arange(len(likes)), [PEOPLE])
        model = fit(likes, members)
        return completion(model, likes, members) - completion(model, likes, outsiders)

    assert advantage() < 0.1
    monkeypatch.setattr(linear, "_PEOPLE_A_DIMENSION", 10)
    assert advantage() > 0.2


def test_rarities_seldom_name_the_extra_persons_likes(likes):
    named = []
    for before, after, extra in pairs(likes):
        rarity = after.encoder.rarity[[after.items.index(item) for item in before.items]]
        named += list((rarity < before.encoder.rarity)[before.view(extra.interests).matrix.indices])
    assert np.mean(named) < 0.15


@given(st.floats(-1e3, 1e3), st.floats(1e-3, 1e2))
def test_rounding_moves_a_figure_by_less_than_the_step(value, step):
    assert abs(coarsen(np.array([value]), step)[0] - value) < 0.71 * step


@given(st.lists(st.integers(1, 10**6), min_size=2, max_size=30))
def test_rounded_shares_are_positive_and_sum_to_one(counts):
    shares = coarse_shares(np.array(counts))
    assert shares.min() > 0 and shares.sum() == pytest.approx(1)
