"""The model-labelled links from majors and activities to subjects, and how O*NET bears them out.

`python scripts/starter/links.py` prints the agreement, and every disagreement.
"""

import tomllib
from pathlib import Path

import numpy as np
import polars as pl
from people import DATA
from sklearn.metrics import roc_auc_score

from fairpath.advice.starter.activities import ACTIVITIES
from fairpath.advice.starter.subjects import SUBJECTS


def read(name):
    return tomllib.loads(Path(__file__).with_name(name).read_text(encoding="utf-8"))


_WRITTEN, ABOUT = read("links.toml"), read("subjects.toml")
MAJORS = tuple(sorted(_WRITTEN, key=str.lower))
OCCUPATIONS = {major: entry["soc"] for major, entry in read("majors.toml").items()}
_HIGH = 0.9  # of majors stand lower in a field of knowledge than one that plainly needs it


def _strength(major, subject):
    return sum(int(link) for link, subjects in _WRITTEN[major].items() if subject in subjects)


LINKS = np.array([[_strength(major, name) for major in MAJORS] for name in SUBJECTS], np.int8)
_OWNERS = {item: name for name, about in ABOUT.items() for item in about.get("activities", ())}
ITEM_SUBJECTS = np.array([list(SUBJECTS).index(_OWNERS[item]) for item in ACTIVITIES])


def by_major(figures):
    """(majors, figures) from a table by O*NET code: the mean over each major's occupations."""
    code = pl.col("O*NET-SOC Code")
    rows = []
    for major in MAJORS:
        # A specialty, such as 15-1255.01, stands for itself, and a plain code for all of its own.
        own = [figures.filter(code.str.starts_with(soc)).drop(code) for soc in OCCUPATIONS[major]]
        rows.append(pl.concat([one.mean() for one in own]).mean().row(0))
    return np.array(rows, dtype=float)


def onet_interests(folder=DATA):
    """(majors, 6): how far the work of each major's occupations is of each Holland theme."""
    interests = pl.read_csv(folder / "majors/onet-interests.tsv", separator="\t")
    wide = interests.filter(pl.col("Scale ID") == "OI").pivot(
        "Element Name", index="O*NET-SOC Code", values="Data Value"
    )
    return by_major(wide)


def agreement_with_knowledge(folder=DATA):
    """For each subject that is a field of knowledge: how well the field's importance in a major's
    occupations tells the majors with a link of 2 or more from the rest, and the worst misfits.
    """
    knowledge = pl.read_csv(folder / "subjects/onet-knowledge.csv")
    importance = dict(zip(knowledge.columns[1:], by_major(knowledge).T, strict=True))
    areas_under_curve, disagreements = {}, []
    for name, links in zip(SUBJECTS, LINKS, strict=True):
        if field := ABOUT[name].get("knowledge"):
            known = ~np.isnan(importance[field])
            links, values = links[known], importance[field][known]
            areas_under_curve[name] = roc_auc_score(links >= 2, values)
            standing = values.argsort().argsort() / len(values)
            odd = ((links == 3) & (standing < 0.5)) | ((links == 0) & (standing > _HIGH))
            majors = np.array(MAJORS)[known]
            disagreements += [(name, majors[at], int(links[at])) for at in np.flatnonzero(odd)]
    return areas_under_curve, disagreements


def agreement_with_areas(folder=DATA):
    """For each interest area and each major that leads to one of the occupations that illustrate
    it: the major's strongest link to that area's subjects.
    """
    found = {}
    for area, code, _ in pl.read_csv(folder / "subjects/onet-area-occupations.csv").rows():
        subjects = [at for at, name in enumerate(SUBJECTS) if area in ABOUT[name]["areas"]]
        for at, major in enumerate(MAJORS):
            if code in OCCUPATIONS[major] or code.removesuffix(".00") in OCCUPATIONS[major]:
                found[area, major] = int(LINKS[subjects, at].max())
    return found


if __name__ == "__main__":
    curves, odd = agreement_with_knowledge()
    print(
        f"Knowledge: median AUC {np.median(list(curves.values())):.2f} over {len(curves)} subjects"
    )
    print(", ".join(f"{name} {area:.2f}" for name, area in curves.items()))
    for subject, major, link in odd:
        print(f"  {subject}, {major}: link {link}")
    pairs = agreement_with_areas()
    strengths = np.array(list(pairs.values()))
    print(f"Areas: of {len(pairs)} pairs, {(strengths >= 2).mean():.0%} have a link of 2 or more,")
    print(f"and {(strengths >= 1).mean():.0%} have some link")
    for (area, major), link in pairs.items():
        if link < 2:
            print(f"  {area}, {major}: link {link}")
