"""The three overlapping RIASEC files as one set of people, the Young People Survey, and splits that
keep each person on one side.
"""

import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from fairpath.advice.starter import UNDECIDED
from fairpath.advice.starter.activities import ACTIVITIES, THEMES
from fairpath.advice.starter.suggestions import STARTER_ALIASES
from fairpath.tables.majors import read_aliases
from fairpath.tables.reading import read_table
from fairpath.tables.table import fold

DATA = Path(os.environ.get("FAIRPATH_DATA", "../shared/data"))
THEME_COLUMNS = [theme.name.lower() for theme in THEMES.values()]
GENDERS = ("female", "male")
_TEST_SHARE = 0.5


@dataclass(frozen=True)
class People:
    """Each table has a `key`: the six theme sums, which is all that identifies a person across the
    files.
    """

    graduates: pl.DataFrame  # six theme means and a tidy major
    raters: pl.DataFrame  # 48 answers, gender and one of 13 majors
    # 48 answers and gender, not selected by major; a major where one graduate matches
    visitors: pl.DataFrame
    young: pl.DataFrame  # from another survey, and keyed by its ids: 26 interests and gender


def read_people(folder=DATA):
    aliases = read_aliases(read_table(STARTER_ALIASES))
    tidy_major = pl.col("major").map_elements(
        lambda typed: aliases.get(fold(typed)), return_dtype=pl.String
    )
    graduates = (
        pl.read_csv(folder / "riasec/themes.csv")
        .with_columns(key=_key(pl.col(column) * 8 for column in THEME_COLUMNS), major=tidy_major)
        .filter(pl.col("major") != UNDECIDED)
    )
    # A skipped answer counts as 0 in the sums, as it does in the file of theme means.
    key = _key(pl.sum_horizontal(f"^{letter}[1-8]$") for letter in THEMES)
    raters = pl.read_csv(folder / "riasec/items.csv").select(
        "id", "gender", *ACTIVITIES, tidy_major, key=key
    )
    visitors = pl.read_csv(folder / "riasec/visitors.csv").select(
        "id", "gender", *ACTIVITIES, key=key
    )
    matched = graduates.unique("key", keep="none").select("key", "major")
    return People(
        graduates,
        raters.join(visitors, on="key", how="anti", maintain_order="left"),
        visitors.join(matched, on="key", how="left", maintain_order="left"),
        pl.read_csv(folder / "subjects/young-people.csv").with_columns(key="id"),
    )


def split(people, visitors, seed):
    """Hold out that many visitors, and a share of the raters and of the young people.

    Nobody who matches any of them is left to train on.
    """
    rng = np.random.default_rng(seed)
    test_visitors = people.visitors[rng.permutation(len(people.visitors))[:visitors]]
    test_raters = people.raters.filter(rng.random(len(people.raters)) < _TEST_SHARE)
    test_young = people.young.filter(rng.random(len(people.young)) < _TEST_SHARE)
    held = pl.concat(table.select("key") for table in (test_visitors, test_raters, test_young))
    tables = people.graduates, people.raters, people.visitors, people.young
    training = People(
        *(table.join(held, on="key", how="anti", maintain_order="left") for table in tables)
    )
    return training, People(people.graduates.clear(), test_raters, test_visitors, test_young)


def answers_of(table):
    """(people, 48), with a question's mean for the few that were skipped."""
    return table.select(
        pl.col(list(ACTIVITIES)).cast(pl.Float64).fill_null(strategy="mean")
    ).to_numpy()


def _key(sums):
    return pl.concat_str([total.round().cast(pl.Int64) for total in sums], separator=" ")
