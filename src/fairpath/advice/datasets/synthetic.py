"""Synthetic people with a known gender effect, for trying fairpath and for benchmarks.

Every major has a place in a space of topics. A person's taste is their major's place, plus noise,
plus a shift by gender; their ratings or likes follow from their taste. Gender also tilts the choice
of major.
"""

import math
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fairpath.advice.options import SimulateOptions
from fairpath.errors import InputError
from fairpath.options import takes

MAX_PEOPLE, MAX_MAJORS, MAX_ITEMS, MAX_CELLS = 10_000_000, 100_000, 10_000_000, 200_000_000

_FEMALE_SHARE = 0.6
_FEWEST_IN_A_MAJOR = 3
_RATING_TOPICS, _LIKE_TOPICS = 6, 40
_BATCH = 500_000  # cells drawn at a time, so that working memory stays small

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class Simulated:
    """A synthetic cohort.

    Attributes:
        people: id, gender, major, synthetic and, if there are no likes, the ratings Q1 to Qn.
        likes: id, item.
    """

    people: pl.DataFrame
    likes: pl.DataFrame | None


@takes(SimulateOptions)
def simulate(options: SimulateOptions) -> Simulated:
    """Draw people who rate every item from 1 to 5, or who between them have `likes` distinct likes.

    At a `gender_effect` of 0, gender is independent of interests and major.
    """
    _check(options)
    people, majors, items, likes = options.people, options.majors, options.items, options.likes
    rng = np.random.default_rng(options.seed)
    topics = min(items, _RATING_TOPICS if likes is None else _LIKE_TOPICS)
    places = rng.standard_normal((majors, topics))
    direction = rng.permutation(np.resize([1.0, -1.0], topics)) / math.sqrt(topics)

    major = _draw_majors(rng, people, majors)
    female = _draw_gender(rng, options.gender_effect * (places @ direction)[major])
    # Likes spread over more topics, which shows majors more easily and gender less.
    noise, shift = (1.8, 0.9) if likes is None else (1.5, 2.5)
    taste = (places[major] + noise * rng.standard_normal((people, topics))) / math.hypot(1, noise)
    taste += shift * options.gender_effect * np.outer(female - _FEMALE_SHARE, direction)

    ids = _labels("sim", people)
    table = pl.DataFrame(
        {
            "id": ids,
            "gender": pl.Series(["male", "female"]).gather(female.astype(np.int64)),
            "major": _labels("Synthetic major ", majors).gather(major),
        }
    ).with_columns(synthetic=pl.lit("yes"))
    if likes is None:
        return Simulated(table.hstack(_draw_ratings(rng, taste, items)), None)
    person, item = _draw_likes(rng, taste, items, likes)
    return Simulated(
        table, pl.DataFrame({"id": ids.gather(person), "item": _labels("item", items).gather(item)})
    )


def _check(options: SimulateOptions) -> None:
    people, items, likes = options.people, options.items, options.likes
    _check_count("people", people, 1, MAX_PEOPLE)
    _check_count("majors", options.majors, 1, MAX_MAJORS)
    _check_count("items", items, 1, MAX_ITEMS if likes is not None else 10_000)
    _check_count("seed", options.seed, 0, 2**64 - 1)
    if not 0 <= options.gender_effect <= 10:
        raise InputError(f"The gender effect must be from 0 to 10, not {options.gender_effect}.")
    if likes is None and people * items > MAX_CELLS:
        raise InputError(
            f"That is over {MAX_CELLS:,} ratings. Ask for fewer people or items, or for likes."
        )
    if likes is not None:
        _check_count("likes", likes, 1, MAX_CELLS)
        if not people <= likes <= people * items:
            raise InputError(
                f"{people:,} people and {items:,} items allow from {people:,} to "
                f"{people * items:,} likes, "
                f"not {likes:,}. Change the number of likes, people or items."
            )


def _check_count(name: str, value: int, low: int, high: int) -> None:
    if not isinstance(value, int | np.integer) or not low <= value <= high:
        raise InputError(f"{name} must be a whole number from {low:,} to {high:,}, not {value!r}.")


def _labels(prefix: str, count: int) -> pl.Series:
    return prefix + pl.int_range(1, count + 1, eager=True).cast(pl.String).str.zfill(
        len(str(count))
    )


def _draw_majors(rng: np.random.Generator, people: int, majors: int) -> Integers:
    """Sizes follow Zipf's law, above a floor that keeps rare majors present."""
    floor = np.resize(np.arange(majors), min(people, _FEWEST_IN_A_MAJOR * majors))
    shares = 1 / np.arange(2, majors + 2)
    return rng.permutation(
        np.concatenate([floor, rng.choice(majors, people - len(floor), p=shares / shares.sum())])
    )


def _draw_gender(rng: np.random.Generator, lean: Floats) -> NDArray[np.bool_]:
    """A logistic model of gender given major, with the intercept that gives the stated share of
    women.
    """
    score = lean + rng.logistic(size=len(lean))
    return score >= np.quantile(score, 1 - _FEMALE_SHARE)


def _draw_ratings(rng: np.random.Generator, taste: Floats, items: int) -> pl.DataFrame:
    people, topics = taste.shape
    generosity = 0.4 * rng.standard_normal(people)
    ratings = {}
    for item in range(items):
        feeling = (
            rng.normal(3, 0.4)
            + generosity
            + 0.8 * taste[:, item % topics]
            + 0.8 * rng.standard_normal(people)
        )
        ratings[f"Q{item + 1}"] = np.clip(np.rint(feeling), 1, 5).astype(np.int8)
    return pl.DataFrame(ratings)


def _draw_activity(rng: np.random.Generator, people: int, items: int, likes: int) -> Integers:
    """Each person's number of likes: log-normal, from 1 to `items`, and `likes` in all."""
    weights = rng.lognormal(size=people)
    counts = np.ones(people, dtype=np.int64)
    while missing := likes - counts.sum():
        weights[counts == items] = 0
        counts = np.minimum(counts + rng.multinomial(missing, weights / weights.sum()), items)
    return counts


def _draw_likes(
    rng: np.random.Generator, taste: Floats, items: int, likes: int
) -> tuple[NDArray[np.uint32], NDArray[np.uint32]]:
    """Distinct (person, item) pairs, in order of person."""
    counts = _draw_activity(rng, len(taste), items, likes)
    ends = np.cumsum(counts)
    person = np.repeat(np.arange(len(taste), dtype=np.uint32), counts)
    item = np.empty(likes, dtype=np.uint32)
    step = max(1, _BATCH * len(taste) // likes)
    for start in range(0, len(taste), step):
        batch = slice(start, start + step)
        item[ends[start] - counts[start] : ends[batch][-1]] = _draw_items(
            rng, taste[batch], counts[batch], items
        )
    return person, item


def _draw_items(rng: np.random.Generator, taste: Floats, counts: Integers, items: int) -> Integers:
    """For each person in turn, `counts` distinct items.

    Item i belongs to topic i mod the number of topics.
    """
    people, topics = taste.shape
    mixture = np.exp(taste)
    mixture /= mixture.sum(axis=1, keepdims=True)
    topic_sizes = (items - np.arange(topics) + topics - 1) // topics
    pairs = np.empty(0, dtype=np.int64)  # person · items + item
    missing = counts
    for _ in range(8):  # draw again for the likes that were repeats
        cells = np.repeat(np.arange(people * topics), rng.multinomial(missing, mixture).ravel())
        person, topic = np.divmod(cells, topics)
        # A log-uniform rank within the topic is Zipf's law.
        rank = ((topic_sizes[topic] + 1.0) ** rng.random(len(cells))).astype(np.int64) - 1
        pairs = np.sort(
            np.concatenate([pairs, person * items + rank * topics + topic]), kind="stable"
        )
        pairs = pairs[np.diff(pairs, prepend=-1) > 0]
        missing = counts - np.bincount(pairs // items, minlength=people)
        if not missing.any():
            break
    chosen = np.split(pairs % items, np.cumsum(counts - missing)[:-1])
    for index in np.flatnonzero(
        missing
    ):  # those who have used up their favourites take the rest at random
        candidates = rng.choice(items, counts[index], replace=False)
        unused = candidates[~np.isin(candidates, chosen[index])]
        chosen[index] = np.concatenate([chosen[index], unused[: missing[index]]])
    return np.concatenate(chosen)
