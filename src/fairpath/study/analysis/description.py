"""Who took part and what they answered, without any test."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from fairpath.core.intervals import Measure, Undefined, bounded_mean
from fairpath.study.analysis.acceptance import comparable
from fairpath.study.analysis.data import Sample
from fairpath.study.codes import AGREEMENT, CHOICES, RANDOMISED_GENDERS

_STANDINGS = ("freshman", "sophomore", "junior", "senior", "graduate")
PGC_LEVELS = {0.0: "conflicts", 0.5: "neutral", 1.0: "conforms"}


@dataclass(frozen=True)
class Acceptance:
    name: str
    people: int
    ratings: int
    mean: Measure  # over ratings, with an interval clustered by participant


@dataclass(frozen=True)
class Characteristic:
    name: str
    means: dict[str, float | None]  # by arm
    largest_difference: float | None  # between two arms, in standard deviations


@dataclass(frozen=True)
class Description:
    """Who took part in a study, and how they answered.

    Attributes:
        flow: People by stage, then by arm, with "" for everyone.
        balance: Each characteristic's mean by arm, and its largest standardised difference.
        by_arm: Randomised people's acceptance in each arm.
        not_randomised: The acceptance of those who were not randomised.
        by_pgc: Acceptance by perceived gender conformity, for everyone and by belief.
        counts: People by question, then by answer.
        usability: People by usability question, then by arm, then by answer.
        exposure: The share of people shown a major, by arm, then by major, then by gender.
    """

    flow: dict[str, dict[str, int]]
    balance: tuple[Characteristic, ...]
    by_arm: tuple[Acceptance, ...]
    not_randomised: Acceptance
    by_pgc: dict[str, tuple[Acceptance, ...]]
    counts: dict[str, dict[str, int]]
    usability: dict[str, dict[str, dict[str, int]]]
    exposure: dict[str, dict[str, dict[str, float]]]


def describe(sample: Sample, arms: Sequence[str]) -> Description:
    ratings, people = sample.responses.ratings, sample.responses.people
    belief = pl.col("disparity_personal")
    subsets = {
        "everyone": ratings,
        "low (1–2)": ratings.filter(belief <= 2),
        "medium or high (3–5)": ratings.filter(belief > 2),
    }
    return Description(
        flow=_flow(sample, arms),
        balance=_balance(people.filter("randomised"), arms),
        by_arm=tuple(_acceptance(arm, ratings.filter("randomised", arm=arm)) for arm in arms),
        not_randomised=_acceptance("not randomised", ratings.filter(randomised=False)),
        by_pgc={
            name: tuple(
                _acceptance(label, rows.filter(pgc=level)) for level, label in PGC_LEVELS.items()
            )
            for name, rows in subsets.items()
        },
        counts={
            name: _counts(people, name) for name in ("gender", "standing", "open", *AGREEMENT[:2])
        },
        usability={
            name: {arm: _counts(people.filter(arm=arm), name) for arm in arms}
            for name in AGREEMENT[2:]
        },
        exposure={arm: shown for arm in arms if (shown := _exposure(ratings.filter(arm=arm)))},
    )


def _acceptance(name: str, ratings: pl.DataFrame) -> Acceptance:
    ratings = ratings.drop_nulls("score")
    if ratings.is_empty():
        return Acceptance(name, 0, 0, Undefined("there are no ratings"))
    mean = float(ratings["score"].to_numpy().mean())
    residuals = (
        ratings.group_by("participant", maintain_order=True)
        .agg((pl.col("score") - mean).sum())["score"]
        .to_numpy()
    )
    people = len(residuals)
    variance = float(residuals @ residuals) / len(ratings) ** 2 * people / max(people - 1, 1)
    return Acceptance(name, people, len(ratings), bounded_mean(mean, variance, people))


def _flow(sample: Sample, arms: Sequence[str]) -> dict[str, dict[str, int]]:
    participants, withdrawn = sample.participants, sample.withdrawn

    def counted(assigned: pl.Series) -> dict[str, int]:
        return {"": len(assigned)} | {
            arm: int((assigned.str.to_lowercase() == arm.lower()).sum()) for arm in arms
        }

    flow = {} if withdrawn is None else {"Withdrew, and were erased": {"": withdrawn}}
    if participants is not None:
        assigned = participants.text("arm")
        flow["Consented"] = {"": len(assigned)}
        unassigned = assigned.null_count()
        if participants.has("status"):
            statuses = participants.text("status").filter(assigned.is_null())
            if screened_out := int((statuses == "screened_out").sum()):
                flow["Screened out"] = {"": screened_out}
                unassigned -= screened_out
        flow["Left before being assigned"] = {"": unassigned}
        flow["Assigned"] = counted(assigned.drop_nulls())
    for who, excluded in sample.excluded.items():
        flow[f"Left out by the plan: {who}"] = counted(excluded["arm"])
    rated = sample.responses.people.filter(pl.col("rated") > 0)
    flow["Rated a major"] = counted(rated["arm"])
    flow["Not randomised"] = counted(rated.filter(randomised=False)["arm"])
    randomised = rated.filter("randomised")
    flow["Randomised"] = counted(randomised["arm"])
    is_compared = pl.col("participant").is_in(
        [
            participant
            for arm in arms[1:]
            for participant in comparable(randomised, "score", arm, arms[0])["participant"]
        ]
    )
    alone = randomised.remove(is_compared)
    flow["Left out: nobody of their gender and openness in the other arm"] = counted(alone["arm"])
    flow["Randomised, and so compared"] = counted(randomised.filter(is_compared)["arm"])
    return flow


def _balance(people: pl.DataFrame, arms: Sequence[str]) -> tuple[Characteristic, ...]:
    measured = {
        "Share of women": pl.col("gender") == "female",
        "Share open to suggestions": pl.col("open") == "yes",
        "Share of graduate students": pl.col("standing").str.to_lowercase() == "graduate",
        "Mean age": pl.col("age"),
        "Belief: stereotypes": pl.col("stereotype"),
        "Belief: own career": pl.col("disparity_personal"),
    }
    found = []
    for name, value in measured.items():
        rows = people.select("arm", value=value.cast(pl.Float64)).drop_nulls()
        means = dict(rows.group_by("arm").mean().rows())
        spread = rows["value"].to_numpy().std() if len(means) > 1 else 0
        difference = float(np.ptp(list(means.values())) / spread) if spread else None
        found.append(Characteristic(name, {arm: means.get(arm) for arm in arms}, difference))
    return tuple(found)


def _counts(people: pl.DataFrame, name: str) -> dict[str, int]:
    answers = people[name].drop_nulls()
    found = dict(
        (answers.cast(pl.Int64).cast(pl.String) if name in AGREEMENT else answers)
        .sort()
        .value_counts()
        .sort(name)
        .rows()
    )
    usual = (
        "12345"
        if name in AGREEMENT
        else CHOICES.get(name, [standing for standing in _STANDINGS if standing in found])
    )
    return dict.fromkeys(usual, 0) | found


def _exposure(ratings: pl.DataFrame) -> dict[str, dict[str, float]]:
    ratings = ratings.filter(pl.col("gender").is_in(RANDOMISED_GENDERS)).drop_nulls("major")
    sizes = dict(ratings.group_by("gender").agg(pl.col("participant").n_unique()).rows())
    shown: dict[str, dict[str, float]] = {}
    for major, gender, people in (
        ratings.group_by("major", "gender")
        .agg(pl.col("participant").n_unique())
        .sort("major")
        .rows()
    ):
        shown.setdefault(major, dict.fromkeys(RANDOMISED_GENDERS, 0.0))[gender] = (
            people / sizes[gender]
        )
    return shown
