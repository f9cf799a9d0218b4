import html
import re
from dataclasses import replace

import httpx
import numpy as np
import polars as pl
import pytest
from playwright.sync_api import expect
from serving import DESKTOP, assert_accessible, serving

import fairpath
from fairpath.advice.advising.exploring import fit_of, fit_ranks, neighbours
from fairpath.advice.advising.return_link import Link, asking_orders
from fairpath.advice.recommender import load_adviser
from fairpath.advice.starter.colleges import colleges_awarding
from fairpath.advice.starter.facts import model_card
from fairpath.advice.starter.outlook import outlook_of
from fairpath.core.head import Head

ADVISER = load_adviser()
MAJORS = ADVISER.model.majors
ARTIST = {item: {"A": 5, "S": 3}.get(item[0], 1) for item in ADVISER.model.items}
CODE = Link(asking_orders(ADVISER)[0], ARTIST).code
NARROW = {"width": 320, "height": 640}
LARGEST_PAGE = 60_000


@pytest.fixture(scope="module")
def app():
    with serving("serve", "--workers", 1) as server, httpx.Client(base_url=server.url) as client:
        yield client


def get(app, path, **query):
    return app.get(path, params=query).raise_for_status().text


def found(app, text, **query):
    links = re.findall(r'<li><a href="([^"]*major\?[^"]+)"', get(app, "majors", q=text, **query))
    return [httpx.URL(html.unescape(link)).params["name"] for link in links]


def test_any_majors_fit_agrees_with_the_list():
    rng = np.random.default_rng(0)
    for _ in range(5):
        answers = {item: int(rng.integers(1, 6)) for item in ADVISER.model.items}
        listed = ADVISER.advise(answers, len(MAJORS)).recommendations
        scores = {entry.major: entry.score for entry in listed}
        in_order = [scores[major] for major in fit_ranks(ADVISER, answers)]
        assert in_order == sorted(scores.values(), reverse=True)
        for entry in listed[:4] + listed[-2:]:
            fit = fit_of(ADVISER, answers, entry.major)
            assert {told.item for told in fit.towards} <= {told.item for told in entry.reasons}
            assert fit.towards or fit.away
            assert all(answers[told.item] < 3 and told.effect < 0 for told in fit.away)


def test_a_faint_reason_is_not_set_beside_strong_ones():
    fit = fit_of(ADVISER, ARTIST, "Nursing")
    assert not fit.towards and fit.away[0].item.startswith("I")
    assert fit_of(ADVISER, ARTIST, "Theater").towards[0].item.startswith("A")


def test_neighbours_are_kindred_and_ignore_what_changes_no_fit():
    model = ADVISER.model
    assert "Finance" in neighbours(model, "Accounting")
    assert "Computer Engineering" in neighbours(model, "Computer Science")
    shifted = replace(model, head=Head(model.head.weights + 3, model.head.intercepts))
    assert neighbours(shifted, "Nursing") == neighbours(model, "Nursing")


def test_every_major_is_listed_and_has_pay_or_says_why_not(app):
    assert sorted(found(app, "")) == sorted(MAJORS)
    assert found(app, "", a=CODE)[0] == ADVISER.advise(ARTIST).recommendations[0].major
    for major in MAJORS:
        text, outlook = html.unescape(get(app, "major", name=major, a=CODE)), outlook_of(major)
        graduates = outlook.graduates
        assert (f"${graduates.earnings:,}" if graduates else outlook.graduates_note) in text
        assert outlook.graduate_school is None or outlook.graduate_school in text


@pytest.mark.parametrize(
    ("text", "language", "major"),
    [
        ("NURS", "en", "Nursing"),
        ("psych", "en", "Psychology"),
        ("lawyers", "en", "Law"),
        ("software developer", "en", "Computer Science"),
        ("enfermera", "es", "Nursing"),
        ("psicologia", "es", "Psychology"),
        ("abogado", "es", "Law"),
    ],
)
def test_search_by_name_alias_and_occupation(app, text, language, major):
    matches = found(app, text, lang=language)
    assert major in matches[:4] and len(matches) < len(MAJORS) / 4


def test_a_hostile_search_stays_text(app, browser):
    hostile, page = '"><img src=x><script>alert(1)</script>%s{{ 7 }}', browser.new_page()
    page.goto(str(app.build_request("GET", "majors", params={"q": hostile}).url))
    assert page.input_value("[name=q]") == hostile
    assert hostile in page.get_by_role("status").inner_text()
    assert page.locator("main :is(img, script)").count() == 0


def test_college_pages_hold_each_college_once_and_never_sort_by_earnings(app):
    expected = colleges_awarding("Business", "CA")
    address, names, prices = "colleges?name=Business&in=CA&order=price", [], []
    while address:
        text = html.unescape(app.get(address).text)
        names += re.findall(r"<h3>(?:<a [^>]+>)?([^<]+)", text)
        prices += re.findall(r"Net price a year</dt><dd>([^<]+)", text)
        onward = re.search(r'rel="next" href="([^"]+)"', text)
        address = onward and f"colleges{onward[1]}"
    assert sorted(names) == sorted(offering.college.name for offering in expected)
    published = (offering.college.net_price for offering in expected)
    assert [int(re.sub("[$,]", "", price)) for price in prices] == sorted(
        price for price in published if price is not None
    )
    for query in ("name=Business&in=CA&order=earnings", "name=Business&in=ZZ", "name=Nothing"):
        assert app.get(f"colleges?{query}").status_code == 404


def test_compare_says_when_too_many_or_none_are_ticked(app):
    five, none = (
        get(app, "compare", a=CODE, rank=[1, 2, 3, 4, 5]),
        get(app, "compare", a=CODE, chosen=1),
    )
    assert "You ticked 5 majors" in five and five.count(" checked") == 5 and "<table" not in five
    assert "No major is ticked" in none and "<table" not in none
    assert get(app, "compare", a=CODE).count('scope="col"') == 3


PAGES = [
    "majors?",
    "major?name=Nursing&",
    "colleges?name=Business&in=CA&",
    "compare?rank=1&rank=2&rank=3&rank=4&",
    "balance?",
    "model-card?",
    "api/docs?",
]


@pytest.mark.parametrize(("viewport", "language"), [(NARROW, "es"), (DESKTOP, "en")])
def test_pages_are_small_accessible_and_carry_the_answers(app, browser, viewport, language):
    page = browser.new_page(viewport=viewport)
    for path in PAGES:
        response = page.goto(f"{app.base_url}{path}a={CODE}&lang={language}")
        assert response.ok and len(response.body()) < LARGEST_PAGE, path
        assert_accessible(page)
        links = page.locator("main a:not([rel=noreferrer], [href$=json])")
        for link in links.evaluate_all("links => links.map(link => link.href)"):
            assert httpx.URL(link).params["a"], link


def test_the_balance_picture_has_as_many_dots_as_its_figure(app):
    first = re.search(r'class="dots">(.*?)</svg>', get(app, "balance"))[1]
    dots = sum(int(gaps) + 1 for gaps in re.findall(r'"one" d="[^h]+h(\d)', first))
    assert dots == round(100 * model_card()["figures"]["by_fit"]["long"]["gap_at_3"])


def test_the_api_follows_the_language_and_its_schema(app):
    def advice(language):
        body, headers = {"answers": ARTIST, "k": len(MAJORS)}, {"Accept-Language": language}
        return app.post("api/recommend", json=body, headers=headers).json()["recommendations"]

    english, spanish = advice("en"), advice("es")
    assert sum(entry["score"] for entry in english) == pytest.approx(1, abs=1e-4)
    assert [entry["major"] for entry in spanish] == [entry["name"] for entry in english]
    assert spanish[0]["why"] != english[0]["why"]
    assert spanish[0]["facts"]["description"] != english[0]["facts"]["description"]
    assert spanish[0]["reasons"][0]["text"] != english[0]["reasons"][0]["text"]
    schema = app.get("api/openapi.json").json()
    assert "422" in schema["paths"]["/api/recommend"]["post"]["responses"]
    assert set(schema["components"]["schemas"]["Recommendation"]["properties"]) == set(english[0])


@pytest.mark.parametrize("method", ["fair", "popular"])
def test_a_trained_model_without_facts_has_every_page(raters, tmp_path, method):
    people = raters.with_columns(major="<i>/50% & " + pl.col("major"))
    fairpath.train(people, interests="Q1:Q16", method=method).save(tmp_path / "m")
    adviser = load_adviser(tmp_path / "m")
    answers = {item: 1 + at % 5 for at, item in enumerate(adviser.model.items)}
    code, major = Link(asking_orders(adviser)[0], answers).code, adviser.model.majors[0]
    with (
        serving("serve", "--model", tmp_path / "m", "--workers", 1) as server,
        httpx.Client(base_url=server.url) as client,
    ):
        assert sorted(found(client, "50")) == sorted(adviser.model.majors)
        for path in ("major", "majors", "results", "compare", "balance", "model-card", "api/docs"):
            text = get(client, path, name=major, a=code)
            assert "<i>" not in text and "Scorecard" not in text
        assert "By your answers it comes number" in get(client, "major", name=major, a=code)
        assert client.get("colleges", params={"name": major}).status_code == 404


def test_the_list_stays_small_with_the_longest_link(app):
    code = Link(asking_orders(ADVISER)[0], ARTIST, MAJORS, "es").code
    assert len(get(app, "majors", a=code).encode()) < LARGEST_PAGE


def test_college_lists_say_first_when_the_work_takes_graduate_school(app):
    assert outlook_of("Veterinary Medicine").graduate_school
    for major in MAJORS:
        text = html.unescape(get(app, "colleges", name=major, **{"in": "TX"}))
        top, needed = text.partition("<form")[0], outlook_of(major).graduate_school
        assert ("do not qualify you" in top) == bool(needed), major
        assert not needed or needed in top


def test_colleges_narrow_to_a_city_or_name(app):
    def listed(text):
        page = html.unescape(get(app, "colleges", name="Business", q=text, **{"in": "TX"}))
        return re.findall(r"<h3>(?:<a [^>]+>)?([^<]+)", page), page

    colleges = [offering.college for offering in colleges_awarding("Business", "TX")]
    in_waco = {college.name for college in colleges if college.city == "Waco"}
    names, page = listed("WÁCO")
    assert set(names) == in_waco and len(in_waco) > 1
    assert "q=W%C3%81CO&order=price" in page
    assert listed("baylor")[0] == ["Baylor University", "University of Mary Hardin-Baylor"]
    names, page = listed("Atlantis")
    assert not names and "No college in this state matches" in page


def test_the_chosen_state_follows_to_another_major_but_not_into_the_return_link(app, browser):
    page = browser.new_page()
    page.goto(f"{app.base_url}colleges?name=Business&in=TX&a={CODE}")
    page.click("footer a[href*=majors]")
    page.fill("[name=q]", "nursing")
    with page.expect_navigation():
        page.press("[name=q]", "Enter")
    page.click(".index a")
    assert page.input_value("select[name=in]") == "TX"
    page.click("main a[href^=results]")
    assert page.inner_text(".address").endswith(f"results?a={CODE}")


def test_a_major_put_aside_is_marked_wherever_it_shows(app, browser):
    page = browser.new_page(viewport=NARROW)
    page.goto(f"{app.base_url}results?a={CODE}")
    page.click(".aside")
    expect(page.locator(".put-aside a")).to_be_in_viewport()
    assert page.locator(".put-aside ~ .majors").count() == 1
    page.click("footer a[href*=majors]")
    assert page.inner_text(".index b") == "You put it aside"
    page.click(".index a")
    assert "You put this major aside" in page.inner_text(".notice")
    page.click(".notice a")
    page.click("footer a[href*=majors]")
    assert page.inner_text(".index b") == "No. 1 for you"
