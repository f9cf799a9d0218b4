import importlib
import tomllib
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import fairpath
from fairpath.advice.advising.marks import read_marks
from fairpath.advice.advising.reasons import explain
from fairpath.advice.advising.return_link import asking_orders, decode
from fairpath.advice.recommender import load_adviser
from fairpath.advice.starter.activities import ACTIVITIES, BY_NUMBER, FIRST_WORDING
from fairpath.advice.starter.facts import all_facts, model_card
from fairpath.core.head import softmax
from fairpath.core.interests import Ratings

ADVISER = load_adviser()


@pytest.fixture
def scripts(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "scripts/starter")
    return [importlib.import_module(name) for name in ("people", "recipe", "measuring", "links")]


def students(count, seed):
    """Synthetic students whose genders differ in a way that the starter was not balanced for."""
    rng = np.random.default_rng(seed)
    female = rng.random(count) < 0.5
    themes = {letter: rng.normal(3, 0.8, count) for letter in "RIASEC"}
    themes["E"] += 0.7 * female
    answers = {
        item: np.clip(np.rint(themes[item[0]] + rng.normal(0, 0.7, count)), 1, 5)
        for item in BY_NUMBER
    }
    return pl.DataFrame(
        {"id": range(count), "gender": np.where(female, "female", "male"), **answers}
    )


def gap_at_3(recommender, people):
    lists = recommender.recommend(people, k=3).table["major"].to_numpy().reshape(-1, 3)
    female = (people["gender"] == "female").to_numpy()
    return (
        sum(
            abs((lists[female] == major).mean() - (lists[~female] == major).mean())
            for major in np.unique(lists)
        )
        / 2
    )


def test_every_major_has_facts_and_every_programme_is_offered():
    assert set(fairpath.load().model.programmes) == set(all_facts())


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
    advice = ADVISER.advise({item: 5 if item[0] in themes else 2 for item in BY_NUMBER}, k=5)
    assert expected & {suggestion.major for suggestion in advice.recommendations}
    assert advice.recommendations[0].reasons[0].item[0] in themes
    assert not advice.says_little


def top_three(answers):
    return [suggestion.major for suggestion in ADVISER.advise(answers).recommendations[:3]]


def test_invented_raters_get_majors_that_a_counsellor_would_accept():
    """The key was written blind, and every miss counts."""
    accepted = []
    for rater in tomllib.loads(Path(__file__).with_name("raters.toml").read_text("utf-8")).values():
        answers = dict.fromkeys(BY_NUMBER, rater["usual"])
        for answer, kind in ((5, "enjoys"), (4, "likes"), (1, "dislikes")):
            answers |= dict.fromkeys(rater[kind], answer)
        accepted.append([major in rater["acceptable"] for major in top_three(answers)])
    assert np.mean(accepted, axis=0)[0] >= 0.9 and np.mean(accepted) >= 0.8


def test_whoever_enjoys_animals_most_is_shown_an_animal_major_and_a_reason_for_each():
    answers = decode(asking_orders(ADVISER), "2eb830ir173e3f8m8izzwg0v").answers
    cards = ADVISER.advise(answers).recommendations
    assert {"Animal Science", "Zoology", "Veterinary Medicine"} & {card.major for card in cards}
    assert all(card.reasons for card in cards) and "Physics" not in {card.major for card in cards}


@pytest.mark.parametrize("level", ["bachelor", "short", "any"])
def test_the_three_best_fits_come_first_and_every_lift_has_a_reason(level):
    table = fairpath.load().recommend(students(500, 1), level=level, explain=True).table
    kept, lifted = table.filter(pl.col("rank") <= 3), table.filter(role="lifted")
    assert table["rank"].max() == 5 and (kept["rank"] == kept["fit_rank"]).all()
    assert len(lifted) > 100 and lifted["reasons"].str.contains(" = [45] ").all()


@pytest.mark.parametrize(
    ("letters", "wanted"),
    [
        ("ddbbbb" * 4, "Engineering"),
        ("aaaaaeeaaaaaaaaaaaeaaaaa", "Engineering|Construction"),
        ("bbbdbbbbbebbbbbcbbbbbdbbbbbcbbbbbebbbbbebbbbbdbb", "Education"),
    ],
)
def test_answers_in_the_order_by_number_get_the_obvious_first_major(letters, wanted):
    answers = {
        item: "abcde".index(letter) + 1 for item, letter in zip(BY_NUMBER, letters, strict=False)
    }
    assert any(word in top_three(answers)[0] for word in wanted.split("|"))


def test_parts_add_up_to_the_logit_whatever_is_answered_and_marked():
    model = replace(fairpath.load().model, popularity=1)
    values = students(40, seed=2).select(model.items).to_numpy().copy()
    skipped = np.random.default_rng(0).random(values.shape) < np.linspace(0, 1, 40)[:, None]
    ratings = Ratings(model.items, np.where(skipped, np.nan, values), (1, 5))
    loves = ["music, dentist" if at % 2 or at > 20 else "" for at in range(40)]
    marks = read_marks(model, loves, ["animals" if typed else "" for typed in loves]).marks
    profiles = model.profile(ratings, marks=marks)
    ranking = model.rank(profiles, len(model.majors))
    logits = np.take_along_axis(model.base_logits(model.head, profiles), ranking.majors, axis=1)
    for explanation in explain(model, ratings, profiles, ranking.majors):
        logits[explanation.people] += explanation.parts.sum(axis=2)
    assert np.allclose(softmax(logits), ranking.scores, atol=1e-5)


def test_a_form_is_read_in_either_wording_and_a_changed_header_is_never_dropped_unsaid():
    people, starter = students(60, seed=4).drop("gender"), fairpath.load()
    expected = starter.recommend(people).table
    assert starter.recommend(people.rename(FIRST_WORDING)).table.equals(expected)

    changed = {"R6": "Repair a leaky sink", "A6": ACTIVITIES["A6"].replace("guitar", "violin")}
    found = starter.recommend(people.rename(ACTIVITIES | changed))
    assert found.table.equals(expected)
    assert sum("whose words differ" in note for note in found.notes) == 2

    lost = people.rename(ACTIVITIES | {"R6": "Stop water dripping in the kitchen"})
    found = starter.recommend(lost, report=True)
    assert any("match no question" in note and "dripping" in note for note in found.notes)
    assert "columns that match no question" in found.report.document.summary


def test_reasons_are_things_enjoyed_and_tell_the_three_apart():
    people = students(300, seed=3)
    table = fairpath.load().recommend(people, k=3, explain=True).table
    told = table.select(
        "id", told=pl.col("reasons").str.extract_all(r"[RIASEC]\d = \d").list.sort()
    )
    assert set(told["told"].explode().drop_nulls().str.slice(-1)) == {"4", "5"}
    assert (told.group_by("id").n_unique()["told"] == 1).mean() < 0.05
    first_only = fairpath.load().recommend(people, k=1, explain=True).table
    assert first_only["reasons"].equals(table.filter(rank=1)["reasons"])


def test_answers_that_say_little_are_remarked_in_the_table():
    people = pl.DataFrame(
        {
            "id": ["flat", "varied"],
            **{item: [1, 1 + at % 5] for at, item in enumerate(BY_NUMBER[:24])},
        }
    )
    table = fairpath.load().recommend(people, k=1, explain=True).table
    assert "General Studies" in table["remark"][0] and table["remark"][1] is None
    assert table["reasons"][0].startswith("No one thing that you enjoy")


@pytest.mark.parametrize(
    "asked",
    [BY_NUMBER[24:], BY_NUMBER[:12], BY_NUMBER[:36], BY_NUMBER[::2], sorted(BY_NUMBER)[:24]],
    ids=len,
)
def test_lists_are_balanced_for_the_questions_that_were_answered(shared, asked):
    people = pl.read_csv(shared / "riasec/items.csv").select("id", "gender", *asked).drop_nulls()
    themes = {item[0] for item in asked}
    assert gap_at_3(fairpath.load(), people) <= (0.08 if len(themes) == 6 else 0.11)


def test_a_calibrated_starter_keeps_its_credit_and_a_form_that_nobody_answered(tmp_path):
    starter = fairpath.load()
    starter.calibrate(students(600, seed=0).drop(BY_NUMBER[24:])).save(tmp_path / "m")
    model = fairpath.load(tmp_path / "m").model
    assert model.provenance.credit == starter.model.provenance.credit != ()
    long, before = model.question_forms[-1], starter.model.question_forms[-1]
    assert np.array_equal(long.offsets[-1].prices, before.offsets[-1].prices)
    assert model.takes_subjects
    assert (tmp_path / "m").stat().st_mode & 0o077 == 0


def test_calibrating_balances_each_form_for_new_people(cli, tmp_path):
    students(5000, seed=0).write_csv(tmp_path / "ours.csv")
    assert "With 24 answers" in cli("calibrate", "starter", "ours.csv", "-o", "m").stdout
    others = students(8000, seed=1)
    for people in (others, others.drop(BY_NUMBER[24:])):
        assert gap_at_3(fairpath.load(tmp_path / "m"), people) < 0.5 * gap_at_3(
            fairpath.load(), people
        )


def test_calibrating_on_a_small_cohort_keeps_the_balance_for_new_people(shared):
    visitors = pl.read_csv(shared / "riasec/visitors.csv").drop_nulls(BY_NUMBER)
    visitors = visitors.filter(pl.col("gender").is_in(["female", "male"]))
    ours, others = visitors.head(600), visitors.tail(-600)
    starter = fairpath.load()
    calibrated = starter.calibrate(ours)
    assert gap_at_3(calibrated, others) <= gap_at_3(starter, others) + 0.01
    assert "30,000 synthetic people" in repr(calibrated) and "flatters" in repr(calibrated)


def test_calibrating_by_other_groups_rests_on_the_cohort_alone_and_names_them():
    people = students(400, seed=0).with_columns(campus=pl.Series(["North", "South"] * 200))
    calibrated = fairpath.load().calibrate(people, group="campus")
    assert all(np.isfinite(lifts.bonuses).all() for lifts in calibrated.model.forms[0].offsets)
    assert "these people alone" in repr(calibrated)
    said = " ".join(calibrated.model.provenance.balance)
    assert "by campus, between these groups: North, South." in said and "women" not in said
    assert "takes no subjects" in repr(calibrated)
    with pytest.raises(fairpath.InputError, match="no subjects"):
        calibrated.recommend({"hobby": ["music"]}, loves="hobby")


def test_reasons_are_also_given_in_the_words_of_the_questions():
    table = fairpath.load().recommend(students(50, seed=0), explain=True).table
    told = table.filter(pl.col("reasons").str.contains(" = "))
    assert len(told) > 100
    for reasons, because in told.select("reasons", "because").iter_rows():
        items = [reason.split(" = ")[0] for reason in reasons.split("; ")]
        assert because == "; ".join(ACTIVITIES[item] for item in items)
    lifted = table.filter(role="lifted")["why"].unique().to_list()
    assert lifted == ["This fits you too, and we moved it up to widen your list."]


def test_calibrating_on_too_few_is_refused():
    with pytest.raises(fairpath.InputError, match="two groups of at least 100"):
        fairpath.load().calibrate(students(150, seed=0))


def test_the_recipe_holds_on_another_split_and_is_what_ships(shared, scripts):
    people, recipes, measuring, _ = scripts
    everyone = people.read_people(shared)
    training, test = people.split(everyone, visitors=1400, seed=11)
    held_out = {*test.raters["key"], *test.visitors["key"], *test.young["key"]}
    assert not held_out & {key for table in vars(training).values() for key in table["key"]}

    recipe = recipes.Recipe(**model_card()["recipe"])
    model = recipes.with_population(training, recipe).at_level()
    by_fit = measuring.model_ranker(replace(model, method="unaware"))
    forms = recipes.balanced_on_population(model, [model.forms[0], model.forms[3]])
    rank, short = measuring.model_ranker(replace(model, forms=forms)), recipes.ASKING_ORDER[:24]
    # The targets, less two standard errors of these few people.
    visitors, young = measuring.answering(test.visitors, short), measuring.typing(test.young)
    for answers, leeway in ((visitors, 0.065), (young, 0.1)):
        found = measuring.balance(rank, by_fit, answers, 5)
        assert found["gap"] <= found["chance"] + leeway and found["three_best_first"] == 1
        assert found["women_shown_tech"] >= 0.29 and found["most_shown_share"] <= 0.42
    found = measuring.balance(rank, by_fit, visitors, 3)
    assert found["gap"] <= 1.6 * found["chance"] and found["women_shown_engineering"] >= 0.175
    assert measuring.accuracy(rank, test, short, 5)["hit_at_10"] >= 0.5

    rebuilt, shipped = recipes.unbalanced(everyone, recipe), fairpath.load().model
    assert np.allclose(rebuilt.head.weights, shipped.head.weights, atol=0.02)
    assert np.allclose(rebuilt.subjects.head.weights, shipped.subjects.head.weights)
    assert rebuilt.terms == shipped.terms and rebuilt.instrument == shipped.instrument


def test_the_links_agree_with_onet_and_the_subjects_cover_its_areas(shared, scripts):
    links = scripts[-1]
    assert np.median(list(links.agreement_with_knowledge(shared)[0].values())) >= 0.9
    assert np.mean(np.array(list(links.agreement_with_areas(shared).values())) >= 2) >= 0.7
    areas = pl.read_csv(shared / "subjects/onet-area-occupations.csv")["area"]
    assert {area for about in links.ABOUT.values() for area in about["areas"]} == set(areas)
