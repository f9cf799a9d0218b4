"""A student's way through the questions and results, and back by the browser's buttons."""

import random
import re
import string

import httpx
import pytest
from serving import DESKTOP, PHONE, assert_accessible, serving

from fairpath.advice.advising.reasons import WHY
from fairpath.advice.advising.return_link import asking_orders, decode
from fairpath.advice.recommender import load_adviser

ADVISER = load_adviser()
ORDERS = asking_orders(ADVISER)
ORDER = ORDERS[0]
ITEMS = [question.item for question in ORDER.questions]
ARTIST = {item: {"A": 5, "S": 3}.get(item[0], 1) for item in ITEMS}
SHORT = dict(list(ARTIST.items())[:24])
NARROW = {"width": 320, "height": 568}


@pytest.fixture(scope="module")
def app():
    with serving("serve", "--workers", 1) as server:
        yield server


def carried(page):
    return decode(ORDERS, httpx.URL(page.url).params["a"])


def asked(page):
    names = [box.get_attribute("name") for box in page.locator(".clear input:visible").all()]
    return [name.removeprefix("q-") for name in names]


def tick(page, answers):
    for item, answer in answers.items():
        page.check(f'[name="q-{item}"][value="{answer}"]')


def follow(page, selector=".actions > :visible"):
    with page.expect_navigation():
        page.locator(selector).first.click()


def answer_all(page, check=lambda page: None):
    while "/questions" in page.url:
        tick(page, {item: ARTIST[item] for item in asked(page)})
        check(page)
        follow(page)


def shown(page):
    return page.locator(".major :is(h2, h3)").all_inner_texts()


@pytest.mark.parametrize(
    ("viewport", "language"),
    [
        (NARROW, "en"),
        (NARROW, "es"),
        (PHONE, "es"),
        (PHONE, "en"),
        (DESKTOP, "en"),
        (DESKTOP, "es"),
    ],
    ids=lambda value: value if isinstance(value, str) else value["width"],
)
def test_back_and_forward_cross_every_page(app, browser, viewport, language):
    page, trail = browser.new_page(viewport=viewport), []

    def seen():
        return page.locator("main").inner_text()

    def visit(page):
        assert page.locator("html").get_attribute("lang") == language
        if not page.locator(".sheet:not(.opening):visible").count():  # later sheets are alike
            assert_accessible(page)
        trail.append(seen())

    page.goto(f"{app.url}?lang={language}")
    visit(page)
    follow(page, ".hero .button")
    answer_all(page, visit)
    visit(page)
    onward = [".aside", '[href^="compare"]', "thead a", *(f"footer a >> nth={n}" for n in range(4))]
    for selector in onward:
        follow(page, selector)
        visit(page)
    for text in reversed(trail[:-1]):
        page.go_back()
        assert seen() == text
    for text in trail[1:]:
        page.go_forward()
        assert seen() == text
    link = carried(page)
    assert (link.answers, link.language, len(link.not_for_me)) == (SHORT, language, 1)
    assert page.context.cookies() == []


@pytest.mark.parametrize("scripts", [False, True])
def test_changing_an_answer_after_back_keeps_the_later_ones(app, browser, scripts):
    page = browser.new_page(java_script_enabled=scripts)
    page.goto(app.url + "questions")
    answer_all(page)
    for _ in range(3):
        page.go_back()
    assert asked(page) == ITEMS[6:12]
    tick(page, {ITEMS[6]: 4})
    for _ in range(3):
        follow(page)
    assert carried(page).answers == SHORT | {ITEMS[6]: 4}


def test_reloading_and_switching_language_keep_what_is_ticked(app, browser):
    page = browser.new_page()
    page.goto(app.url + "questions")
    tick(page, dict.fromkeys(ITEMS[:6], 4))
    follow(page)
    page.reload()
    follow(page, "a[hreflang=es]")
    assert asked(page) == ITEMS[6:12]
    assert page.locator('[value="4"]:checked').count() == 6


def test_a_blank_question_is_marked_and_back_needs_no_resending(app, browser):
    page = browser.new_page(java_script_enabled=False, viewport=PHONE)
    page.goto(f"{app.url}questions?page=4&a={ORDER.encode(SHORT)}")
    tick(page, {ITEMS[20]: ""})
    follow(page)
    marked = page.locator(".question:has(.error:visible) legend").all_inner_texts()
    assert marked == [ORDER.questions[20].text]
    follow(page)
    assert carried(page).answers.keys() == SHORT.keys() - {ITEMS[20]}
    assert "the question that you left blank" in page.content()
    page.go_back()
    assert asked(page) == ITEMS[18:24]


def test_too_few_answers_are_counted_and_only_the_blank_ones_asked(app, browser):
    given = {item: 4 for at, item in enumerate(SHORT) if at % 6 < 2}
    page, again = browser.new_page(), []
    page.goto(f"{app.url}results?a={ORDER.encode(given)}")
    assert "You have given 8, so 4 more will do." in page.content()
    follow(page, "main .button")
    answer_all(page, lambda page: again.extend(asked(page)))
    assert again == [item for item in SHORT if item not in given]
    assert carried(page).answers == SHORT | given


def test_skipped_themes_are_named(app):
    def unseen(answers):
        text = httpx.get(f"{app.url}results?a={ORDER.encode(answers)}").text
        return re.findall(r"<li><strong>(\w+)</strong>:", text)

    half = {item: answer for item, answer in ARTIST.items() if item[0] in "ASE"}
    assert unseen(half) == ["Realistic", "Investigative", "Conventional"]
    assert unseen(ARTIST) == []


def test_not_for_me_brings_the_next_major_and_can_be_undone(app, browser):
    whole = ADVISER.advise(ARTIST, 4).recommendations
    page = browser.new_page(java_script_enabled=False)
    page.goto(f"{app.url}results?a={ORDER.encode(ARTIST)}")
    follow(page, ".aside")
    page.goto(page.locator(".address").inner_text())
    assert shown(page) == [entry.major for entry in whole[1:]]
    assert page.locator(".role").all_inner_texts() == [entry.why for entry in whole[1:]]
    assert WHY["closest"] not in page.content()
    follow(page, ".put-aside a")
    assert shown(page) == [entry.major for entry in whole[:3]]


def test_copy_and_share_give_the_link(app, browser):
    page = browser.new_page(permissions=["clipboard-read", "clipboard-write"])
    page.add_init_script("navigator.share = async (data) => { window.shared = data.url; }")
    page.goto(link := f"{app.url}results?a={ORDER.encode(ARTIST)}")
    page.get_by_role("button", name="Copy link").click()
    page.get_by_text("Copied.").wait_for()
    page.get_by_role("button", name="Share").click()
    assert page.evaluate("navigator.clipboard.readText()") == page.evaluate("shared") == link


@pytest.mark.parametrize("language", ["en", "es"])
@pytest.mark.parametrize("paper", ["Letter", "A4"])
def test_the_printout_is_one_page(app, browser, language, paper):
    rng, page = random.Random(paper), browser.new_page()
    for _ in range(6):
        liking = {theme: rng.randint(1, 5) for theme in rng.sample("RIASEC", 5)}
        answers = {item: liking[item[0]] for item in ITEMS if item[0] in liking}
        page.goto(f"{app.url}results?more=1&a={ORDER.encode(answers, ORDER.majors[:4], language)}")
        assert len(re.findall(rb"/Type /Page\b", page.pdf(format=paper))) == 1


def test_pages_are_small(app):
    def size(path):
        return len(httpx.get(app.url + path).raise_for_status().content)

    assets = set(re.findall(r'"\./(static/[^"]+)"', httpx.get(app.url).text))
    assert sum(map(size, ["", *assets])) < 30_000
    code = ORDER.encode(ARTIST, ORDER.majors[:10], "es")
    for path in ("questions", "results", "compare", "balance", "model-card"):
        assert size(f"{path}?more=1&a={code}") < 60_000


def test_damage_anywhere_after_the_host_is_called_damage(app):
    link = f"results?a={ORDER.encode(SHORT)}"
    with httpx.Client() as client:
        for at in range(len(link)):
            added = string.ascii_lowercase[at % 26]
            for changed in (link[:at] + link[at + 1 :], link[:at] + added + link[at:]):
                response = client.get(app.url + changed)
                assert response.status_code == 400 and "This link is damaged" in response.text
        whole = client.get(app.url + link).text.partition("<main")[2]
        for ending in (".", ")", ")."):
            assert whole and client.get(app.url + link + ending).text.endswith(whole)
