"""Return links that a release gave out still open with their answers. The answers are invented."""

import json
import random
import string
from contextlib import ExitStack
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import polars as pl
import pytest
from playwright.sync_api import expect
from serving import serving
from students import CARDS, answer_pages, file_server, link_on, publish, visit

from fairpath.advice.advising.return_link import (
    DamagedLinkError,
    Link,
    OtherQuestionsError,
    asking_orders,
    decode,
)
from fairpath.advice.recommender import load, load_adviser

ORDERS = asking_orders(load_adviser())
HERE = Path(__file__).parent
SAVED = [
    saved
    for path in sorted(HERE.glob("link-*/links.json"))
    for saved in json.loads(path.read_text())
]


@pytest.fixture(scope="module", params=sorted({saved["model"] for saved in SAVED}))
def site(request, tmp_path_factory):
    """A model, its app's addresses when served and when published, and its links."""
    links = [saved for saved in SAVED if saved["model"] == request.param]
    if request.param == "starter":
        urls = request.getfixturevalue("app").url, request.getfixturevalue("published")
        yield "starter", urls, links
        return
    model, folder = HERE / request.param, tmp_path_factory.mktemp("published")
    publish(folder / "app", "--model", model, "--share-model")
    with ExitStack() as stack:
        served = stack.enter_context(serving("serve", "--model", model, "--workers", 1))
        yield model, (served.url, stack.enter_context(file_server(folder)) + "app/"), links


def test_a_saved_link_opens_with_exactly_its_answers_and_the_class_reports_list(site, browser):
    model, urls, links = site
    adviser = load_adviser(model)
    for saved in links:
        listed = load(model).recommend(pl.DataFrame({"link": [saved["link"]]}), links="link")
        positions = [str(adviser.model.majors.index(major)) for major in listed.table["major"]]
        for url in urls:
            page = visit(browser, url + saved["link"])
            expect(page.locator(CARDS)).to_have_count(len(positions), timeout=15_000)
            cards = page.locator(".major").all()
            assert [card.get_attribute("data-major") for card in cards] == positions
            assert page.get_attribute("html", "lang") == (saved.get("language") or "en")
            opened = link_on(page, adviser)
            assert opened.answers == saved["answers"]
            assert opened.marks == saved.get("marks", {})
            assert list(opened.not_for_me) == saved.get("not_for_me", [])
            assert opened.level == saved.get("level", adviser.model.level_names[0])
            page.close()


def test_answering_more_keeps_the_first_order_and_the_earlier_answers(published, browser):
    saved = SAVED[0]
    page = visit(browser, published + saved["link"])
    page.get_by_role("link", name="Answer more questions").click()
    answer_pages(page, 3, 4)
    added = {question.item: 4 for question in ORDERS[1].questions[24:]}
    assert link_on(page, load_adviser()).answers == saved["answers"] | added


def test_the_class_report_names_a_link_from_another_model():
    links = [
        order.encode({}, marks={"law": 2})
        for order in (ORDERS[0], replace(ORDERS[0], model="0000"))
    ]
    table = pl.DataFrame({"name": ["Student A", "Student B"], "link": links})
    found = load().recommend(table, links="link", report=True)
    assert "Another model made the link of Student B," in " ".join(repr(found).split())
    answer = " ".join(repr(found.report).split())
    assert "links that another model made" in answer and "repeats" not in answer


def test_the_class_report_rounds_a_half_up_as_the_app_does(tmp_path):
    answers = {question.item: 3 for question in ORDERS[0].questions[:24]}
    answers |= dict(zip([item for item in answers if item[0] == "R"], [1, 1, 1, 2], strict=True))
    found = load().recommend({"link": [ORDERS[0].encode(answers)]}, links="link", report=True)
    found.report.save_html(tmp_path / "class.html")
    assert (tmp_path / "class.html").read_text("utf-8").count(">1.3<") == 2


def test_no_two_topics_share_a_hash():
    assert len(ORDERS[0].topics_by_hash) == len(ORDERS[0].topics)


def one_slip_from(code):
    for at in range(len(code) + 1):
        yield code[:at]
        yield code[:at] + code[at + 1 :]
        for character in string.printable:
            yield code[:at] + character + code[at:]
            yield code[:at] + character + code[at + 1 :]
    for left, right in combinations(range(len(code)), 2):
        yield code[:left] + code[right] + code[left + 1 : right] + code[left] + code[right + 1 :]


@pytest.mark.parametrize("seed", range(6))
def test_every_slip_of_one_character_is_caught(seed):
    rng, order = random.Random(seed), ORDERS[seed % 2]
    answers = {asked.item: rng.randint(1, 5) for asked in rng.sample(order.questions, seed * 9)}
    marks = {topic: rng.randint(1, 2) for topic in rng.sample(order.topics, seed)}
    aside, language = tuple(rng.sample(order.majors, seed)), ["", "es", "pt-br"][seed % 3]
    link = Link(order, answers, aside, language, marks, ["", *order.levels][seed % 4])
    assert decode(ORDERS, link.code) == link
    punctuated = {link.code + ending for ending in ["", *".,;:!?)]}>\"' \t\r\n"]}
    assert all(decode(ORDERS, code) == link for code in punctuated)
    for code in set(one_slip_from(link.code)) - punctuated:
        with pytest.raises(DamagedLinkError):
            decode(ORDERS, code)


def test_a_link_outlives_reordered_and_renamed_majors():
    order = ORDERS[0]
    renamed, kept = order.majors[:2]
    later = replace(order, majors=["Another name", *reversed(order.majors[1:])])
    assert decode([later], order.encode({}, [renamed, kept])).not_for_me == (kept,)


def test_a_link_to_other_questions_is_refused():
    with pytest.raises(OtherQuestionsError):
        decode(ORDERS[1:], ORDERS[0].encode({"R1": 4}))
