"""A community college's pages say only what is true of its own programmes."""

import html

import httpx
import polars as pl
import pytest
from serving import serving

import fairpath
from fairpath.advice.colleges.finding import find_college
from fairpath.advice.starter.facts import facts_about
from fairpath.advice.starter.outlook import outlook_of
from fairpath.web.student.subjects import subjects_of

AUSTIN = 222992
SUPPORTING = {
    "Dental Hygiene": "Dentistry",
    "Legal Assistant/Paralegal": "Law",
    "Physical Therapy Assistant": "Physical Therapy",
    "Veterinary/Animal Health Technology": "Veterinary Medicine",
}
OWN_NAMES = {**SUPPORTING, "Welding": "Construction Management", "Smile Care": "Dentistry"}


@pytest.fixture(scope="module")
def tailored():
    rows = [{"major": major, "based_on": basis} for major, basis in OWN_NAMES.items()]
    rows += [{"major": "Nursing"}, {"major": "Life Sciences", "same_as": "Biology"}]
    return fairpath.tailor("starter", pl.DataFrame(rows).with_columns(college_id=AUSTIN))


def test_assistants_programmes_are_listed_under_their_own_names():
    found = fairpath.catalogue(college=AUSTIN)
    based_on = dict(found.table.select("major", "based_on").rows())
    assert SUPPORTING.items() <= based_on.items()
    assert not set(SUPPORTING.values()) & set(based_on)
    suggested = dict(found.unmatched.select("programme", "suggestion").rows())
    assert suggested["Emergency Medical Technology/Technician (EMT Paramedic)"] is None
    assert suggested["Crisis/Emergency/Disaster Management"] is None
    assert suggested["Music Management"] == "Music"


def test_a_whole_phrase_in_the_name_beats_a_town():
    assert find_college("Austin Community College").id == AUSTIN


def test_tailoring_names_the_rows_without_a_description(tailored):
    assert f"only the name: {'; '.join(OWN_NAMES)}." in " ".join(repr(tailored).split())


def test_an_empty_based_on_is_explained_without_a_guess():
    with pytest.raises(fairpath.InputError, match=r"based_on is empty.*catalogue") as error:
        fairpath.tailor("starter", {"major": ["Welding", "Law", "Music", "Nursing"]})
    assert "Did you mean" not in str(error.value)


def test_pay_is_only_for_the_level_that_is_awarded(tailored):
    subjects = subjects_of(tailored.model)
    assert subjects["Life Sciences"].main.outlook.graduates is None
    assert subjects["Life Sciences"].main.facts.earnings is None
    assert subjects["Nursing"].main.outlook.graduates.level == "bachelor"  # it awards both
    assert subjects["Dental Hygiene"].at_college.programme.cip == "51.0602"
    assert subjects["Smile Care"].at_college is None


def test_no_page_borrows_another_majors_facts(tailored, tmp_path):
    tailored.save(tmp_path / "ours.fairpath")
    with serving("serve", "--model", tmp_path / "ours.fairpath", "--workers", 1) as server:

        def page(major):
            response = httpx.get(server.url + "major", params={"name": major})
            return html.unescape(response.raise_for_status().text)

        for major, basis in OWN_NAMES.items():
            text, outlook = page(major), outlook_of(basis)
            assert facts_about(basis).description not in text
            assert "doctorate" not in text and "Graduates across the US" not in text
            assert not any(job.title in text for job in outlook.occupations)
        assert "Graduates of Austin" in page("Dental Hygiene")
        assert facts_about("Biology").description in page("Life Sciences")
        assert f"${outlook_of('Biology').graduates.earnings:,}" not in page("Life Sciences")
