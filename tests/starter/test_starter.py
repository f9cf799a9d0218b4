import importlib
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import fairpath
from fairpath.api.advising import load_adviser
from fairpath.starter.facts import facts_about, model_card
from fairpath.starter.questions import ASKING_ORDER


@pytest.fixture
def scripts(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "starter")
    return [importlib.import_module(name) for name in ("people", "recipe", "measuring")]


def students(count, seed):
    """Synthetic students whose genders differ in a way that the starter was not balanced for."""
    rng = np.random.default_rng(seed)
    female = rng.random(count) < 0.5
    themes = {letter: rng.normal(3, 0.8, count) for letter in "RIASEC"}
    themes["E"] += 0.7 * female
    answers = {item: np.clip(np.rint(themes[item[0]] + rng.normal(0, 0.7, count)), 1, 5) for item in ASKING_ORDER}
    return pl.DataFrame({"id": range(count), "gender": np.where(female, "female", "male"), **answers})


def gap_at_3(recommender, people):
    lists = recommender.recommend(people).table["major"].to_numpy().reshape(-1, 3)
    female = (people["gender"] == "female").to_numpy()
    return (
        sum(abs((lists[female] == major).mean() - (lists[~female] == major).mean()) for major in np.unique(lists)) / 2
    )


def test_every_major_has_facts():
    majors = fairpath.load().model.majors
    assert len(majors) >= 70 and all(map(facts_about, majors))


@pytest.mark.parametrize(
    ("themes", "expected"),
    [
        ("A", {"Music", "Fine Arts", "Theater"}),
        ("C", {"Accounting"}),
        ("I", {"Biology"}),
        ("R", {"Mechanical Engineering"}),
    ],
)
def test_clear_interests_get_the_obvious_majors(themes, expected):
    advice = load_adviser().advise({item: 5 if item[0] in themes else 2 for item in ASKING_ORDER}, k=5)
    assert expected & {suggestion.major for suggestion in advice.recommendations}
    assert advice.recommendations[0].reasons[0].item[0] in themes
    assert not advice.says_little


def test_calibrating_balances_each_form_for_new_people(cli, tmp_path):
    students(5000, seed=0).write_csv(tmp_path / "ours.csv")
    assert "With 24 answers" in cli("calibrate", "starter", "ours.csv", "-o", "m").stdout
    others = students(8000, seed=1)
    for people in (others, others.drop(ASKING_ORDER[24:])):
        assert gap_at_3(fairpath.load(tmp_path / "m"), people) < 0.4 * gap_at_3(fairpath.load(), people)


def test_calibrating_on_too_few_is_refused():
    with pytest.raises(fairpath.InputError, match="two groups of at least 100"):
        fairpath.load().calibrate(students(150, seed=0))


def test_the_recipe_holds_on_another_split_and_is_what_ships(shared, scripts):
    people, recipes, measuring = scripts
    everyone = people.read_people(shared)
    training, test = people.split(everyone, visitors=1400, seed=11)
    held_out = {*test.graduates["key"], *test.visitors["key"]}
    assert not held_out & {key for table in vars(training).values() for key in table["key"]}

    recipe = recipes.Recipe(**model_card()["recipe"])
    found = measuring.measure(measuring.model_ranker(recipes.build(training, recipe)), test)
    assert found["hit_at_10"] >= 0.33
    for form in (found["short"], found["long"]):
        assert form["gap_at_3"] <= 2 * form["chance_at_3"]
        assert form["most_shown_share"] <= 0.35 and form["majors_shown"] >= 50

    rebuilt, shipped = (
        model.recommend(students(300, 0), k=1).table for model in (recipes.build(everyone, recipe), fairpath.load())
    )
    assert (rebuilt["major"] == shipped["major"]).mean() > 0.9
