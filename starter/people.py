"""The three overlapping RIASEC files as one set of people, and splits that keep each person on one side."""

import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from fairpath.data.majors import read_aliases
from fairpath.data.reading import read_table
from fairpath.data.table import fold
from fairpath.starter.questions import ACTIVITIES, THEMES

DATA = Path(os.environ.get("FAIRPATH_DATA", "../shared/data"))
THEME_COLUMNS = [theme.name.lower() for theme in THEMES.values()]


@dataclass(frozen=True)
class People:
    """Each table has a `key`: the six theme sums, which is all that identifies a person across the files."""

    graduates: pl.DataFrame  # six theme means, a tidy major and sometimes gender
    raters: pl.DataFrame  # 48 answers and gender, from holders of 13 majors
    visitors: pl.DataFrame  # 48 answers and gender, not selected by major


def read_people(folder=DATA):
    aliases = read_aliases(read_table(Path(__file__).with_name("aliases.csv")))
    graduates = (
        pl.read_csv(folder / "riasec/themes.csv")
        .with_columns(
            key=_key(pl.col(column) * 8 for column in THEME_COLUMNS),
            major=pl.col("major").map_elements(lambda typed: aliases.get(fold(typed)), return_dtype=pl.String),
        )
        .drop_nulls("major")
    )
    # A skipped answer counts as 0 in the sums, as it does in the file of theme means.
    sums = [pl.sum_horizontal(f"^{letter}[1-8]$") for letter in THEMES]
    raters, visitors = (
        pl.read_csv(folder / f"riasec/{name}.csv").select("id", "gender", *ACTIVITIES, key=_key(sums))
        for name in ("items", "visitors")
    )
    return People(graduates, raters.join(visitors, on="key", how="anti", maintain_order="left"), visitors)


def split(people, visitors, seed):
    """Hold out that many visitors and a fifth of the graduates. Nobody who matches any of them is left to train on."""
    rng = np.random.default_rng(seed)
    test_visitors = people.visitors[rng.permutation(len(people.visitors))[:visitors]]
    fifth = people.graduates[rng.permutation(len(people.graduates))[: -(-len(people.graduates) // 5)]]
    held = pl.concat([test_visitors.select("key"), fifth.select("key")])
    tables = people.graduates, people.raters, people.visitors
    training = People(*(table.join(held, on="key", how="anti", maintain_order="left") for table in tables))
    return training, People(fifth, people.raters.clear(), test_visitors)


def _key(sums):
    return pl.concat_str([total.round().cast(pl.Int64) for total in sums], separator=" ")
