"""The guarantee itself, on held-out people, with the unaware method as the positive control."""

import numpy as np
import polars as pl
import pytest

import fairpath
from fairpath.data.simulate import simulate


@pytest.fixture(scope="module")
def people():
    made = simulate(people=12_000, majors=14, items=20, seed=3).people
    noise = np.random.default_rng(0).normal(size=len(made))
    return made.with_columns(
        campus=pl.when(pl.col("Q1") - pl.col("Q2") + 2 * noise > 0).then(pl.lit("east")).otherwise(pl.lit("west"))
    )


def test_every_rank_is_balanced_in_each_column_and_their_intersection(people):
    methods = fairpath.evaluate(
        people, interests="Q1:Q20", group=["gender", "campus"], method=["fair", "unaware"], folds=3
    ).result.methods
    for fair, unaware in zip(methods["fair"].tables, methods["unaware"].tables, strict=True):
        assert max(pair.gap[3].value / pair.gap[3].chance for pair in unaware.pairs) > 4
        for k in (1, 3, 5, 10):
            assert max(pair.gap[k].value for pair in fair.pairs) < max(pair.gap[k].value for pair in unaware.pairs) / 3


def test_no_list_breaks_the_fit_floor(people):
    model = fairpath.train(people.head(4000), interests="Q1:Q20")
    table = model.recommend(people.tail(2000), k=14, explain=True).table
    scores = table["score"].to_numpy().reshape(-1, 14)
    assert (scores >= 0.2 * -np.sort(-scores, axis=1)).all()
    assert (table["fit_rank"] != table["rank"]).mean() > 0.1
    assert (np.diff(scores[:, 10:], axis=1) <= 0).all()


def test_a_group_of_17_is_served_reported_and_harmless(people):
    training, test = people.head(3000), people.tail(3000)
    with_17 = training.with_columns(gender=pl.when(pl.int_range(3000) < 17).then(pl.lit("other")).otherwise("gender"))
    plain, model = (fairpath.train(table, interests="Q1:Q20") for table in (training, with_17))
    assert any("Too small to balance" in note and "other (17)" in note for note in model.notes)
    assert model.recommend(with_17.head(17)).table["id"].n_unique() == 17
    hits = [len(one.recommend(test).table.join(test, on=["id", "major"])) / 3000 for one in (plain, model)]
    assert hits[1] > hits[0] - 0.01


def test_people_without_a_major_still_help_the_offsets(people):
    labelled = people.head(150).drop("gender")
    unlabelled = people.slice(150, 5000).drop("major")
    model = fairpath.train(pl.concat([labelled, unlabelled], how="diagonal"), interests="Q1:Q20")
    unaware = fairpath.train(labelled, interests="Q1:Q20", method="unaware")

    def gap(one):
        shown = one.recommend(people.tail(6000)).table.join(people.select("id", "gender"), on="id")
        shares = shown.pivot("gender", index="major", values="rank", aggregate_function="len").drop("major")
        return shares.select(pl.all() / pl.all().sum()).select((pl.first() - pl.last()).abs().sum() / 2).item()

    assert gap(model) < 0.04 < 0.1 < gap(unaware)


def test_without_two_large_groups_training_says_so(people):
    assert any("NOT balanced" in note for note in fairpath.train(people.head(150), interests="Q1:Q20").notes)


def test_training_says_when_the_fit_floor_leaves_a_gap(people):
    stark = simulate(people=3000, majors=14, items=20, gender_effect=4, seed=3).people
    assert any(note.startswith("Only PARTLY") for note in fairpath.train(stark, interests="Q1:Q20").notes)
    assert any(note.startswith("Balanced by") for note in fairpath.train(people, interests="Q1:Q20").notes)
