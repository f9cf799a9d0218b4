"""The balance of tailored starters, on real visitors whom no stage has seen, and the time taken.

Run with FAIRPATH_DATA set. Name colleges to measure only those. It exits with 1 if a list is not
balanced, or does not open with the closest fit.
"""

import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

import fairpath
from fairpath.advice.colleges.tailor import gap_of
from fairpath.core.groups import Grouping
from fairpath.core.interests import Ratings

COLLEGES = (
    "Ohio State University-Main Campus",
    "Amherst College",
    "Rose-Hulman Institute of Technology",
    "Harvey Mudd College",
    "Lansing Community College",
    "Cape Cod Community College",
)
GENDERS = ("female", "male")
TEST_VISITORS = 1_800
SMALL_GAP = 0.06


def starter_and_unseen_visitors():
    # The starter's scripts import one another by their bare names.
    sys.path.insert(0, str(Path(__file__).parents[1] / "scripts" / "starter"))
    from people import read_people, split
    from recipe import Recipe, build

    training, test = split(read_people(), TEST_VISITORS, seed=0)
    return build(training, Recipe()), test.visitors.filter(pl.col("gender").is_in(GENDERS))


def measure(model, form, visitors):
    """The gap at 3, and the share of visitors whose closest fit comes first."""
    asked = [model.items[item] for item in form.items]
    answers = visitors.select(pl.col(asked).cast(pl.Float64)).to_numpy()
    ratings = Ratings(tuple(asked), answers, (1, 5)).about(model.items)
    people = np.flatnonzero(model.can_rank(ratings))
    profiles = model.profile(ratings.take(people))
    lists = model.rank(profiles, 3).majors
    codes = visitors["gender"].replace_strict(GENDERS, range(len(GENDERS))).to_numpy()
    grouping = Grouping(("gender",), tuple(zip(GENDERS)), codes[people])
    closest_first = (lists[:, 0] == model.fits(profiles).argmax(axis=1)).mean()
    return gap_of(lists, grouping, len(model.majors)), closest_first


def main():
    starter, visitors = starter_and_unseen_visitors()
    print(f"{len(visitors):,} visitors. Gap at 3 (chance) on each form.")
    print("| College | Majors | Short | By number | Long | Closest first | Seconds |")
    met = True
    with TemporaryDirectory() as folder:
        path = Path(folder, "starter.fairpath")
        fairpath.Recommender(starter).save(path)
        for college in sys.argv[1:] or COLLEGES:
            majors = fairpath.catalogue(college=college).table
            start = time.perf_counter()
            model = fairpath.tailor(path, majors).model
            seconds = time.perf_counter() - start
            gaps, firsts = zip(
                *(measure(model, form, visitors) for form in model.forms), strict=True
            )
            cells = " | ".join(f"{gap.value:.3f} ({gap.chance:.3f})" for gap in gaps)
            print(f"| {college} | {len(majors)} | {cells} | {min(firsts):.0%} | {seconds:.1f} |")
            balanced = all(gap.value < max(2 * gap.chance, SMALL_GAP) for gap in gaps)
            met &= balanced and min(firsts) == 1
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
