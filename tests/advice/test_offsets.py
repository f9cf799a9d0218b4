"""The guarantee itself, on held-out people, with the unaware method as the positive control."""

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fairpath
from fairpath.advice.datasets.synthetic import simulate
from fairpath.core.head import Head
from fairpath.core.reranking.leaning import Leaning
from fairpath.core.reranking.lifts import Lifts
from fairpath.core.reranking.shortlist import best_fits


@pytest.fixture(scope="module")
def people():
    made = simulate(people=12_000, majors=14, items=20, seed=3).people
    noise = np.random.default_rng(0).normal(size=len(made))
    return made.with_columns(
        campus=pl.when(pl.col("Q1") - pl.col("Q2") + 2 * noise > 0)
        .then(pl.lit("east"))
        .otherwise(pl.lit("west"))
    )


def test_parity_balances_every_rank_in_each_column_and_their_intersection(people):
    methods = fairpath.evaluate(
        people,
        interests="Q1:Q20",
        group=["gender", "campus"],
        method=["parity", "unaware"],
        folds=3,
    ).result.methods
    for fair, unaware in zip(methods["parity"].tables, methods["unaware"].tables, strict=True):
        assert max(pair.gap[3].value / pair.gap[3].chance for pair in unaware.pairs) > 4
        for k in (1, 3, 5, 10):
            assert (
                max(pair.gap[k].value for pair in fair.pairs)
                < max(pair.gap[k].value for pair in unaware.pairs) / 3
            )


def test_fair_balances_the_top_three_in_each_column_and_their_intersection(people):
    methods = fairpath.evaluate(
        people, interests="Q1:Q20", group=["gender", "campus"], method=["fair", "unaware"], folds=3
    ).result.methods
    for fair, unaware in zip(methods["fair"].tables, methods["unaware"].tables, strict=True):
        worst, unbalanced = (
            max(pair.gap[3].value for pair in table.pairs) for table in (fair, unaware)
        )
        assert worst < unbalanced / 2.5  # first places stay as they are
        assert not any(entry.hidden for entry in fair.kept_exposure)


def test_fair_keeps_the_closest_fit_first_and_the_floor_and_goes_on_by_fit(people):
    model = fairpath.train(people.head(4000), interests="Q1:Q20")
    table = model.recommend(people.tail(2000), k=14, explain=True).table
    scores, fit_ranks = (
        table[column].to_numpy().reshape(-1, 14) for column in ("score", "fit_rank")
    )
    assert (fit_ranks[:, 0] == 1).all()
    assert (np.diff(fit_ranks[:, :3]) > 0).all() and (np.diff(fit_ranks[:, 3:]) > 0).all()
    assert (scores[:, 2] >= 0.2 * np.sort(scores)[:, -3]).all()
    lifted = (table["rank"] <= 3) & (table["fit_rank"] > 3)
    assert lifted.sum() > 0 and (table["role"] == "lifted").equals(lifted)


@given(st.integers(0, 2**32), st.integers(2, 40))
def test_the_open_places_go_to_the_best_pair_and_no_offset_lowers_a_major(seed, majors):
    rng = np.random.default_rng(seed)
    fits, vectors = rng.lognormal(size=(5, majors)).astype(np.float32), rng.normal(size=(5, 2))
    leaning = Leaning(
        (Head(rng.normal(size=(2, 3)), np.zeros(3)),), np.full(3, 1 / 3), rng.normal(size=(3, 2))
    )
    prices, props = rng.normal(size=(2, majors)).astype(np.float32), rng.random(majors, np.float32)
    shortlist = best_fits(fits, 30)
    order = Lifts(leaning, prices, props, 1.5, 0.2).order(shortlist, vectors, min(3, majors))
    for person, positions in enumerate(order):
        closest, *others = np.argsort(-fits[person])[: majors - majors // 4][:30]
        allowed = [
            major for major in others if fits[person, major] >= 0.2 * fits[person, others[:2][-1]]
        ]
        value = fits[person] / 1.5 + props + np.maximum(0, -leaning.of(vectors)[person] @ prices)
        best = sorted(allowed, key=lambda major: -value[major])[:2]
        expected = [closest, *sorted(best, key=lambda major: -fits[person, major])]
        assert shortlist.majors[person, positions].tolist() == expected


def test_calibrating_moves_a_parity_model_to_the_fair_rule_unless_told_not_to(people):
    parity = fairpath.train(people.head(3000), interests="Q1:Q20", method="parity")
    for method, always_first in (("fair", True), ("parity", False)):
        moved = parity.calibrate(people.head(3000), method=method)
        firsts = moved.recommend(people.tail(500), k=1, explain=True).table["fit_rank"]
        assert (moved.model.method, (firsts == 1).all()) == (method, always_first)


def test_answers_to_other_questions_than_the_balanced_ones_are_remarked(people):
    model = fairpath.train(people.head(1000), interests="Q1:Q20")
    whole, part = people.tail(40), people.tail(40).drop(f"Q{number}" for number in range(1, 9))
    assert not any("not balanced for" in note for note in model.recommend(whole).notes)
    assert any("40 people of 40 answered a set" in note for note in model.recommend(part).notes)


def test_nobody_is_lifted_one_of_their_worst_fits():
    cohort = simulate(people=3000, majors=8, items=6, gender_effect=3).people
    table = fairpath.train(cohort, interests="Q1:Q6").recommend(cohort, explain=True).table
    assert table["fit_rank"].max() == 6


def test_a_major_above_the_closest_fit_is_called_lifted(people):
    model = fairpath.train(people.head(3000), interests="Q1:Q20", method="parity")
    firsts = model.recommend(people.tail(500), k=1, explain=True).table
    assert set(firsts.filter(pl.col("fit_rank").is_in([2, 3]))["role"]) == {"lifted"}
    assert set(firsts.filter(fit_rank=1)["role"]) == {"closest"}


def test_the_file_names_the_large_groups_that_were_balanced_and_no_small_one(people, tmp_path):
    gender = pl.when(pl.int_range(pl.len()) < 17).then(pl.lit("agender")).otherwise("gender")
    cohort = people.head(1000).with_columns(gender=gender)
    fairpath.train(cohort, interests="Q1:Q20").save(tmp_path / "m")
    said = fairpath.load(tmp_path / "m").model.provenance.balance
    assert said[0] == "The lists were balanced by gender, between these groups: female, male."
    assert b"agender" not in (tmp_path / "m").read_bytes()
    unaware = fairpath.train(cohort, interests="Q1:Q20", method="unaware")
    assert unaware.model.provenance.balance == ()


def test_no_parity_list_breaks_the_fit_floor(people):
    model = fairpath.train(people.head(4000), interests="Q1:Q20", method="parity")
    table = model.recommend(people.tail(2000), k=14, explain=True).table
    scores = table["score"].to_numpy().reshape(-1, 14)
    assert (scores >= 0.2 * -np.sort(-scores, axis=1)).all()
    assert (table["fit_rank"] != table["rank"]).mean() > 0.1
    assert (np.diff(scores[:, 10:], axis=1) <= 0).all()


def test_a_group_of_17_is_served_reported_and_harmless(people):
    training, test = people.head(3000), people.tail(3000)
    with_17 = training.with_columns(
        gender=pl.when(pl.int_range(3000) < 17).then(pl.lit("other")).otherwise("gender")
    )
    plain, model = (fairpath.train(table, interests="Q1:Q20") for table in (training, with_17))
    assert any("Too small to balance" in note and "other (17)" in note for note in model.notes)
    assert model.recommend(with_17.head(17)).table["id"].n_unique() == 17
    hits = [
        len(one.recommend(test).table.join(test, on=["id", "major"])) / 3000
        for one in (plain, model)
    ]
    assert hits[1] > hits[0] - 0.01


def test_people_without_a_major_still_help_the_offsets(people):
    labelled = people.head(150).drop("gender")
    unlabelled = people.slice(150, 5000).drop("major")
    model = fairpath.train(pl.concat([labelled, unlabelled], how="diagonal"), interests="Q1:Q20")
    unaware = fairpath.train(labelled, interests="Q1:Q20", method="unaware")

    def gap(one):
        shown = one.recommend(people.tail(6000)).table.join(people.select("id", "gender"), on="id")
        shares = shown.pivot("gender", index="major", values="rank", aggregate_function="len").drop(
            "major"
        )
        return (
            shares.select(pl.all() / pl.all().sum())
            .select((pl.first() - pl.last()).abs().sum() / 2)
            .item()
        )

    assert gap(model) < 0.04 < 0.1 < gap(unaware)


def test_without_two_large_groups_training_says_so(people):
    assert any(
        "NOT balanced" in note
        for note in fairpath.train(people.head(150), interests="Q1:Q20").notes
    )


def test_training_says_when_the_fit_floor_leaves_a_gap(people):
    stark = simulate(people=3000, majors=14, items=20, gender_effect=4, seed=3).people
    assert any(
        note.startswith("Only PARTLY") for note in fairpath.train(stark, interests="Q1:Q20").notes
    )
    assert any(
        note.startswith("Balanced by") for note in fairpath.train(people, interests="Q1:Q20").notes
    )
