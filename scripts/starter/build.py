"""Test the starter's recipe on held-out people, then refit it on everyone.

Prints the model card's tables.
"""

import json
from dataclasses import asdict

from measuring import accuracy, answering, balance, correlation_ranker, model_ranker, typing
from people import GENDERS, read_people, split
from recipe import ASKING_ORDER, Recipe, build, unbalanced

from fairpath.advice.model.file import save_model
from fairpath.advice.starter import STARTER_MODEL
from fairpath.advice.starter.activities import SHORT_FORM

TEST_VISITORS = 1_800
MAJORS_CHARTED = 6
FORMS = {"short": ASKING_ORDER[:SHORT_FORM], "long": ASKING_ORDER}


def at_each_level(model, by_fit, test):
    """The balance of each kind of answer, at each level and length."""
    answers = {f"{len(form)} activities": answering(test.visitors, form) for form in FORMS.values()}
    answers["subjects"] = typing(test.young)
    for level in model.level_names:
        shipped, plain = model_ranker(model, level), model_ranker(by_fit, level)
        for name, people in answers.items():
            for terms in reversed(model.terms):
                found = balance(shipped, plain, people, terms.places)
                found["gap_by_fit"] = balance(plain, plain, people, terms.places)["gap"]
                yield f"{level}, {name}, top {terms.places}", found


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
    print_table(at_each_level(model, by_fit, test))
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
