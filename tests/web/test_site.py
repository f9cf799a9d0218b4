"""A college's own app: its site file, and a model with its catalogue."""

import html
import re
from dataclasses import replace

import httpx
import pytest
import segno
from serving import PHONE, assert_accessible, serving

from fairpath.advice.advising.return_link import asking_orders, decode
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
"""
SVG = '<svg xmlns="http://www.w3.org/2000/svg">%s</svg>'


@pytest.fixture(scope="module")
def college(tmp_path_factory):
    folder, starter = tmp_path_factory.mktemp("college"), load()
    majors = tuple(MACHINES.major if m == MACHINES.based_on[0] else m for m in ORDER.majors)
    catalogue = Catalogue((MACHINES,), COLLEGE.id, COLLEGE.name)
    model = replace(starter.model, majors=majors, catalogue=catalogue)
    type(starter)(model).save(folder / "college.fairpath")
    segno.make_qr("logo").save(folder / "logo.png")
    (folder / "site.toml").write_text(SITE)
    options = ["--model", folder / "college.fairpath", "--site", folder / "site.toml"]
    with (
        serving("serve", "--workers", 1, *options) as server,
        httpx.Client(base_url=server.url, headers={"Accept-Language": "en"}) as client,
    ):
        yield client


def text_of(college, path, **query):
    return html.unescape(college.get(path, params=query).raise_for_status().text)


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


def test_the_first_page_is_the_colleges_and_small(college):
    first = college.get("").text
    assert "Example &lt;College&gt;</title>" in first and "see &lt;script&gt;us" in first
    assert 'href="mailto:advising@example.edu"' in first
    assert "Ven a vernos." in college.get("", headers={"Accept-Language": "de"}).text
    assert college.get("logo").headers["Content-Type"] == "image/png"
    assets = set(re.findall(r'"\./(static/[^"]+|brand.css)"', first))
    assert sum(len(college.get(path).content) for path in ["", *assets]) < 30_000


def test_a_major_has_the_colleges_words_and_pay_and_no_other_college(college):
    own = offerings_of(COLLEGE)["Mechanical Engineering"].with_earnings
    for path in ("results", "compare", "major"):
        text = text_of(college, path, a=CODE, name=MACHINES.major)
        for shown in (MACHINES.description, MACHINES.url, COLLEGE.name, f"${own.earnings:,}"):
            assert shown in text
        assert "Where to study it" not in text and "Jobs and colleges" not in text
        assert "<b>robots" not in college.get(path, params={"a": CODE}).text
    assert f"${outlook_of('Physics').graduates.earnings:,}" not in text
    assert college.get("colleges?name=Nursing&in=MD").status_code == 404
    for words in ("robots", "mechanical engineering", "machines"):
        assert MACHINES.major in text_of(college, "majors", q=words)
    for path in ("balance", "model-card"):
        assert "no published figures" in text_of(college, path)
    assert "some descriptions" in text_of(college, "model-card")


def test_the_api_gives_current_facts(college):
    first = college.post("api/recommend", json={"answers": MAKER}).json()["recommendations"][0]
    schema = college.get("api/openapi.json").json()["components"]["schemas"]["Recommendation"]
    assert set(first) == set(schema["properties"])
    assert (first["major"], first["url"]) == (MACHINES.major, MACHINES.url)
    assert first["facts"]["description"] == MACHINES.description
    national = outlook_of("Mechanical Engineering").graduates
    assert first["outlook"]["graduates"]["earnings"] == national.earnings
    assert first["at_college"]["college"] == COLLEGE.name


def test_many_majors_put_aside_keep_the_page_small_and_can_come_back(college):
    majors = [major for major in ORDER.majors if major != MACHINES.based_on[0]]
    for count in (40, len(majors) - 10, len(majors)):
        code = ORDER.encode(MAKER, majors[:count], "es")
        assert len(college.get(f"results?more=1&a={code}").content) < 60_000
    back = college.get("results", params={"a": code, "undo": majors[0]}).headers["Location"]
    assert decode([ORDER], httpx.URL(back).params["a"]).not_for_me == tuple(majors[1:])


def test_metalwork_points_to_machines_and_not_to_law(college):
    metalwork = ADVISER.texts["R5"]
    assert metalwork in text_of(college, "major", name=MACHINES.major, a=CODE)
    assert metalwork not in text_of(college, "major", name="Law", a=CODE)


def test_it_is_accessible_on_a_phone_and_asks_no_other_host(college, browser):
    page, asked, url = browser.new_page(viewport=PHONE), [], str(college.base_url)
    page.on("request", lambda request: asked.append(request.url))
    code = ORDER.encode(MAKER, ORDER.majors[:7])
    for path in ("", "results", "major"):
        page.goto(str(httpx.URL(url + path, params={"a": code, "name": MACHINES.major})))
        assert_accessible(page)
    assert page.evaluate("getComputedStyle(document.querySelector('.brand')).color") == (
        "rgb(138, 21, 56)"
    )
    assert page.evaluate("document.querySelector('.logo').naturalWidth") > 0
    assert all(address.startswith(url) for address in asked)


def test_error_pages_carry_the_name_and_colour(tmp_path):
    (tmp_path / "site.toml").write_text('name = "Example College"\ncolour = "#1d4f91"')
    with serving("serve", "--site", tmp_path / "site.toml", "--workers", 1) as server:
        for path in ("nowhere", "results?a=damaged"):
            response = httpx.get(server.url + path)
            assert response.is_client_error
            assert "Example College</a>" in response.text and "brand.css" in response.text
