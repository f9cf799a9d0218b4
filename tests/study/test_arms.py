"""The built-in arms differ in their use of gender alone. The people are synthetic."""

from pathlib import Path

import numpy as np
import pytest

from fairpath.advice.advising.adviser import Adviser
from fairpath.core.groups import Grouping
from fairpath.core.interests import Ratings
from fairpath.study.arms import BUILT_IN, arm_content, arm_model, published_share_of_women

PEOPLE = 400


@pytest.fixture(scope="module")
def contents():
    return {name: arm_content(name, Path(), {}) for name in BUILT_IN}


def ranked(content, gender, k=3):
    model = arm_model(content)
    answers = np.random.default_rng(0).integers(1, 6, (PEOPLE, len(model.items))).astype(float)
    grouping = Grouping((), ((gender,),), np.zeros(PEOPLE, dtype=int))
    return model.rank(model.profile(Ratings(model.items, answers, (1, 5)), grouping), k)


@pytest.mark.parametrize("gender", ["female", "male"])
@pytest.mark.parametrize("name", ["starter", "starter-matched", "starter-aware"])
def test_arms_share_the_first_place_the_fits_and_the_floor(contents, name, gender):
    shown, by_fit = (
        ranked(contents[name], gender),
        ranked(contents["starter-unaware"], gender, k=40),
    )
    assert (by_fit.fit_ranks == np.arange(1, 41)).all()
    assert (shown.majors[:, 0] == by_fit.majors[:, 0]).all()
    assert (shown.majors != by_fit.majors[:, :3]).any()
    assert (np.diff(shown.fit_ranks) > 0).all()
    assert np.allclose(shown.scores, np.take_along_axis(by_fit.scores, shown.fit_ranks - 1, axis=1))
    floor = arm_model(contents["starter"]).subjects.focused_floor
    assert (shown.scores[:, 2] >= floor * by_fit.scores[:, 2] - 1e-9).all()


@pytest.mark.parametrize("level", ["bachelor", "short", "any"])
def test_the_default_arms_steer_apart_and_fit_everyone_within_two_points(contents, level):
    rng, names = np.random.default_rng(1), ("starter", "starter-matched", "starter-unaware")
    models = [arm_model(contents[name], level) for name in names]
    items, subjects = models[0].items, models[0].subjects
    answers = Ratings(items, rng.integers(1, 6, (PEOPLE, len(items))).astype(float), (1, 5))
    marks = np.zeros((PEOPLE, len(subjects.topics)), dtype=np.int8)
    marks[:, : len(subjects.names)] = rng.choice(
        3, (PEOPLE, len(subjects.names)), p=(0.9, 0.05, 0.05)
    )
    is_man = np.arange(PEOPLE) % 2
    grouping = Grouping((), (("female",), ("male",)), is_man)
    balanced, steered, best = (m.rank(m.profile(answers, grouping, marks), 3) for m in models)

    difference = (steered.scores - balanced.scores).sum(axis=1) / best.scores.sum(axis=1)
    assert np.abs(difference).max() <= 0.02 + 1e-6
    women = published_share_of_women(arm_model(contents["starter"], "any"))
    women = dict(zip(arm_model(contents["starter"], "any").majors, women, strict=True))
    shares = np.array([women[major] for major in models[0].majors])
    towards_women = (shares[steered.majors] - shares[balanced.majors]).mean(axis=1)
    assert towards_women[is_man == 0].mean() > 0.05 and towards_women[is_man == 1].mean() < -0.05


def test_other_genders_get_the_balanced_list_from_the_aware_arm(contents):
    assert (
        ranked(contents["starter-aware"], "other").majors
        == ranked(contents["starter"], "other").majors
    ).all()


def test_arms_ask_the_same_and_give_the_same_reason_for_a_major(contents):
    advisers = [Adviser(arm_model(content)) for content in contents.values()]
    assert all(adviser.questions == advisers[0].questions for adviser in advisers)
    answers = {question.item: 1 + at % 5 for at, question in enumerate(advisers[0].questions)}
    assert (
        len({a.advise(answers, group="male").recommendations[0].reasons[0] for a in advisers}) == 1
    )


@pytest.mark.parametrize("kept", ["starter-matched", "starter-aware", "starter-unaware"])
def test_the_starter_is_recovered_from_any_pinned_arm(contents, kept):
    recovered = arm_content("starter", Path(), {kept: contents[kept]})
    assert (
        ranked(recovered, "male").majors == ranked(contents["starter"], "male").majors
    ).mean() > 0.99
