"""From people to a starter model, through fairpath's own training."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from people import THEME_COLUMNS

import fairpath
from fairpath.data.ratings import Scale
from fairpath.model.linear import RatingsEncoder
from fairpath.model.model import Form
from fairpath.starter.questions import ACTIVITIES, ASKING_ORDER, SHORT_FORM, THEMES


@dataclass(frozen=True)
class Recipe:
    project: bool
    offsets: bool
    popularity: float

    def __str__(self):
        stages = " + ".join(["projection"] * self.project + ["offsets"] * self.offsets) or "unbalanced"
        return f"{stages}, popularity {self.popularity:g}"


def build(people, recipe):
    """The head learns from six theme means, which many people have. The offsets learn from single answers."""
    method = "projection" if recipe.project else "unaware"
    on_themes = fairpath.train(
        people.graduates, interests=THEME_COLUMNS, method=method, popularity=recipe.popularity
    ).model
    answered = pl.concat([people.visitors, people.raters])
    items = tuple(ACTIVITIES)
    themes = np.array([[item[0] == letter for letter in THEMES] for item in items], dtype=float)
    # Each answer is taken relative to its own question's mean, so that any four stand in for the theme's eight.
    means = answered.select(items).mean().to_numpy()[0]
    centres = means + themes @ (on_themes.encoder.centres - means @ themes / 8)
    order = np.array([items.index(item) for item in ASKING_ORDER])
    model = replace(
        on_themes,
        items=items,
        scale=Scale(1, 5),
        fewest_answers=SHORT_FORM // 2,
        encoder=RatingsEncoder(centres, themes, averaged=True),
        forms=(Form(order[:SHORT_FORM], None), Form(order, None)),
    )
    recommender = fairpath.Recommender(model)
    return recommender.calibrate(answered, group="gender") if recipe.offsets else recommender
