"""Choose the starter's recipe, test it on held-out people, and refit it on everyone. Prints the model card's tables."""

import json
from dataclasses import asdict, replace

from measuring import correlation_ranker, measure, model_ranker, poor_fits, row
from people import read_people, split
from recipe import Recipe, build

from fairpath.starter import STARTER_MODEL

TEST_VISITORS = 1_450
STAGES = ((True, False), (False, True), (True, True))  # projection, offsets, both
POPULARITIES = (0.1, 0.15, 0.2, 0.25)
# Tighter than we promise, to leave room for other people.
MOST_SHOWN, GAP_OVER_CHANCE = 0.32, 1.3
MAJORS_CHARTED = 6


def assess(recipe, training, test):
    recommender, unbalanced = (build(training, r) for r in (recipe, replace(recipe, project=False, offsets=False)))
    return measure(model_ranker(recommender), test) | {"poor_fits": poor_fits(recommender, unbalanced, test.visitors)}


def choose(training):
    """The most accurate recipe that is balanced, varied and shows no poor fit, judged on the training people."""
    inner, validation = split(training, visitors=len(training.visitors), seed=1)
    recipes = [Recipe(*stages, popularity) for popularity in POPULARITIES for stages in STAGES]
    figures = {recipe: assess(recipe, inner, validation) for recipe in recipes}
    print("Validation", *(row(recipe, found) for recipe, found in figures.items()), sep="\n")

    def acceptable(found):
        # Projection all but erases the Realistic theme, and then offers Nursing to someone who loves only machines.
        return found["poor_fits"] == 0 and all(
            form["most_shown_share"] <= MOST_SHOWN
            and all(form[f"gap_at_{k}"] <= GAP_OVER_CHANCE * form[f"chance_at_{k}"] for k in (1, 3))
            for form in (found["short"], found["long"])
        )

    return max((r for r in recipes if acceptable(figures[r])), key=lambda recipe: figures[recipe]["hit_at_10"])


def effect(before, after):
    """What balancing changes, for the page that explains it."""
    rates = before["long"]["rates"], after["long"]["rates"]
    lopsided = sorted(rates[0], key=lambda major: rates[0][major][0] - rates[0][major][1])
    charted = [*lopsided[::-1][: MAJORS_CHARTED // 2], *lopsided[: MAJORS_CHARTED // 2]]
    shares = {major: [by_major.get(major, [0, 0]) for by_major in rates] for major in charted}
    longest = max(share for pairs in shares.values() for pair in pairs for share in pair)
    return {
        "before": before["long"]["gap_at_3"],
        "after": after["long"]["gap_at_3"],
        "chance": after["long"]["chance_at_3"],
        "hit_before": before["hit_at_10"],
        "hit_after": after["hit_at_10"],
        "majors": [
            {"major": major}
            | {
                gender: [[pair[at], pair[at] / longest] for pair in pairs]
                for at, gender in enumerate(("female", "male"))
            }
            for major, pairs in shares.items()
        ],
    }


def main():
    everyone = read_people()
    training, test = split(everyone, TEST_VISITORS, seed=0)
    chosen = choose(training)
    rivals = [replace(chosen, project=project, offsets=offsets) for project, offsets in ((False, False), *STAGES)]
    figures = {recipe: assess(recipe, training, test) for recipe in rivals}
    usual = measure(correlation_ranker(training.graduates), test)
    print(f"\nChosen: {chosen}\nTest", row("correlation", usual), *map(row, figures, figures.values()), sep="\n")

    card = {
        "recipe": asdict(chosen),
        "trained": {
            "graduates": len(everyone.graduates),
            "balanced": sum(
                table["gender"].is_in(["female", "male"]).sum() for table in (everyone.raters, everyone.visitors)
            ),
        },
        "tested": {"graduates": len(test.graduates), "visitors": len(test.visitors)},
        "effect": effect(figures[rivals[0]], figures[chosen]),
        "side_by_side": [figures[chosen], usual],
    }
    for found in card["side_by_side"]:
        del found["short"]["rates"], found["long"]["rates"]
    rounded = json.loads(json.dumps(card), parse_float=lambda text: round(float(text), 4))
    STARTER_MODEL.with_name("card.json").write_text(json.dumps(rounded, indent=1) + "\n")
    build(everyone, chosen).save(STARTER_MODEL)


if __name__ == "__main__":
    main()
