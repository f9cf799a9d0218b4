"""The starter's app as a student takes it, from a plain file server. The students are invented."""

import re
from pathlib import Path

import axe_playwright_python
import httpx
import polars as pl
import pytest
from playwright.sync_api import expect
from serving import DESKTOP, PHONE, assert_accessible
from students import CARDS, answer_pages, expect_majors, firefox, link_on, majors_for, visit

import fairpath
from fairpath.advice.advising.return_link import asking_orders
from fairpath.advice.recommender import load_adviser
from fairpath.advice.starter.outlook import outlook_of

ADVISER = load_adviser()
ORDER = asking_orders(ADVISER)[0]
CODER = ORDER.encode({}, marks={"coding": 2, "art": 1})
CODERS_MAJORS = majors_for(ADVISER, k=10, loves="coding", curious="art")
ARTIST = {question.item: {"A": 5, "S": 3}.get(question.item[0], 1) for question in ORDER.questions}


def start(browser, url, **options):
    page = visit(browser, url, **options)
    page.wait_for_selector("#steps:not([inert])")
    return page


def tile(page, label):
    return page.locator(".tile", has_text=label)


@pytest.mark.parametrize(("viewport", "locale"), [(PHONE, "es-MX"), (DESKTOP, "en-US")])
def test_every_screen_is_accessible(published, browser, viewport, locale):
    page = start(browser, published, viewport=viewport, locale=locale, reduced_motion="reduce")
    assert page.get_attribute("html", "lang") == locale[:2]
    page.locator(".tile").first.press("Enter")
    page.fill("#own-words", "danc")
    page.wait_for_selector("#words button")
    page.evaluate("scrollTo(0, document.body.scrollHeight)")  # so that the tray covers no tile
    assert_accessible(page)
    for control, arrival in [
        (".tray .button", CARDS),
        (".put-aside", ".aside"),
        (".panel [data-resume]", ".sheet"),
        (".sheet button", ".sheet.checked"),
        (".sheet a", CARDS),
        ("#more-actions a", ".compare td"),
        (".compare a", "#verdict"),
        ('footer [data-to="majors/"]', '[data-if="byFit"]'),
        ('footer [data-to="balance/"]', ".effect"),
        ('footer [data-to="model-card/"]', "details"),
    ]:
        page.locator(control).first.press("Enter")
        page.wait_for_selector(arrival)
        if arrival == "#verdict":
            page.select_option("#state", "VT")
            page.wait_for_selector(".colleges li")
        assert_accessible(page)
        assert page.get_attribute("html", "lang") == locale[:2]


def test_firefox_by_keyboard_and_with_axe(published):
    axe = (Path(axe_playwright_python.__file__).parent / "axe.min.js").read_text("utf-8")
    tags = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]
    faults = f"axe.run({{runOnly: {tags}}}).then(found => found.violations.map(v => v.id).join())"
    cards = f"[...document.querySelectorAll('{CARDS}')].map(one => one.textContent).join('|')"
    with firefox() as page:
        page.goto(published)
        page.wait_for("!document.querySelector('#steps').inert")
        page.evaluate(axe)
        page.tab_to("#own-words")
        page.press("welding\n")
        page.wait_for("location.hash")
        page.tab_to(".tile")
        page.press("  ")
        page.tab_to(".tray .button")
        assert page.evaluate(faults) == ""
        page.press("\n")
        expected = majors_for(ADVISER, loves="welding", curious="coding")
        assert page.wait_for(cards).split("|") == expected
        assert page.evaluate(faults) == ""
        page.tab_to(".major a")
        page.press("\n")
        page.wait_for("document.querySelector('#verdict')?.checkVisibility()")
        page.evaluate(axe)
        assert page.evaluate(faults) == ""
        page.goto(f"{published}results?a={ORDER.encode(ARTIST)}")
        assert page.wait_for(cards).split("|") == majors_for(ADVISER, ARTIST)


def test_no_request_carries_an_answer(published, browser):
    """Two students who differ in every answer make the very same requests."""

    def requests(subject, word, level, choice):
        page, sent = browser.new_page(), []
        page.on("request", lambda request: sent.append(request))
        page.goto(published)
        tile(page, subject).click()
        page.fill("#own-words", word)
        page.locator("#words button").first.click()
        page.get_by_role("radio", name=level).check()
        page.click(".how a")
        answer_pages(page, choice, 4)
        page.locator(".put-aside").first.click()
        page.click("#more-actions a")
        page.wait_for_selector(".compare td")
        page.reload()
        page.wait_for_selector(".compare td")
        assert not page.context.cookies()
        assert page.evaluate("localStorage.length + sessionStorage.length") == 0
        assert len(link_on(page, ADVISER).answers) == 24
        assert not any(one.headers.get("referer") for one in sent)
        # A tab's icon is asked for whenever the browser likes.
        return {(one.method, one.url, one.post_data) for one in sent if "icon" not in one.url}

    sent = requests("Coding", "chess", "Four years", 4)
    assert sent == requests("Animals", "nurse", "Two years or less", 0)
    assert all(url.startswith(published) and "=" not in url for _, url, _ in sent)


def test_results_follow_each_mark_and_level(published, browser):
    page = start(browser, published)
    page.fill("#own-words", "Nurses, zorblax and dogs")
    page.press("#own-words", "Enter")
    expect(page.get_by_text("We do not know “zorblax”")).to_be_visible()
    expect(page.locator("#own-words")).to_have_value("zorblax")
    tile(page, "Music").dblclick()
    page.click(".tray .button")
    expect_majors(page, majors_for(ADVISER, loves="nurses; dogs", curious="music"))
    expect(page.get_by_text("This list does not count “zorblax”.")).to_be_visible()
    page.get_by_role("button", name="Remove: Music").click()
    page.get_by_role("radio", name="Two years or less").check()
    expected = majors_for(ADVISER, loves="nurses; dogs", level="short")
    expect_majors(page, expected)
    nursing = page.locator(".major", has=page.get_by_role("heading", name="Nursing", exact=True))
    pay = f"${outlook_of('Nursing', 'short').graduates.earnings:,}"
    expect(nursing).to_contain_text(pay)

    links = pl.DataFrame({"link": [page.inner_text(".address"), f"see {published}#a={CODER}."]})
    found = fairpath.load().recommend(links, links="link", report=True)
    assert found.table["major"].to_list() == expected + CODERS_MAJORS[:5]

    reasons = nursing.locator(".reasons").inner_text()
    nursing.locator("h3 a").click()
    expect(page.locator("#towards")).to_have_text(reasons, use_inner_text=True)
    expect(page.locator("main")).to_contain_text(pay, use_inner_text=True)


def test_typed_words_are_taken_on_the_way_and_a_half_mark_is_explained(published, browser):
    page = start(browser, published)
    page.fill("#own-words", "i hate math")
    page.click(".tray .button")
    expect(page.get_by_text("We marked nothing for “i hate math”")).to_be_visible()
    page.fill("#own-words", "minecarft zorblax")
    page.get_by_role("button", name="minecraft").first.click()
    expect(page.locator("#own-words")).to_have_value("zorblax")
    page.fill("#own-words", "nurse")
    page.click(".tray .button")
    expect_majors(page, majors_for(ADVISER, loves="minecraft; nurse"))
    expect(page.locator('[data-if="touchedOn"]:visible')).to_contain_text("Medicine and the body")
    expect(page.locator(".reasons", has_text="Your words point to Nursing").first).to_be_visible()
    page.locator("#marks .toggle", has_text="Medicine").click()
    assert link_on(page, ADVISER).marks["medicine"] == 2
    assert page.locator("#marks").evaluate("list => list.scrollWidth <= list.clientWidth")


@pytest.mark.parametrize("marks", [{"metalwork": 2}, {"metalwork": 2, "Welding": 2}], ids=len)
def test_a_major_of_another_length_is_one_tap_away(published, browser, marks):
    page = start(browser, f"{published}results/#a={ORDER.encode({}, marks=marks)}")
    expect(page.locator("#unmet")).to_contain_text("To see Welding")
    page.get_by_role("button", name="Switch to “Two years or less”").click()
    expect(page.locator(CARDS).first).to_have_text("Welding")
    expect(page.locator("#switch")).to_be_hidden()
    expect(page.locator('#wider .major:not([data-role="lifted"])')).to_have_count(0)


def test_students_who_share_a_tab_keep_their_own_answers(published, browser):
    page = start(browser, f"{published}results/#a={CODER}")
    for move in (f"location.hash = 'a={ORDER.encode(ARTIST)}'", "history.forward()"):
        page.evaluate(move)
        expect_majors(page, majors_for(ADVISER, ARTIST))
        page.evaluate("history.back()")
        expect_majors(page, CODERS_MAJORS[:5])
        assert link_on(page, ADVISER).marks == {"coding": 2, "art": 1}
    page.get_by_role("link", name="Start over").first.click()
    expect(page.locator('.tile[data-mark="0"]')).to_have_count(64)
    assert "a=" not in page.url


def test_five_majors_print_on_one_page(published, browser):
    code = ORDER.encode(ARTIST, language="es", marks={"medicine": 2, "law": 1, "art": 2})
    page = start(browser, f"{published}es/results/#a={code}")
    assert len(re.findall(rb"/Type /Page\b", page.pdf(format="Letter"))) == 1


def test_answers_outlast_other_pages_back_and_a_change_of_language(published, browser):
    page = start(browser, published + "questions/")
    answer_pages(page, 3, 3)
    page.go_back()
    page.go_back()
    expect(page.locator("#progress")).to_contain_text("7 to 12")
    page.click('footer [data-to="balance/"]')
    page.get_by_role("link", name="Español").click()
    page.wait_for_url(re.compile("es/balance/#a="))
    page.click(".brand")
    page.click(".how a")
    expect(page.locator("#progress")).to_contain_text("Preguntas 19 a 24")
    page.reload()
    page.wait_for_selector(".sheet")
    assert list(link_on(page, ADVISER).answers.values()) == [4] * 18


def test_a_blank_is_marked_once_and_a_double_tap_answers_nothing(published, browser):
    page = start(browser, published + "questions/")
    page.locator(".sheet input").first.check()
    page.click(".sheet button")
    expect(page.locator(".sheet .error:visible")).to_have_count(5)
    page.click(".sheet button")
    under_the_finger = """() => {
        const { x, y } = document.querySelector(".sheet input").getBoundingClientRect();
        return document.elementFromPoint(x + 9, y + 9).closest(".sheet");
    }"""
    assert page.evaluate(under_the_finger) is None
    page.wait_for_function(under_the_finger)
    expect(page.locator("#progress")).to_contain_text("7 to 12")
    page.goto(page.url.replace("questions/", "results/"))
    expect(page.get_by_text("Answers so far: 1.")).to_be_visible()


def test_not_for_me_stays_in_place_and_marks_the_new_card(published, browser):
    page = start(browser, f"{published}results/#a={CODER}")
    page.locator(".put-aside").last.click()
    expect_majors(page, CODERS_MAJORS[:4] + CODERS_MAJORS[5:6])
    expect(page.locator(".major:has(.new:visible) h3")).to_have_text([CODERS_MAJORS[5]])
    undo = page.locator(".majors .undo")
    expect(undo).to_be_focused()
    expect(undo).to_be_in_viewport()
    assert link_on(page, ADVISER).not_for_me == (CODERS_MAJORS[4],)
    undo.click()
    expect_majors(page, CODERS_MAJORS[:5])


def test_print_has_what_was_on_screen_legibly_and_copy_gives_the_link(published, browser):
    permissions = ["clipboard-read", "clipboard-write"]
    page = start(browser, f"{published}results/#a={CODER}", permissions=permissions)
    page.click("#more")
    page.click(".copy")
    expect(page.get_by_text("Copied.")).to_be_visible()
    code = link_on(page, ADVISER).code
    assert page.evaluate("navigator.clipboard.readText()") == f"{published}results/#a={code}"
    page.emulate_media(media="print")
    expect(page.locator(f"{CARDS}:visible")).to_have_text(CODERS_MAJORS)
    expect(page.locator(".qr")).to_be_visible()
    smallest = """Math.min(...[...document.querySelectorAll("main *")]
        .filter(one => one.checkVisibility() && one.innerText && !one.children.length)
        .map(one => parseFloat(getComputedStyle(one).fontSize)))"""
    assert page.evaluate(smallest) >= 12  # pixels, which is 9 pt


def test_a_major_that_nothing_points_to_is_not_called_close(published, browser):
    page = start(browser, f"{published}results/#a={ORDER.encode(dict.fromkeys(ARTIST, 1))}")
    expect(page.locator(".role:visible")).to_have_count(0)
    page.get_by_role("link", name="General Studies").click()
    expect(page.locator("h1:visible")).to_have_text("General Studies")
    page.go_back()
    page.locator(f"{CARDS} a").first.click()
    verdict = page.locator("#verdict")
    expect(verdict).to_have_text(
        "Nothing that you said you enjoy points here.", use_inner_text=True
    )
    page.goto(f"{published}major?name={CODERS_MAJORS[0]}&a={CODER}")
    expect(verdict).to_have_text("A close fit.", use_inner_text=True)


SEARCHES = {
    "": {
        "coding": "Computer Science",
        "marine biology": "Marine Biology",
        "forestry": "Forestry",
        "AI": "Computer Science",
        "NURS": "Nursing",
        "psych": "Psychology",
        "lawyers": "Law",
        "software developer": "Computer Science",
    },
    "es/": {
        "maestra": "Education",
        "programación": "Computer Science",
        "leyes": "Law",
        "negocios": "Business",
        "enfermera": "Nursing",
        "psicologia": "Psychology",
        "abogado": "Law",
    },
}


@pytest.mark.parametrize("folder", SEARCHES)
def test_search_finds_the_obvious_major_and_marks_guesses(published, browser, folder):
    page = visit(browser, f"{published}{folder}majors/#q=zzzz")
    rows = page.locator(".index li")
    expect(rows).to_have_count(0)
    for typed, major in SEARCHES[folder].items():
        page.fill("#search", typed)
        expect(page.locator('[data-if="total"]')).to_contain_text(typed)
        names = [row.get_attribute("data-name") for row in rows.all()]
        assert major in names[:2] and len(names) < 25, (typed, names)
        expect(rows.nth(names.index(major)).locator(".guess")).to_be_hidden()
    for typed in ("minecra", "game desing"):
        page.fill("#search", typed)
        expect(page.locator('[data-if="total"]')).to_contain_text(typed)
        expect(rows.first.locator(".guess")).to_be_visible()
    page.fill("#search", "<img src=x>")
    expect(page.locator('[data-if="none"]')).to_contain_text("“<img src=x>”")


def test_colleges_are_found_by_nickname_and_pooled_pay_is_said_to_be(published, browser):
    page = visit(browser, f"{published}major?name=Psychology")
    page.wait_for_url(re.compile("majors/psychology"))
    page.wait_for_load_state("networkidle")
    names, pooled = page.locator(".colleges h3"), page.locator('[data-if="pooled"]:visible')
    for typed, name in [
        ("UCLA", "University of California-Los Angeles"),
        ("UT Austin", "The University of Texas at Austin"),
    ]:
        page.fill("#college", typed)
        expect(names.first).to_have_text(name)
        expect(pooled).to_have_count(0)
    page.fill("#college", "penn state")
    expect(pooled).to_have_count(15)
    page.fill("#college", "")
    page.select_option("#state", "OH")
    page.select_option("#order", "price")
    expect(page.locator(".colleges li").first).to_contain_text("OH")
    prices = page.locator('dd[data-fill="price"]:visible').all_inner_texts()
    assert len(prices) > 3 and prices == sorted(
        prices, key=lambda text: int(re.sub("[$,]", "", text))
    )
    page.locator("#alike a").first.click()
    expect(page.locator("#state")).to_have_value("OH")


@pytest.mark.parametrize(
    ("ending", "message"),
    [
        (f"#a={CODER[:-1]}", "This link is damaged"),
        (f"#{CODER}", "This link is damaged"),
        ("#a=<img src=x>", "This link is damaged"),
        ("?a=dbdaeb-3454", "This link belongs to other questions"),
    ],
    ids=range(4),
)
def test_a_bad_link_says_so(published, browser, ending, message):
    page = visit(browser, f"{published}results/{ending}")
    expect(page.locator("h1:visible")).to_have_text(message)
    page.get_by_role("link", name="Go to the start").click()
    expect(page.locator("h1:visible")).to_have_text("What do you love?")


@pytest.mark.parametrize("file", ["model.json", "cards.json", "model.js"])
def test_a_failed_load_says_so_and_loses_nothing(published, browser, file):
    page = browser.new_page()
    page.route(f"**/{file}", lambda route: route.abort())
    page.goto(f"{published}results/#a={CODER}")
    expect(page.get_by_text("Part of this page did not load.")).to_be_visible()
    page.unroute(f"**/{file}")
    page.click("#retry")
    expect_majors(page, CODERS_MAJORS[:5])


def test_it_says_that_it_needs_javascript(published):
    assert '<noscript><p class="notice">This app needs JavaScript' in httpx.get(published).text


def test_serve_answers_with_the_published_files(published, app):
    for path in ("model.json", "es/cards.json", "static/app/steps.js"):
        assert httpx.get(app.url + path).content == httpx.get(published + path).content
