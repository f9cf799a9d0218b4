"""Majors' current figures and colleges, against the source tables."""

import runpy
from collections import Counter
from pathlib import Path
from statistics import median_low
from urllib.parse import urlsplit

import polars as pl
import pytest

from fairpath.advice.model.file import load_model
from fairpath.advice.starter import STARTER_MODEL
from fairpath.advice.starter.colleges import (
    college_by_id,
    colleges_awarding,
    directory,
    majors_by_code,
)
from fairpath.advice.starter.facts import all_facts
from fairpath.advice.starter.outlook import AWARDS, outlook_of, outlooks
from fairpath.advice.starter.states import STATES
from fairpath.advice.starter.texts import fact_texts
from fairpath.study.arms import published_share_of_women

ROOT = Path(__file__).parents[2]
WHOLE_FIELDS = {
    "Mechanical Engineering": ("14.19", "14.11"),
    "Chemistry": ("40.05",),
    "History": ("54.01",),
    "Sociology": ("45.11", "45.13"),
}
AWARD_LEVELS = {3: "associate", 5: "bachelor"} | dict.fromkeys([20, 21, 2, 4], "certificate")
CREDENTIALS = {"certificate": "1", "associate": "2", "bachelor": "3"}
COLLEGES = {
    "University of Michigan-Ann Arbor": 170976,
    "Williams College": 168342,
    "Georgia Institute of Technology-Main Campus": 139755,
    "Santa Monica College": 122977,
    "Howard University": 131520,
}


def rows_of(shared, *names):
    return [
        row
        for name in names
        for row in pl.read_parquet(shared / f"colleges/{name}.parquet").to_dicts()
    ]


@pytest.fixture(scope="module")
def degrees(shared):
    rows = rows_of(shared, "degrees-2024", "certificates-2024")
    return [row for row in rows if row["CTOTALT"]]


@pytest.fixture(scope="module")
def medians_for(shared):
    rows = rows_of(shared, "programmes", "certificate-programmes")
    by_key = {(row["unitid"], row["cip_code"], row["credential_level"]): row for row in rows}

    def look_up(award):
        field = award["CIPCODE"].replace(".", "")[:4]
        credential = CREDENTIALS[AWARD_LEVELS[award["AWLEVEL"]]]
        return by_key.get((str(award["UNITID"]), field, credential), {})

    return look_up


@pytest.mark.parametrize(("major", "fields"), WHOLE_FIELDS.items())
def test_a_major_equals_the_source(degrees, medians_for, major, fields):
    awards = [row for row in degrees if row["CIPCODE"].startswith(fields)]
    bachelors = [row for row in awards if row["AWLEVEL"] == 5]
    total = sum(row["CTOTALT"] for row in awards)
    outlook = outlook_of(major)
    assert outlook.degrees.total == total
    assert outlook.degrees.bachelor == sum(row["CTOTALT"] for row in bachelors)
    assert outlook.degrees.share_women == round(sum(row["CTOTALW"] for row in awards) / total, 3)
    for column, figure in [
        ("earnings_median_4yr", outlook.graduates.earnings),
        ("earnings_median_1yr", outlook.graduates.first_year_earnings),
        ("debt_median", outlook.graduates.debt),
    ]:
        each = [medians_for(row).get(column) for row in bachelors for _ in range(row["CTOTALT"])]
        assert figure == pytest.approx(median_low(filter(None, each)), abs=50)


@pytest.mark.parametrize(("name", "federal_id"), COLLEGES.items())
def test_a_college_equals_the_source(shared, degrees, medians_for, name, federal_id):
    institutions = pl.read_parquet(shared / "colleges/institutions.parquet")
    [source] = institutions.filter(unitid=str(federal_id)).to_dicts()
    college = college_by_id(federal_id)
    assert (college.name, college.state) == (name, source["state"])
    assert college.net_price == source["net_price_avg"]
    assert college.completion_rate == source["completion_rate"]
    assert urlsplit(college.link).hostname in source["school_url"].lower()
    own = [row for row in degrees if row["UNITID"] == federal_id]
    awards, medians = Counter(), {}
    for row in own:
        key = row["CIPCODE"], AWARD_LEVELS[row["AWLEVEL"]]
        awards[key] += row["CTOTALT"]
        medians[key] = [
            medians_for(row).get(name) for name in ("earnings_median_4yr", "debt_median")
        ]
    assert sorted(((p.cip, p.level), p.degrees) for p in college.programmes) == sorted(
        awards.items()
    )
    for p in college.programmes:
        if p.level != "certificate" or p.earnings:
            assert [p.earnings, p.debt] == medians[p.cip, p.level]


def test_a_short_certificate_does_not_take_a_longer_ones_pay(degrees, medians_for):
    def colleges(cip, award_level):
        return {
            row["UNITID"]: medians_for(row).get("earnings_median_4yr")
            for row in degrees
            if row["CIPCODE"] == cip and row["AWLEVEL"] in award_level
        }

    nurses = colleges("51.3901", [2])
    assistants = colleges("51.3902", [20, 21]).keys() - colleges("51.3902", [2, 4]).keys()
    both = (nurses.keys() & assistants & directory().keys()) - colleges("51.3999", [2, 4]).keys()
    assert sum(bool(nurses[federal_id]) for federal_id in both) > 50
    for federal_id in both:
        programmes = college_by_id(federal_id).programmes
        pay = {p.cip: p.earnings for p in programmes if p.level == "certificate"}
        assert (pay["51.3901"], pay["51.3902"]) == (nurses[federal_id], None)


@pytest.mark.parametrize("level", CREDENTIALS)
def test_the_majors_cover_nearly_every_award(degrees, level):
    starts = tuple(code for outlook in outlooks().values() for code in outlook.cip_codes)
    awards = [row for row in degrees if AWARD_LEVELS[row["AWLEVEL"]] == level]
    covered = sum(row["CTOTALT"] for row in awards if row["CIPCODE"].startswith(starts))
    assert covered == sum(getattr(outlook.degrees, level) for outlook in outlooks().values())
    assert covered / sum(row["CTOTALT"] for row in awards) >= 0.985


@pytest.mark.parametrize(
    ("levels", "majors"),
    [
        (("bachelor",), "Medicine, Law, Dentistry, Pharmacy, Neuroscience, Aerospace Engineering"),
        (("short",), "Welding, Cosmetology, Practical Nursing"),
        (("bachelor", "short"), "Nursing, Business, Criminal Justice"),
    ],
)
def test_a_major_is_offered_at_its_levels(levels, majors):
    for major in majors.split(", "):
        assert outlook_of(major).levels == levels, major


def test_a_level_counts_its_own_awards(degrees):
    short = [row for row in degrees if row["CIPCODE"][:2] == "54" and row["AWLEVEL"] != 5]
    total = sum(row["CTOTALT"] for row in short)
    history = outlook_of("History", "short").degrees
    assert (history.total, history.bachelor) == (total, 0)
    assert history.share_women == round(sum(row["CTOTALW"] for row in short) / total, 3)


def test_a_level_has_its_own_pay_and_jobs():
    bachelor, short = outlook_of("Accounting", "bachelor"), outlook_of("Accounting", "short")
    assert (bachelor.graduates.level, short.graduates.level) == ("bachelor", "associate")
    assert bachelor.occupations[0].title == "Accountants and Auditors"
    assert short.occupations[0].title == "Bookkeeping, Accounting, and Auditing Clerks"
    assert outlook_of("Accounting").occupations == bachelor.occupations
    assert outlook_of("Welding").graduates.level == "certificate"
    assert outlook_of("Welding", "bachelor") == outlook_of("Welding")


def test_a_transfer_degree_says_so():
    for major in ("History", "Psychology"):
        assert "step toward a bachelor's" in outlook_of(major, "short").graduate_school
    assert outlook_of("Accounting", "short").graduate_school is None
    assert "licensing exam" in outlook_of("Nursing", "short").graduate_school


@pytest.mark.parametrize(
    ("cip", "major"),
    [
        ("51.0602", "Dental Hygiene"),
        ("01.8301", "Veterinary Technology"),
        ("22.0302", "Paralegal Studies"),
        ("51.0805", "Pharmacy Technician"),
        ("51.0806", "Therapy Assistant"),
        ("51.3901", "Practical Nursing"),
        ("52.0302", "Bookkeeping"),
    ],
)
def test_technicians_do_not_count_as_the_profession_that_they_assist(cip, major):
    assert majors_by_code()[cip] == major


def test_occupations_equal_the_source(shared):
    wages = pl.read_excel(shared / "majors/bls-wages-2025.xlsx", infer_schema_length=0)
    projections = pl.read_excel(
        shared / "majors/bls-projections-2024-34.xlsx",
        sheet_name="Table 1.2",
        has_header=False,
        infer_schema_length=0,
    )
    projected = {row[1]: row for row in projections.rows()}
    for major in ("Law", "Medicine", "Chemistry", "Accounting", "Music"):
        job = outlook_of(major).occupations[1]
        assert job.pay == int(wages.filter(OCC_CODE=job.code)["A_MEDIAN"][0])
        assert job.growth * 100 == pytest.approx(float(projected[job.code][8]))
        assert job.openings / 1000 == pytest.approx(float(projected[job.code][10]))
        assert job.education == projected[job.code][12]


def test_every_figure_is_there_or_explained():
    assert sum(bool(outlook.graduates) for outlook in outlooks().values()) >= 164
    for major in all_facts():
        for level in outlook_of(major).levels:
            outlook = outlook_of(major, level)
            assert outlook.graduates or outlook.graduates_note, major
            assert not outlook.graduates or outlook.graduates.level in AWARDS[level], major
            assert any(job.pay for job in outlook.occupations), major
            assert all(job.pay or job.note for job in outlook.occupations), major
            assert all(job.education != "—" for job in outlook.occupations), major


@pytest.mark.parametrize("major", ["Law", "Medicine", "Counseling", "Dentistry", "Pharmacy"])
def test_a_profession_says_that_it_takes_graduate_school(major):
    outlook = outlook_of(major)
    assert outlook.occupations[0].needs_graduate_degree
    assert outlook.graduate_school and outlook.graduates_note
    assert {outlook.graduate_school, outlook.graduates_note} <= set(fact_texts())


def test_the_longest_code_decides_a_programmes_major():
    majors = {p.cip: p.major for p in college_by_id(170976).programmes}
    assert majors["50.0703"] == "Art History"
    assert majors["31.0504"] == "Sports Management"
    assert majors["24.0102"] == "General Studies"


def test_colleges_are_in_order_of_degrees_and_agree_with_the_counts():
    for major in all_facts():
        counts = outlook_of(major).colleges_by_state
        assert counts and set(counts) <= set(STATES), major
        for state in STATES:
            sizes = [offering.degrees for offering in colleges_awarding(major, state)]
            assert sizes == sorted(sizes, reverse=True)
            assert len(sizes) == counts.get(state, 0)


def test_unknown_names_find_nothing():
    assert colleges_awarding("Nursing", "directory") == colleges_awarding("Magic", "CA") == []
    assert college_by_id(1) is None
    assert outlook_of("Magic") is None


def test_only_web_addresses_become_links():
    web_link = runpy.run_path(str(ROOT / "scripts/starter/college_tables.py"))["web_link"]
    assert web_link(" WWW.Example.edu/Apply ") == "https://www.example.edu/Apply"
    for published in (None, "", "javascript:alert(1)", "ftp://example.edu", "me@example.edu"):
        assert web_link(published) is None
    links = [college_by_id(federal_id).link for federal_id in directory()]
    assert {urlsplit(link).scheme for link in links if link} <= {"http", "https"}


def test_the_shipped_tables_stay_under_3_mb():
    tables = ("majors.json", "outlook.json", "colleges.zip")
    assert sum(STARTER_MODEL.with_name(name).stat().st_size for name in tables) < 3_000_000


def test_the_aware_arm_takes_the_shares_of_the_2024_degrees():
    starter = load_model(STARTER_MODEL)
    shares = dict(zip(starter.majors, published_share_of_women(starter), strict=True))
    for major in WHOLE_FIELDS:
        assert shares[major] == outlook_of(major).degrees.share_women
    assert shares["Dentistry"] == shares["Law"]  # the average, as few entrants took these majors
