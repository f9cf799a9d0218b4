"""A starter's figures on held-out people. A ranker takes a table of answers and gives each row's top ten majors."""

import numpy as np
import polars as pl
from people import THEME_COLUMNS

from fairpath.fairness.ranking import gap, variety, viewers
from fairpath.model.offsets import FIT_FLOOR
from fairpath.starter.questions import ACTIVITIES, ASKING_ORDER, SHORT_FORM, THEMES

COMMON_MAJORS = (
    *("Accounting", "Architecture", "Biology", "Chemistry", "Civil Engineering", "Computer Science", "Economics"),
    *("Finance", "History", "Marketing", "Mathematics", "Mechanical Engineering", "Music", "Nursing", "Philosophy"),
    *("Physics", "Political Science", "Psychology", "Social Work", "Sociology"),
)
GENDERS = ("female", "male")


def model_ranker(recommender):
    return lambda answers: recommender.recommend(answers, k=10).table["major"].to_numpy().reshape(len(answers), 10)


def correlation_ranker(graduates):
    """The usual method of interest tests: correlate a person's six scores with each major's mean profile."""
    profiles = graduates.group_by("major").agg(pl.col(THEME_COLUMNS).mean()).sort("major")

    def standard(scores):
        centred = scores - scores.mean(axis=1, keepdims=True)
        return centred / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-9)

    def rank(answers):
        scores = answers.select(pl.mean_horizontal(f"^{letter}[1-8]$").fill_null(3).alias(letter) for letter in THEMES)
        correlations = standard(scores.to_numpy()) @ standard(profiles.select(THEME_COLUMNS).to_numpy()).T
        return profiles["major"].to_numpy()[np.argsort(-correlations, axis=1, kind="stable")[:, :10]]

    return rank


def measure(rank, test):
    # Graduates have only theme means. Giving each activity its theme's mean makes the same vector as their 48 answers.
    by_theme = dict(zip(THEMES, THEME_COLUMNS, strict=True))
    lists = rank(test.graduates.select(pl.col(by_theme[item[0]]).alias(item) for item in ACTIVITIES))
    own = test.graduates["major"].to_numpy()
    found = (lists == own[:, None]).any(axis=1)
    return {
        "hit_at_10": float(np.mean([found[own == major].mean() for major in COMMON_MAJORS])),
        "short": _on_visitors(rank, test.visitors, ASKING_ORDER[:SHORT_FORM]),
        "long": _on_visitors(rank, test.visitors, ASKING_ORDER),
    }


def _on_visitors(rank, visitors, form):
    visitors = visitors.filter(pl.sum_horizontal(pl.col(form).is_not_null()) >= SHORT_FORM // 2)
    majors, lists = np.unique(rank(visitors.select(form)), return_inverse=True)
    genders = visitors["gender"].replace_strict(GENDERS, range(2), default=-1).to_numpy()
    sizes = np.bincount(genders[genders >= 0])
    seen = {k: viewers(lists[:, :k], genders, 2, len(majors)) for k in (1, 3)}
    gaps = {k: gap(seen[k], sizes, GENDERS, (0, 1)) for k in seen}
    varied = variety(lists[:, :3], majors.tolist())
    return {
        **{f"gap_at_{k}": found.value for k, found in gaps.items()},
        **{f"chance_at_{k}": found.chance for k, found in gaps.items()},
        "majors_shown": varied.majors_shown,
        "most_shown": varied.most_shown,
        "most_shown_share": varied.most_shown_share,
        "rates": dict(zip(majors.tolist(), (seen[3] / sizes[:, None]).T.tolist(), strict=True)),
    }


def poor_fits(recommender, unbalanced, visitors):
    """The share of people with a major in their top 3 that breaks the fit floor of the unbalanced model."""
    fits = unbalanced.recommend(visitors, k=1000).table
    placed = recommender.recommend(visitors).table.drop("score").join(fits.drop("rank"), on=["id", "major"])
    placed = placed.join(fits.select("id", "rank", due="score"), on=["id", "rank"])
    return placed.group_by("id").agg(poor=(pl.col("score") < FIT_FLOOR * pl.col("due")).any())["poor"].mean()


def row(name, figures):
    forms = figures["short"], figures["long"]
    cells = [
        name,
        f"{figures['hit_at_10']:.1%}",
        *(f"{form[f'gap_at_{k}']:.3f} ({form[f'chance_at_{k}']:.3f})" for form in forms for k in (1, 3)),
        f"{max(form['most_shown_share'] for form in forms):.0%}",
        min(form["majors_shown"] for form in forms),
        f"{figures['poor_fits']:.1%}" if "poor_fits" in figures else "–",
    ]
    return "| " + " | ".join(map(str, cells)) + " |"
