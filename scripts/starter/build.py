"""Test the starter's recipe on held-out people, then refit it on everyone.

Prints the model card's tables.
"""

import json
from dataclasses import asdict, replace
from functools import partial

import numpy as np
import polars as pl
from crowds import SURVEYED
from measuring import accuracy, answering, balance, correlation_ranker, model_ranker, typing
from people import GENDERS, read_people, split
from recipe import ASKING_ORDER, Recipe, build, unbalanced, with_population

from fairpath.advice.model.file import save_model
from fairpath.advice.starter import STARTER_MODEL
from fairpath.advice.starter.activities import SHORT_FORM
from fairpath.advice.training.balancing import balanced_on_population

TEST_VISITORS = 1_800
FOLDS = 5
MAJORS_CHARTED = 6
FORMS = {"short": ASKING_ORDER[:SHORT_FORM], "long": ASKING_ORDER}


def balance_rows(name, rankers, people, by_fit):
    """`rankers` gives the ranker for a level."""
    for level in by_fit.level_names:
        shipped, plain = rankers(level), model_ranker(by_fit, level)
        for terms in reversed(by_fit.terms):
            found = balance(shipped, plain, people, terms.places)
            found["gap_by_fit"] = balance(plain, plain, people, terms.places)["gap"]
            yield f"{name}, {level}, top {terms.places}", found


def from_activities(model, by_fit, test):
    for form in FORMS.values():
        people = answering(test.visitors, form)
        yield from balance_rows(
            f"{len(form)} activities", partial(model_ranker, model), people, by_fit
        )


def from_subjects(training, young, by_fit, recipe):
    """The survey is small, so each fold of it is ranked with offsets from the other folds."""
    young = young.filter(pl.max_horizontal(SURVEYED.values()) >= 4)
    fold_of = np.random.default_rng(0).permutation(len(young)) % FOLDS
    models = [
        with_population(replace(training, young=young.filter(fold_of != fold)), recipe)
        for fold in range(FOLDS)
    ]

    def rankers(level):
        each = []
        for model in (whole.at_level(level) for whole in models):
            alone = [form for form in model.forms if not len(form.items)]
            each.append(model_ranker(replace(model, forms=balanced_on_population(model, alone))))

        def rank(people, k):
            lists = np.array([ranker(people, k) for ranker in each])
            return lists[fold_of, np.arange(len(people))]

        return rank

    return balance_rows("subjects", rankers, typing(young), by_fit)


def against_others(model, by_fit, training, test):
    """Each ranking's figures on each form, at the default level and length."""
    plain = model_ranker(by_fit)
    rankers = {
        "shipped": model_ranker(model),
        "by_fit": plain,
        "correlation": correlation_ranker(training.graduates),
    }
    return {
        ranking: {
            name: balance(rank, plain, answering(test.visitors, form), model.places)
            | accuracy(rank, test, form, model.places)
            for name, form in FORMS.items()
        }
        for ranking, rank in rankers.items()
    }


def print_table(rows):
    for at, (name, found) in enumerate(rows):
        cells = {key: value for key, value in found.items() if key != "rates"}
        if not at:
            print("\n| | " + " | ".join(cells) + " |")
        shown = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells.values())
        print(f"| {name} | " + " | ".join(shown) + " |")


def most_lopsided(before, after):
    """For the page that explains the balance: the share of each gender that is shown a major,
    without it and with.
    """
    lopsided = sorted(before, key=lambda major: before[major][0] - before[major][1])
    charted = [*lopsided[::-1][: MAJORS_CHARTED // 2], *lopsided[: MAJORS_CHARTED // 2]]
    return [
        {"major": major}
        | {gender: [before[major][at], after[major][at]] for at, gender in enumerate(GENDERS)}
        for major in charted
    ]


def main():
    everyone, recipe = read_people(), Recipe()
    training, test = split(everyone, TEST_VISITORS, seed=0)
    model, by_fit = build(training, recipe), unbalanced(training, recipe)
    print_table(from_activities(model, by_fit, test))
    print_table(from_subjects(training, everyone.young, by_fit, recipe))
    figures = against_others(model, by_fit, training, test)
    print_table(
        (f"{ranking}, {form}", found)
        for ranking, forms in figures.items()
        for form, found in forms.items()
    )

    rates = {ranking: forms["long"]["rates"] for ranking, forms in figures.items()}
    for forms in figures.values():
        del forms["short"]["rates"], forms["long"]["rates"]
    card = {
        "recipe": asdict(recipe),
        "tested": {"graduates": len(test.raters), "visitors": len(test.visitors)},
        "lopsided": most_lopsided(rates["by_fit"], rates["shipped"]),
        "figures": figures,
    }
    rounded = json.loads(json.dumps(card), parse_float=lambda text: round(float(text), 4))
    STARTER_MODEL.with_name("card.json").write_text(json.dumps(rounded, indent=1) + "\n")
    save_model(build(everyone, recipe), STARTER_MODEL)
    STARTER_MODEL.chmod(0o644)  # unlike a user's model, it is for everyone


if __name__ == "__main__":
    main()
