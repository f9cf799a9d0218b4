"""Whether an audit's answer is true, on synthetic people whose truth is known.

With no disparity, how often does the answer assert one? With one planted, how often does its first
sentence name that group, in the right direction? The argument is the number of audits a setting.
"""

import re
import sys
from dataclasses import dataclass
from itertools import product

import numpy as np
import polars as pl

import fairpath

ASSERTS = re.compile(
    r"differs? by|falls unequally|does not mean the same|gap is real|does not explain|runs (high|low)er"
    r"|see different majors|right less often|lists hide|does not hide it|a change of"
)
SCORES = np.arange(1, 11)


@dataclass(frozen=True)
class Trial:
    report: fairpath.Report
    planted: str = ""  # the label of the group that differs
    is_higher: bool = False


def cells(**labels):
    return pl.DataFrame(list(product(*labels.values())), list(labels), orient="row")


def audit_counts(rng, table, people, chance, **options):
    selected = rng.binomial(people, np.broadcast_to(chance, len(table)))
    table = table.with_columns(selected=selected, applicants=np.broadcast_to(people, len(table)))
    return fairpath.audit(table, decision="selected", out_of="applicants", **options)


def plant(rng, labels, size):
    """A label, and a shift of `size` in either direction."""
    return str(rng.choice(labels)), size * rng.choice([-1, 1])


def groups(rng, size, people=(2000, 900, 500, 400, 400), chance=0.4, **options):
    table = cells(race=[f"r{at}" for at in range(len(people))])
    who, shift = plant(rng, table["race"], size)
    chances = chance + shift * (table["race"] == who).to_numpy()
    report = audit_counts(rng, table, people, chances, group="race", **options)
    return Trial(report, who, shift > 0)


def two_groups(rng, size):
    return groups(rng, size, people=(600, 500))


def small_groups(rng, size):
    return groups(rng, size, people=(5000, 3000, 40, 20, 10, 5, 2, 1, 1, 1), chance=0.05)


def local_law(rng, size):
    return groups(rng, size, ll144=True)


def columns(rng, size):
    table = cells(sex=["F", "M"], race=["r0", "r1", "r2", "r3"])
    who, shift = plant(rng, ["F", "M", "r0", "r1", "r2", "r3"], size)
    member = ((table["sex"] == who) | (table["race"] == who)).to_numpy()
    report = audit_counts(rng, table, 300, 0.4 + shift * member, group=["sex", "race"])
    return Trial(report, who, shift > 0)


def intersection(rng, size):
    table = cells(sex=["F", "M"], race=["r0", "r1", "r2"])
    names = table["sex"] + " × " + table["race"]
    who, shift = plant(rng, names, size)
    chances = 0.4 + shift * (names == who).to_numpy()
    return Trial(audit_counts(rng, table, 800, chances, group=["sex", "race"]), who, shift > 0)


def strata(rng, size):
    """Strata select at different rates, but hold every group alike."""
    table = cells(race=["r0", "r1", "r2"], site=[0, 1, 2, 3])
    who, shift = plant(rng, ["r0", "r1", "r2"], size)
    member = ((table["race"] == who) & (table["site"] == rng.integers(4))).to_numpy()
    chances = 0.3 + 0.1 * table["site"].to_numpy() + shift * member
    return Trial(audit_counts(rng, table, 600, chances, group="race", given="site"), who, shift > 0)


def errors(rng, size):
    """The truly positive, or the truly negative, of one group are selected at another rate."""
    table = cells(race=["r0", "r1", "r2"], good=[0, 1])
    who, shift = plant(rng, ["r0", "r1", "r2"], size)
    member = ((table["race"] == who) & (table["good"] == rng.integers(2))).to_numpy()
    chances = 0.3 + 0.4 * table["good"].to_numpy() + shift * member
    report = audit_counts(rng, table, 600, chances, group="race", truth="good")
    return Trial(report, who, shift > 0)


def scored(rng, shifts, who, people):
    """Scores of 1 to 10, where `who` are truly positive more often by each score's shift."""
    table = cells(race=["r0", "r1", "r2"], score=SCORES)
    at = table["score"].to_numpy() - 1
    chances = 0.275 + 0.05 * at + shifts[at] * (table["race"] == who).to_numpy()
    sizes = rng.poisson(people, len(table))
    positives = rng.binomial(sizes, chances)
    table = pl.concat(
        table.with_columns(good=good, n=n) for good, n in ((1, positives), (0, sizes - positives))
    )
    return fairpath.audit(table, group="race", score="score", threshold=6, truth="good", weight="n")


def calibration(rng, size):
    who, shift = plant(rng, ["r0", "r1", "r2"], size)
    return Trial(scored(rng, np.full(len(SCORES), shift), who, 100), who, shift > 0)


def score_band(rng, size):
    who, shift = plant(rng, ["r0", "r1", "r2"], size)
    return Trial(scored(rng, shift * (rng.choice(SCORES) == SCORES), who, 800), who, shift > 0)


def repeated_people(rng, size):
    race = rng.choice(["r0", "r1", "r2"], 1500)
    who, shift = plant(rng, ["r0", "r1", "r2"], size)
    people = pl.DataFrame({"race": race, "hired": rng.random(1500) < 0.4 + shift * (race == who)})
    rows = pl.concat([people.with_row_index("id")] * 5)
    return Trial(fairpath.audit(rows, group="race", decision="hired"), who, shift > 0)


def lists(rng, size):
    """Everyone is shown the majors alike, but one group's own major may be found less often."""
    race, own = rng.choice(["r0", "r1", "r2"], 1500), rng.integers(8, size=1500)
    who, shift = plant(rng, ["r0", "r1", "r2"], size)
    is_hit = rng.random(1500) < 0.5 + shift * (race == who)
    shown = np.where(is_hit, own, (own + rng.integers(1, 8, size=1500)) % 8)
    table = pl.DataFrame({"race": race, "own": own, "major": shown, "rank": 1}).with_row_index("id")
    return Trial(fairpath.audit_lists(table, group="race", truth="own"), who, shift > 0)


def proxies(rng, size):
    """Columns that have nothing to do with the group."""
    table = {"race": rng.choice(["r0", "r1"], 1000)} | {name: rng.random(1000) for name in "abcd"}
    return Trial(fairpath.proxies(table, group="race"))


PLANTED = (
    two_groups,
    groups,
    columns,
    intersection,
    strata,
    errors,
    calibration,
    score_band,
    repeated_people,
    lists,
)
FAIR = (*PLANTED, small_groups, local_law)


def asserts_a_disparity(trial):
    return bool(ASSERTS.search(trial.report.document.summary))


def names_the_plant_first(trial):
    """By the words of the first sentence alone. Of two groups, either may stand first."""
    sentence = trial.report.document.summary.split(". ")[0]
    if not ASSERTS.search(sentence):
        return False
    rates = re.findall(r"([\d.]+)% of “(.*?)”", sentence)
    if found := re.search(r"for “(.*?)” and “(.*?)”.* truly positive (more|less) often", sentence):
        rates = [(found[3] == "more", found[1]), (found[3] == "less", found[2])]
    (one, first), (other, second) = rates[:2]
    if is_of(trial.planted, first):
        return (float(one) > float(other)) == trial.is_higher
    return is_of(trial.planted, second) and (float(other) > float(one)) == trial.is_higher


def is_of(planted, name):
    return planted == name or planted in name.split(" × ")


def trials(setting, size, count):
    rng = np.random.default_rng(0)
    return [setting(rng, size) for _ in range(count)]


if __name__ == "__main__":
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 1_000
    for setting in (*FAIR, proxies):
        false = np.mean([asserts_a_disparity(trial) for trial in trials(setting, 0, count)])
        line = f"{setting.__name__}: asserts a disparity in {false:.1%} of fair audits"
        if setting in PLANTED:
            named = np.mean([names_the_plant_first(trial) for trial in trials(setting, 0.2, count)])
            line += f"; names a planted one of 20 points first in {named:.1%}"
        print(line, flush=True)
