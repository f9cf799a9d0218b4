"""The balance of tailored starters, on real people whom no stage has seen, and the time taken.

Run with FAIRPATH_DATA set. Name colleges to measure only those. It exits with 1 if a list is not
balanced, or does not open with the three best fits.
"""

import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

import fairpath
from fairpath.advice.colleges.tailor import gap_of
from fairpath.core.groups import Grouping

COLLEGES = (
    "Ohio State University-Main Campus",
    "Amherst College",
    "Rose-Hulman Institute of Technology",
    "Harvey Mudd College",
    "Lansing Community College",
    "Cape Cod Community College",
    "Central Piedmont Community College",
    "Portland Community College",
    "Kirkwood Community College",
    "University of Arizona",
    "Lamson Institute",
)
GENDERS = ("female", "male")
TEST_VISITORS = 1_800
MOST_BEYOND_CHANCE = 0.05


def starter_and_unseen_people():
    # The starter's scripts import one another by their bare names.
    sys.path.insert(0, str(Path(__file__).parents[1] / "scripts" / "starter"))
    from measuring import answering, typing
    from people import read_people, split
    from recipe import ASKING_ORDER, Recipe, with_population

    training, test = split(read_people(), TEST_VISITORS, seed=0)
    forms = ASKING_ORDER[:24], ASKING_ORDER
    tables = [typing(test.young), *(answering(test.visitors, form) for form in forms)]
    known = [table.filter(pl.col("gender").is_in(GENDERS)) for table in tables]
    return with_population(training, Recipe()), known


def measure(recommender, people):
    """The gap at 5, and whether everyone's three best fits come first."""
    majors = recommender.model.majors
    table = recommender.recommend(people, explain=True).table
    lists = table["major"].replace_strict(majors, range(len(majors))).to_numpy()
    codes = people["gender"].replace_strict(GENDERS, range(len(GENDERS))).to_numpy()
    grouping = Grouping(("gender",), tuple(zip(GENDERS)), codes)
    kept = table.filter(pl.col("rank") <= 3)
    found = gap_of(lists.reshape(len(people), -1), grouping, len(majors))
    return found, (kept["rank"] == kept["fit_rank"]).all()


def main():
    starter, tables = starter_and_unseen_people()
    print(f"Gap at 5 (chance), among {', '.join(f'{len(table):,}' for table in tables)} people.")
    print("| College | Majors | Subjects | 24 activities | 48 activities | Seconds |")
    met = True
    with TemporaryDirectory() as folder:
        path = Path(folder, "starter.fairpath")
        fairpath.Recommender(starter).save(path)
        for college in sys.argv[1:] or COLLEGES:
            majors = fairpath.catalogue(college=college).table
            start = time.perf_counter()
            tailored = fairpath.tailor(path, majors)
            seconds = time.perf_counter() - start
            gaps, kept = zip(*(measure(tailored, table) for table in tables), strict=True)
            cells = " | ".join(f"{gap.value:.3f} ({gap.chance:.3f})" for gap in gaps)
            print(f"| {college} | {len(majors)} | {cells} | {seconds:.1f} |")
            met &= all(kept) and all(gap.value < gap.chance + MOST_BEYOND_CHANCE for gap in gaps)
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
