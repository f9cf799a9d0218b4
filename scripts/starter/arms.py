"""How well each built-in arm of a study fits visitors whom the starter has not seen.

Run `python scripts/starter/arms.py`.
"""

import numpy as np
import polars as pl
from measuring import Shown, typing
from people import GENDERS, read_people, split
from recipe import Recipe, build

from fairpath.advice.advising.marks import read_marks
from fairpath.core.groups import Grouping
from fairpath.core.interests import Ratings
from fairpath.study.arms import (
    as_served,
    by_fit_alone,
    matched_by_gender,
    published_share_of_women,
    tilted_by_gender,
)
from fairpath.study.codes import RECOMMENDATIONS

HELD_OUT_SHARE = 0.5  # of the visitors
SEED = 0


def measure_arm(model, visitors, form=None):
    """The figures for women and men who answer `form` or, without one, type what they love."""
    answers, marks = np.full((len(visitors), len(model.items)), np.nan), None
    if form:
        asked = [model.items[at] for at in form.items]
        answers[:, form.items] = visitors.select(asked).cast(pl.Float64).to_numpy()
    else:
        marks = read_marks(model, visitors["loves"].to_list(), visitors["curious"].to_list()).marks
    ratings = Ratings(model.items, answers, (model.scale.low, model.scale.high))
    genders = visitors["gender"].replace_strict(GENDERS, range(len(GENDERS))).to_numpy()
    own = (
        visitors["major"]
        .replace_strict(model.majors, range(len(model.majors)), default=-1)
        .to_numpy()
    )
    grouping = Grouping(("gender",), tuple((gender,) for gender in GENDERS), genders)

    ranking = model.rank(model.profile(ratings, grouping, marks), RECOMMENDATIONS)
    best = by_fit_alone(model).rank(model.profile(ratings, marks=marks), RECOMMENDATIONS)
    shown = Shown(ranking.majors, genders, own)
    women = published_share_of_women(model)[ranking.majors].mean(axis=1)
    return {
        "fit": (ranking.scores.sum(axis=1) / best.scores.sum(axis=1)).mean(),
        "closest_first": (ranking.majors[:, 0] == best.majors[:, 0]).mean(),
        "own_major": shown.hit_rate(),
        "gap": shown.gap().value,
        "chance": shown.gap().chance,
        **{
            f"women_in_{gender}_lists": women[genders == code].mean()
            for code, gender in enumerate(GENDERS)
        },
    }


def held_out():
    """A starter, and the visitors and young people who had no part in it."""
    people = read_people()
    training, test = split(people, round(HELD_OUT_SHARE * len(people.visitors)), SEED)
    starter = build(training, Recipe()).at_level().for_lists_of(RECOMMENDATIONS)
    is_compared = pl.col("gender").is_in(GENDERS)
    visitors = test.visitors.filter(is_compared).drop_nulls(starter.items)
    return starter, visitors, typing(test.young).filter(is_compared)


def main():
    starter, visitors, young = held_out()
    arms = {
        "starter": starter,
        "starter-matched": as_served(matched_by_gender(starter)),
        "starter-aware": as_served(tilted_by_gender(starter)),
        "starter-unaware": by_fit_alone(starter),
    }
    rows = [
        {"arm": name, "answers": len(form.items), **measure_arm(model, visitors, form)}
        for form in (starter.forms[0], starter.question_forms[-1])
        for name, model in arms.items()
    ]
    rows += [
        {"arm": name, "answers": 0, **measure_arm(model, young)} for name, model in arms.items()
    ]
    print(f"{len(young):,} young people, with subjects and no answers")
    print(f"{len(visitors):,} visitors, {visitors['major'].count():,} with a known major")
    print(pl.DataFrame(rows).write_csv(float_precision=3))


if __name__ == "__main__":
    main()
