"""A starter's figures on held-out people.

A ranker takes a table of people and a length, and gives each row's majors in order.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl
from crowds import SURVEYED
from links import MAJORS
from people import GENDERS, THEME_COLUMNS
from scoring import TAKEN

import fairpath
from fairpath.advice.starter.activities import SHORT_FORM, THEMES
from fairpath.core.gaps import gap, variety, viewers

ENGINEERING = tuple(major for major in MAJORS if major.endswith("Engineering"))
COMPUTING = (
    *("Computer Science", "Computer Networking", "Cybersecurity", "Data Science"),
    *("Information Systems", "Information Technology"),
)
TECH = (*ENGINEERING, *COMPUTING)
CARE = ("Nursing", "Education")
# A major leans to a gender that fit alone shows it to this many times as often as to the other.
_LEANS = 1.25
_FEWEST_VIEWERS = 20  # by fit alone, for a major's lean to be told at all
_MATERIAL_LOSS = 0.1


def model_ranker(model, level=None):
    def rank(people, k):
        majors = fairpath.Recommender(model).recommend(people, k=k, level=level).table["major"]
        positions = majors.replace_strict(MAJORS, range(len(MAJORS)))
        return positions.to_numpy().reshape(len(people), -1)

    return rank


def correlation_ranker(graduates):
    """The usual method of interest tests: correlate a person's six scores with each major's mean
    profile.
    """
    means = graduates.group_by("major").agg(pl.col(THEME_COLUMNS).mean())
    profiles = pl.DataFrame({"major": TAKEN}).join(means, on="major", maintain_order="left")

    def standard(scores):
        centred = scores - scores.mean(axis=1, keepdims=True)
        return centred / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-9)

    def rank(answers, k):
        scores = answers.select(
            pl.mean_horizontal(f"^{letter}[1-8]$").fill_null(3).alias(letter) for letter in THEMES
        )
        correlations = standard(scores.to_numpy()) @ standard(profiles.drop("major").to_numpy()).T
        return np.array(_positions(TAKEN))[np.argsort(-correlations, axis=1, kind="stable")[:, :k]]

    return rank


def answering(people, form):
    """Those who answered enough of the form, with just those answers."""
    enough = pl.sum_horizontal(pl.col(form).is_not_null()) >= SHORT_FORM // 2
    return people.filter(enough).select("gender", "major", *form)


def typing(young):
    """The survey's people as if they had typed its words: a 5 is loved, and a 4 is curious."""

    def rated(rating):
        words = (pl.when(pl.col(word) == rating).then(pl.lit(word)) for word in SURVEYED.values())
        return pl.concat_str(words, separator="; ", ignore_nulls=True)

    typed = young.select("gender", major=pl.lit(None, pl.String), loves=rated(5), curious=rated(4))
    return typed.filter((pl.col("loves") != "") | (pl.col("curious") != ""))


@dataclass(frozen=True)
class Shown:
    """Held-out people, and their lists."""

    lists: np.ndarray  # (people, k) positions in MAJORS
    genders: np.ndarray  # positions in GENDERS, or -1
    own: np.ndarray  # positions in MAJORS, or -1

    @staticmethod
    def to(people, rank, k):
        genders = people["gender"].replace_strict(GENDERS, range(len(GENDERS)), default=-1)
        own = people["major"].replace_strict(MAJORS, range(len(MAJORS)), default=-1)
        return Shown(rank(people.drop("gender", "major"), k), genders.to_numpy(), own.to_numpy())

    @property
    def sizes(self):
        return np.bincount(self.genders[self.genders >= 0])

    def viewers(self, k=None):
        return viewers(self.lists[:, :k], self.genders, len(GENDERS), len(MAJORS))

    def gap(self, k=None):
        return gap(self.viewers(k), self.sizes, GENDERS, (0, 1))

    def share_seeing(self, majors, gender, studied=None):
        people = self.genders == GENDERS.index(gender)
        if studied:
            people &= np.isin(self.own, _positions(studied))
        return float(np.isin(self.lists[people], _positions(majors)).any(axis=1).mean())

    def hit_rate(self):
        known = self.own >= 0
        return float((self.lists[known] == self.own[known, None]).any(axis=1).mean())

    def ndcg_over_own_majors(self):
        """NDCG@3 with each major counting alike, ranking only the majors that these people hold."""
        held = np.unique(self.own)
        among_held = self.lists[np.isin(self.lists, held)].reshape(len(self.own), -1)
        gains = (among_held[:, :3] == self.own[:, None]) @ (1 / np.log2([2, 3, 4]))
        return float(np.mean([gains[self.own == major].mean() for major in held]))


def _positions(majors):
    return [MAJORS.index(major) for major in majors]


def balance(rank, by_fit, people, k):
    """The figures of lists of `k` that need no majors. `by_fit` ranks by fit alone."""
    shown, unbalanced = Shown.to(people, rank, k), Shown.to(people, by_fit, k)
    varied = variety(shown.lists, MAJORS)
    return {
        "people": len(people),
        "gap": shown.gap().value,
        "chance": shown.gap().chance,
        "gap_at_1": shown.gap(1).value,
        "chance_at_1": shown.gap(1).chance,
        "closest_first": float((shown.lists[:, 0] == unbalanced.lists[:, 0]).mean()),
        "three_best_first": float((shown.lists == unbalanced.lists)[:, :3].all(axis=1).mean()),
        "women_shown_engineering": shown.share_seeing(ENGINEERING, "female"),
        "women_shown_tech": shown.share_seeing(TECH, "female"),
        "men_shown_tech": shown.share_seeing(TECH, "male"),
        **_levelling(unbalanced, shown),
        "majors_shown": varied.majors_shown,
        "most_shown": varied.most_shown,
        "most_shown_share": varied.most_shown_share,
        "rates": dict(
            zip(MAJORS, (shown.viewers() / shown.sizes[:, None]).T.tolist(), strict=True)
        ),
    }


def accuracy(rank, test, form, k):
    """How often graduates find their own major, at the bachelor's level."""
    visitors, raters = answering(test.visitors, form), answering(test.raters, form)
    graduates = Shown.to(raters, rank, k)
    return {
        "women_in_tech": graduates.share_seeing(TECH, "female", studied=TECH),
        "men_in_tech": graduates.share_seeing(TECH, "male", studied=TECH),
        "men_in_care": graduates.share_seeing(CARE, "male", studied=CARE),
        "hit_at_10": Shown.to(visitors, rank, 10).hit_rate(),
        "ndcg_13": Shown.to(raters, rank, len(MAJORS)).ndcg_over_own_majors(),
    }


def _levelling(before, after):
    """Of the majors that lean to one gender, those that lose exposure to the other."""
    rates, now = (shown.viewers() / shown.sizes[:, None] for shown in (before, after))
    leaning = (rates.max(axis=0) >= _LEANS * rates.min(axis=0)) & (
        before.viewers().sum(axis=0) >= _FEWEST_VIEWERS
    )
    kept = now[rates.argmin(axis=0), np.arange(len(MAJORS))]
    lost = leaning & (kept < (1 - _MATERIAL_LOSS) * rates.min(axis=0))
    return {"leaning_majors": int(leaning.sum()), "levelled_down": int(lost.sum())}
