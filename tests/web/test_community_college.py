"""A community college's pages say only what is true of its own programmes."""

import html
import re

import httpx
import polars as pl
import pytest
from playwright.sync_api import expect
from serving import serving
from students import CARDS, file_server, publish, visit

import fairpath
from fairpath.advice.advising.adviser import Adviser
from fairpath.advice.advising.major_info import info_by_major
from fairpath.advice.advising.return_link import asking_orders
from fairpath.advice.colleges.finding import find_college
from fairpath.advice.starter.facts import facts_about
from fairpath.advice.starter.outlook import outlook_of

AUSTIN = 222992
OWN_NAMES = {"Court Craft": "Law", "Smile Care": "Dentistry", "Pet Care": "Veterinary Medicine"}


@pytest.fixture(scope="module")
def tailored():
    rows = [{"major": major, "based_on": basis} for major, basis in OWN_NAMES.items()]
    rows += [{"major": "Nursing"}, {"major": "Dental Hygiene"}]
    rows += [{"major": "Life Sciences", "same_as": "Biology"}]
    return fairpath.tailor("starter", pl.DataFrame(rows).with_columns(college_id=AUSTIN))


def test_assistants_programmes_are_listed_and_not_the_professions_that_they_assist():
    listed = set(fairpath.catalogue(college=AUSTIN).table["major"])
    assert {
        "Dental Hygiene",
        "Paralegal Studies",
        "Therapy Assistant",
        "EMT and Paramedic",
    } <= listed
    assert not listed & {"Dentistry", "Law", "Physical Therapy", "Veterinary Medicine"}


def test_a_whole_phrase_in_the_name_beats_a_town():
    assert find_college("Austin Community College").id == AUSTIN


def test_tailoring_names_the_rows_without_a_description(tailored):
    assert f"only the name: {'; '.join(OWN_NAMES)}." in " ".join(repr(tailored).split())


def test_an_empty_based_on_is_explained_without_a_guess():
    with pytest.raises(fairpath.InputError, match=r"based_on are empty.*catalogue") as error:
        fairpath.tailor("starter", {"major": ["Falconry", "Law", "Music", "Nursing"]})
    assert "Did you mean" not in str(error.value)


def test_pay_is_only_for_the_level_that_is_awarded(tailored):
    majors = info_by_major(tailored.model)
    assert majors["Life Sciences"].main.outlook.graduates.level == "associate"
    assert majors["Life Sciences"].main.facts.earnings is None
    assert majors["Nursing"].main.outlook.graduates.level == "bachelor"  # it awards both
    assert majors["Dental Hygiene"].at_college.programme.cip == "51.0602"
    assert majors["Smile Care"].at_college is None


def test_no_page_borrows_another_majors_facts(tailored, tmp_path):
    tailored.save(tmp_path / "ours.fairpath")
    with serving("serve", "--model", tmp_path / "ours.fairpath", "--workers", 1) as server:

        def page(major):
            response = httpx.get(server.url + info_by_major(tailored.model)[major].page)
            return html.unescape(response.raise_for_status().text)

        for major, basis in OWN_NAMES.items():
            text, outlook = page(major), outlook_of(basis)
            assert facts_about(basis).description not in text
            assert "doctorate" not in text and "Graduates across the US" not in text
            assert not any(job.title in text for job in outlook.occupations)
        assert "Graduates of Austin" in page("Dental Hygiene")
        assert facts_about("Biology").description in page("Life Sciences")
        assert f"${outlook_of('Biology').graduates.earnings:,}" not in page("Life Sciences")


def test_the_app_uses_its_names_and_says_what_it_lacks(tailored, tmp_path, browser):
    tailored.save(tmp_path / "ours.fairpath")
    publish(tmp_path / "app", "--model", tmp_path / "ours.fairpath")
    with file_server(tmp_path / "app") as url:
        page = visit(browser, url)
        page.wait_for_selector("#steps:not([inert])")
        page.fill("#own-words", "cosmetology, nurse and lawyer")
        page.click(".tray .button")
        page.wait_for_url("**/results/*")
        page.reload()
        expect(page.locator("#unmet")).to_contain_text("lists no program in Cosmetology.")
        expect(page.locator("#marks")).to_contain_text("Court Craft")
        balance = httpx.get(url + "balance/").text
        assert "we may move up one that does not" in balance and "has to follow" not in balance
        found = tailored.recommend({"link": [page.url]}, links="link", report=True)
        assert "Court Craft" in found.report.result.students[0].loves


def test_next_year_an_old_link_keeps_a_renamed_major_aside(tmp_path, browser):
    def published(welding, boats, *more):
        rows = [{"major": welding, "based_on": "Welding"}, *({"major": name} for name in more)]
        rows += [{"major": name} for name in ("Nursing", "Music", "Carpentry", "Machining")]
        own = {
            "credential": "Certificate",
            "length": "One year",
            "jobs": "Boatwright",
            "pay": 48000,
        }
        rows.append({"major": boats, "subjects": "building; ocean", **own})
        model = fairpath.tailor("starter", pl.DataFrame(rows))
        model.save(tmp_path / "ours.fairpath")
        publish(tmp_path / "app", "--model", tmp_path / "ours.fairpath")
        return model

    first = published("Metal Joining", "Boats")
    marks = {"metalwork": 2, "ocean": 2, "cooking": 2}
    code = asking_orders(Adviser(first.model))[0].encode({}, marks=marks)
    with file_server(tmp_path / "app") as url:
        page = visit(browser, f"{url}results/#a={code}")
        expect(page.locator(".major", has_text="Boats")).to_contain_text(
            re.compile(r"Certificate · One year.*Boatwright.*\$48,000", re.DOTALL)
        )
        expect(page.locator("#unmet")).to_contain_text("sea life; Cooking and baking.")
        for major in ("Metal Joining", "Boats"):
            page.get_by_role("button", name=f"Not for me : {major}").click()
        expect(page.locator("#put-aside li")).to_have_count(2)
        link = page.url

        second = published("Fabrication", "Marine Craft", "History")
        page = visit(browser, link)
        expect(page.get_by_text("stays aside: Fabrication, Marine Craft.")).to_be_visible()
        expect(page.get_by_text("majors have changed since")).to_be_visible()
        shown = page.locator(CARDS).all_text_contents()
    assert not {"Fabrication", "Marine Craft"} & set(shown)
    [student] = second.recommend({"link": [link]}, links="link", report=True).report.result.students
    assert [major.name for major in student.majors] == shown and student.unseen
