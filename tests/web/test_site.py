"""A college's own app: its site file, and a model with its catalogue."""

import re
from contextlib import ExitStack
from dataclasses import replace
from types import SimpleNamespace
from urllib.parse import quote

import httpx
import pytest
import segno
from playwright.sync_api import expect
from serving import assert_accessible, serving
from students import expect_majors, file_server, majors_for, publish, visit

from fairpath.advice.advising.return_link import asking_orders
from fairpath.advice.model.catalogue import Catalogue, Entry
from fairpath.advice.recommender import load, load_adviser
from fairpath.advice.starter.colleges import college_by_id, offerings_of
from fairpath.advice.starter.outlook import outlook_of
from fairpath.errors import InputError
from fairpath.web import colours
from fairpath.web.branding import read_branding

ADVISER = load_adviser()
ORDER = asking_orders(ADVISER)[0]
MAKER = {q.item: {"R": 5, "I": 4, "E": 3}.get(q.item[0], 2) for q in ORDER.questions[:24]}
CODE = ORDER.encode(MAKER)
COLLEGE = college_by_id(163286)
MACHINES = Entry(
    "Machines & <Design>",
    ("Mechanical Engineering", "Physics"),
    "Build <b>robots</b> in our workshop.",
    "https://example.edu/machines",
    same_as="Mechanical Engineering",
)
SITE = """
name = "Example <College>"
logo = "logo.png"
colour = "#8a1538"
welcome.en = "Come & see <script>us</script>."
welcome.es = "Ven a vernos."
contact = "Advising Center, Room 120"
contact_link = "advising@example.edu"
language = "es"
policies."Our <policy>" = "https://example.edu/privacy"
policies.es.Privacidad = "https://example.edu/privacidad"
send_to = "https://example.edu/form?link={link}"
"""
SVG = '<svg xmlns="http://www.w3.org/2000/svg">%s</svg>'


@pytest.fixture(scope="module")
def college(tmp_path_factory):
    """Its app served and published, a portal that may frame it, and one that may not."""
    folder, starter = tmp_path_factory.mktemp("college"), load()
    majors = tuple(MACHINES.major if m == MACHINES.based_on[0] else m for m in ORDER.majors)
    catalogue = Catalogue((MACHINES,), COLLEGE.id, COLLEGE.name)
    model = replace(starter.model, majors=majors, catalogue=catalogue)
    type(starter)(model).save(folder / "college.fairpath")
    segno.make_qr("logo").save(folder / "logo.png")
    options = ["--model", folder / "college.fairpath", "--site", folder / "site.toml"]
    with ExitStack() as stack:
        host, portal, stranger = (stack.enter_context(file_server(folder)) for _ in range(3))
        (folder / "site.toml").write_text(f'{SITE}allowed_origins = ["{portal}"]')
        publish(folder / "majors", *options)
        served = stack.enter_context(serving("serve", "--workers", 1, *options)).url
        for name, url in (("published", host + "majors/"), ("served", served)):
            frame = f'<iframe src="{url}" width="340" height="700"></iframe>'
            (folder / f"{name}.html").write_text(frame)
        yield SimpleNamespace(
            published=host + "majors/", served=served, portal=portal, stranger=stranger
        )


@pytest.mark.parametrize(
    ("line", "remedy"),
    [
        ('logo = "gone.png"', "path from the site file's folder"),
        ('logo = "site.toml"', "Save it as a PNG"),
        ('colour = "#ffd200"', "Use a darker colour"),
        ('colour = "red; } body { display: none"', "Write one such as"),
        ('color = "#000"', "Did you mean 'colour'"),
        ('contact_link = "javascript:alert(1)"', "not a web or mail address"),
        ('language = "fr"', "fairpath translate"),
        ("name = 3", "quotation marks"),
        ('logo = "/dev/zero"', "Save a smaller copy"),
        ('allowed_origins = ["*"]', "not an origin"),
        ('allowed_origins = ["https://example.edu; script-src *"]', "not an origin"),
        ('policies = { Privacy = "javascript:alert(1)" }', "not a web or mail address"),
        ('send_to = "javascript:alert(1)"', "not a web or mail address"),
    ],
)
def test_a_mistake_names_its_setting_and_remedy(tmp_path, line, remedy):
    (tmp_path / "site.toml").write_text(line)
    with pytest.raises(InputError, match=f"setting '{line.split()[0]}'.*{remedy}"):
        read_branding(tmp_path / "site.toml")


@pytest.mark.parametrize(
    "part",
    [
        "<script>1</script>",
        '<g onload="1"/>',
        '<a href="javascript:1"/>',
        '<image href="other.png"/>',
        "<style>@import 'other.css';</style>",
        "<foreignObject/>",
    ],
)
def test_a_drawing_may_only_draw(tmp_path, part):
    (tmp_path / "site.toml").write_text('logo = "logo.svg"')
    (tmp_path / "logo.svg").write_text(SVG % '<use href="#a" fill="url(#b)"/>')
    assert read_branding(tmp_path / "site.toml").logo
    (tmp_path / "logo.svg").write_text(SVG % part)
    with pytest.raises(InputError, match="holds a script"):
        read_branding(tmp_path / "site.toml")


def test_the_shade_on_offer_can_be_read():
    assert colours.contrast("#767676") < 4.5  # the lightest grey that passes on pure white
    for colour in ("#fff", "#ffd200", "#e21833"):
        assert 4.5 <= colours.contrast(colours.readable_shade(colour)) < 4.8


def test_the_api_gives_current_facts(college):
    first = httpx.post(college.served + "api/recommend?lang=en", json={"answers": MAKER}).json()[
        "recommendations"
    ][0]
    schema = httpx.get(college.served + "api/openapi.json").json()["components"]["schemas"][
        "Recommendation"
    ]
    assert set(first) == set(schema["properties"])
    assert (first["major"], first["url"]) == (MACHINES.major, MACHINES.url)
    assert first["facts"]["description"] == MACHINES.description
    national = outlook_of("Mechanical Engineering").graduates
    assert first["outlook"]["graduates"]["earnings"] == national.earnings
    assert first["at_college"]["college"] == COLLEGE.name


def test_the_pages_are_the_colleges_and_its_text_stays_text(college, browser):
    page, asked = browser.new_page(viewport={"width": 360, "height": 740}, locale="de"), []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(college.published)
    expect(page.locator(".welcome")).to_have_text("Ven a vernos.")
    expect(page.locator("footer a").last).to_have_text("Privacidad")
    page.get_by_role("link", name="English").click()
    expect(page.locator(".welcome")).to_have_text("Come & see <script>us</script>.")
    expect(page).to_have_title(re.compile("Example <College>$"))
    expect(page.locator(".brand")).to_have_css("color", "rgb(138, 21, 56)")
    assert (
        page.evaluate("document.querySelector('link[rel=icon]').href")
        == college.published + "logo.png"
    )
    assert page.evaluate("document.querySelector('.logo').naturalWidth") > 0
    policy = page.get_by_role("link", name="Our <policy>")
    expect(policy).to_have_attribute("href", "https://example.edu/privacy")

    page.goto(f"{college.published}en/results?a={CODE}")
    own = offerings_of(COLLEGE)["Mechanical Engineering"].with_earnings
    for control in (None, "#more-actions a", ".compare a"):
        if control:
            page.locator(control).first.click()
        for shown in (MACHINES.major, MACHINES.description, COLLEGE.name, f"${own.earnings:,}"):
            expect(page.locator("main")).to_contain_text(shown, use_inner_text=True)
        assert_accessible(page)
    assert "Where to study it" not in page.content()
    assert all(address.startswith(college.published) for address in asked)
    for words in ("robots", "mechanical engineering", "machines"):
        found = visit(browser, f"{college.published}en/majors/#q={words}")
        expect(found.locator('[data-if="total"]')).to_be_visible()
        expect(found.locator(".index")).to_contain_text(MACHINES.major)
    limits = httpx.get(college.published + "en/model-card/").text
    assert "no published figures" in limits and "some descriptions" in limits


def test_a_link_is_sent_only_when_the_student_asks(college, browser):
    page = visit(browser, f"{college.published}en/results/#a={CODE}")
    expect(page.locator(".address")).not_to_be_empty()
    link = quote(page.inner_text(".address"), safe="")
    expect(page.locator("a#send")).to_have_attribute(
        "href", f"https://example.edu/form?link={link}"
    )


@pytest.mark.parametrize("how", ["published", "served"])
def test_an_allowed_origin_can_frame_the_app(college, browser, how):
    frame = visit(browser, f"{college.portal}{how}.html").frame_locator("iframe")
    frame.locator(".tile", has_text="History").click()
    frame.locator(".tray .button").click()
    expect_majors(frame, majors_for(ADVISER, loves="history"))


def test_no_other_origin_can_frame_it_or_call_its_api(college, app, browser):
    frame = visit(browser, college.stranger + "published.html").frame_locator("iframe")
    expect(frame.locator('[data-if="framed"]')).to_be_visible()
    expect(frame.locator("#content")).to_be_hidden()
    policy = httpx.get(college.served).headers["Content-Security-Policy"]
    assert policy.endswith(f"frame-ancestors {college.portal.rstrip('/')}")
    assert httpx.get(app.url).headers["Content-Security-Policy"].endswith("frame-ancestors 'none'")

    call = """url => fetch(url + "api/recommend", {
        method: "POST", headers: {"Content-Type": "application/json"}, body: '{"loves": "law"}',
    }).then(response => response.status, () => "refused")"""
    portal, stranger = visit(browser, college.portal), visit(browser, college.stranger)
    assert portal.evaluate(call, college.served) == 200
    assert stranger.evaluate(call, college.served) == portal.evaluate(call, app.url) == "refused"


def test_error_pages_carry_the_name_and_colour(college):
    for path in ("nowhere", f"resultsa={CODE}"):
        response = httpx.get(college.served + path)
        assert response.is_client_error
        assert "Example &lt;College&gt;</span>" in response.text and "brand.css" in response.text
