import csv
import json
import runpy
import tomllib
from collections import Counter
from pathlib import Path
from zipfile import ZipFile

import pytest

from fairpath.advice.starter.suggestions import suggest_major
from fairpath.tables.table import fold

ROOT = Path(__file__).parents[2]
FACTS = json.loads((ROOT / "src/fairpath/advice/starter/majors.json").read_text(encoding="utf-8"))
CORE = (
    "Accounting, Architecture, Biology, Chemistry, Civil Engineering, Computer Science, Economics, Finance, History, "
    "Marketing, Mathematics, Mechanical Engineering, Music, Nursing, Philosophy, Physics, Political Science, "
    "Psychology, Social Work, Sociology"
)


def rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


ALIASES = [
    (row["alias"], row["major"]) for row in rows(ROOT / "src/fairpath/advice/starter/aliases.csv")
]


def test_aliases_and_facts_name_the_same_majors():
    assert {major for _, major in ALIASES} == set(FACTS)
    assert set(CORE.split(", ")) <= set(FACTS)


def test_each_spelling_is_listed_once_and_plain_names_are_among_them():
    assert len({fold(alias) for alias, _ in ALIASES}) == len(ALIASES)
    assert {(major.lower(), major) for major in FACTS} <= set(ALIASES)


def test_every_major_has_occupations_and_figures_name_their_field():
    for major, facts in FACTS.items():
        assert 2 <= len(set(facts["occupations"])) == len(facts["occupations"]) <= 5, major
        assert (facts["survey_field"] is None) == (facts["earnings"] is None), major


@pytest.mark.parametrize(
    ("major", "share"),
    [("Computer Science", 0.2), ("Nursing", 0.9), ("Mechanical Engineering", 0.1)],
)
def test_shares_of_women_belong_to_their_majors(major, share):
    assert FACTS[major]["share_women"] == pytest.approx(share, abs=0.05)


def test_a_tiny_sample_gives_no_early_earnings():
    assert FACTS["Library Science"]["early_earnings"] is None
    assert FACTS["Library Science"]["earnings"]


@pytest.mark.parametrize("major", ["Accounting", "Nursing", "Physics"])
def test_figures_equal_the_source(shared, major):
    recent, all_ages = (
        next(row for row in rows(shared / "majors" / name) if row["Major"] == major.upper())
        for name in ("recent-grads.csv", "all-ages.csv")
    )
    facts = FACTS[major]
    assert facts["early_earnings"] == int(recent["Median"])
    assert facts["earnings"] == int(all_ages["Median"])
    assert facts["unemployment"] == pytest.approx(float(all_ages["Unemployment_rate"]), abs=5e-4)
    assert facts["share_women"] == pytest.approx(
        int(recent["Women"]) / int(recent["Total"]), abs=5e-4
    )


def test_the_shipped_facts_are_up_to_date(shared, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "scripts/starter")
    runpy.run_path(str(ROOT / "scripts/starter/build_facts.py"))["write_tables"](shared, tmp_path)
    shipped = ROOT / "src/fairpath/advice/starter"
    for name in ("majors.json", "outlook.json"):
        assert json.loads((tmp_path / name).read_bytes()) == json.loads(
            (shipped / name).read_bytes()
        )
    assert checksums(tmp_path / "colleges.zip") == checksums(shipped / "colleges.zip")


def checksums(path):
    with ZipFile(path) as archive:
        return {member.filename: member.CRC for member in archive.infolist()}


def test_the_majors_that_the_survey_has_figures_for_have_enough_people(shared):
    majors = {fold(alias): major for alias, major in ALIASES}
    people = Counter(majors.get(fold(row["major"])) for row in rows(shared / "riasec/themes.csv"))
    assert min(people[major] for major, facts in FACTS.items() if facts["survey_field"]) >= 45


def test_every_major_has_occupations_with_interests(shared):
    with (shared / "majors/onet-interests.tsv").open(encoding="utf-8") as file:
        rated = {line.split("\t")[0].removesuffix(".00") for line in file}
    majors = tomllib.loads((ROOT / "scripts/starter/majors.toml").read_text(encoding="utf-8"))
    for name, major in majors.items():
        assert len(rated.intersection(major["soc"])) >= 2, name


@pytest.mark.parametrize(
    ("typed", "major"),
    [
        ("HVAC", "Heating and Air Conditioning"),
        ("CNA", "Nursing Assistant"),
        ("LPN", "Practical Nursing"),
        ("CDL", "Truck Driving and Heavy Equipment"),
        ("Esthetics", "Skin and Nail Care"),
    ],
)
def test_a_trade_is_found_by_its_usual_name(typed, major):
    assert suggest_major(typed) == major
