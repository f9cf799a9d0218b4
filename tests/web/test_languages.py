import re
from dataclasses import replace
from html.parser import HTMLParser
from urllib.parse import parse_qs, urljoin, urlsplit

import httpx
import pytest
from babel.messages.pofile import write_po
from serving import serving

from fairpath.advice.advising.return_link import asking_orders
from fairpath.advice.model.file import save_model
from fairpath.advice.recommender import load_adviser
from fairpath.advice.starter.colleges import directory
from fairpath.errors import InputError
from fairpath.study.folder import create_study
from fairpath.web.languages.catalogues import (
    catalogue_files,
    check_placeholders,
    forms,
    is_translated,
    read_catalogue,
)
from fairpath.web.languages.extracting import english_texts, write_catalogue

SPANISH = {"Accept-Language": "es-MX,es;q=0.9,en;q=0.8"}
ENGLISH_WORDS = re.compile(
    r"\b(the|and|of|to|in|is|are|for|you|your|with|this|that|from|by|not|it|year|majors?|gender)\b",
    re.I,
)
NAMES = re.compile(
    "CC BY|Bureau of Labor Statistics|National Center for Education Statistics|"
    r"item, major y role|https?://\S+"
)
PAGES_OF_A_KIND = 3
OWN_NAMES = ["100% Design", "%(name)s", "<b>R&D</b>", "Nursing (BSN)", "Print", "May"]


class Page(HTMLParser):
    """What a reader sees or hears, and the links."""

    def __init__(self, html):
        super().__init__()
        self.texts, self.links, self.switches, self._skipping = [], [], {}, None
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        if "hreflang" in given:
            self.switches[given["hreflang"]] = given["href"]
        elif tag == "a":
            self.links.append(given["href"])
        if tag in ("pre", "code") or (tag != "html" and given.get("lang") == "en"):
            self._skipping = self._skipping or tag
        spoken = ("aria-label", "alt", "title", "placeholder")
        self.texts += [given[name] for name in spoken if given.get(name)]

    def handle_endtag(self, tag):
        if tag == self._skipping:
            self._skipping = None

    def handle_data(self, data):
        if data.strip() and not self._skipping:
            self.texts += data.strip().split(" · ")


def fill(path, translations):
    catalogue = read_catalogue(path)
    for english, translated in translations.items():
        catalogue[english].string = translated
    with path.open("wb") as file:
        write_po(file, catalogue)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """With a little French, and one Spanish text of its own."""
    folder = tmp_path_factory.mktemp("translations")
    fill(write_catalogue("fr", folder).path, {"Start the questions": "Commencer"})
    fill(write_catalogue("es", folder).path, {"Start the questions": "¡Vamos!"})
    with (
        serving("serve", "--workers", 1, "--translations", folder) as server,
        httpx.Client(base_url=server.url) as client,
    ):
        yield client


@pytest.fixture(scope="module")
def order():
    return asking_orders(load_adviser())[0]


@pytest.fixture(scope="module")
def answers(order):
    return {
        question.item: 5 if question.item[0] in "IS" else 2 for question in order.questions[:24]
    }


@pytest.fixture(scope="module")
def english_in():
    """A function that gives the English among some texts."""
    spanish = read_catalogue(catalogue_files(None)[0])
    originals = {text for entry in spanish if entry.id != entry.string for text in forms(entry.id)}
    colleges = {text for college in directory().values() for text in (college.name, college.city)}

    def find(texts):
        return {
            text
            for text in set(texts) - colleges
            if text in originals or ENGLISH_WORDS.search(NAMES.sub("", text))
        }

    return find


@pytest.mark.parametrize("path", catalogue_files(None), ids=lambda path: path.stem)
def test_a_shipped_catalogue_has_every_text_and_no_other(path):
    catalogue = read_catalogue(path)
    wanted = {(entry.context, forms(entry.id)) for entry in english_texts() if entry.id}
    done = {(e.context, forms(e.id)) for e in catalogue if e.id and is_translated(e)}
    assert wanted - done == set(), "untranslated: see docs/languages.md"
    assert done - wanted == set() and not catalogue.obsolete, "stale"
    check_placeholders(catalogue, path)


@pytest.mark.parametrize("wrong", ["de", "%(m)s", "%(n)s 5%", "<b>%(n)s</b>", '"%(n)s"'])
def test_a_placeholder_that_differs_is_refused(tmp_path, wrong):
    path = tmp_path / "fr.po"
    path.write_text('\nmsgid "%(n)s left"\nmsgstr "{}"\n'.format(wrong.replace('"', '\\"')))
    with pytest.raises(InputError, match=r"fr\.po, line 2"):
        check_placeholders(read_catalogue(path), path)


def crawl(site, starts, headers):
    """A few pages of each kind that links lead to."""
    waiting, seen = [urljoin(str(site.base_url), start) for start in starts], {}
    for url in waiting:
        parts = urlsplit(url)
        kind = (parts.path, *sorted(parse_qs(parts.query)))
        alike = seen.setdefault(kind, set())
        if url.startswith(str(site.base_url)) and url not in alike and len(alike) < PAGES_OF_A_KIND:
            alike.add(url)
            response = site.get(url, headers=headers, follow_redirects=True)
            if "html" in response.headers["Content-Type"]:
                page = Page(response.text)
                waiting += [urljoin(url, link).partition("#")[0] for link in page.links]
                yield response, page


def test_no_english_is_left_on_the_spanish_pages(site, order, answers, english_in):
    code = order.encode(answers, ["Nursing"])
    starts = ["", f"results?a={code}", "results", "results?a=damaged", "nowhere"]
    starts += ["colleges?name=Nursing&in=TX", "major?name=Medicine", "majors?q=zzz"]
    pages = list(crawl(site, starts, SPANISH))
    assert len(pages) > 15
    left = {text: response.url.path for response, page in pages for text in english_in(page.texts)}
    assert not left, left
    for response, page in pages:
        assert response.status_code < 500
        assert '<html lang="es"' in response.text and "modelo de lenguaje (IA)" in response.text
        assert "Accept-Language" in response.headers["Vary"]
        assert "Set-Cookie" not in response.headers
        assert set(page.switches) == {"en", "fr"}
    assert english_in(Page(site.get(f"results?a={code}").text).texts)


def test_the_switch_keeps_the_place_and_every_link_remembers_it(site, order, answers):
    here = f"questions?page=2&a={order.encode(answers)}"
    english = site.get(here).text
    there = urljoin(here, Page(english).switches["es"])
    spanish = site.get(there).text
    assert "Preguntas 7 a 12" in spanish
    ticked = re.compile(r'name="[^"]+" value="\d" checked')
    assert ticked.findall(spanish) == ticked.findall(english) != []
    starts = [there, f"results?a={order.encode(answers)}&lang=es"]
    for response, _ in crawl(site, starts, {"Accept-Language": "en"}):
        assert response.headers["Content-Language"] == "es", response.url


@pytest.mark.parametrize(
    ("query", "asked", "given"),
    [
        ("", "", "en"),
        ("", "es", "es"),
        ("", "de, ES-419;q=0.5, en;q=0.4", "es"),
        ("", "en-US, es;q=0.9", "en"),
        ("", "es;q=0", "en"),
        ("", ";;;", "en"),
        ("?lang=en", "es", "en"),
        ("?lang=xx", "es", "es"),
    ],
)
def test_the_link_then_the_browser_chooses(site, query, asked, given):
    response = site.get(query, headers={"Accept-Language": asked})
    assert f'<html lang="{given}"' in response.text


def test_the_api_answers_in_spanish(site, answers, english_in):
    asked = site.get("api/questions", headers=SPANISH).json()
    advice = site.post("api/recommend", json={"answers": answers}, headers=SPANISH).json()
    refusal = site.post("api/recommend", json={"answers": {"R1": 9}}, headers=SPANISH).json()
    assert refusal["detail"][0]["msg"] == "La respuesta debe estar entre 1 y 5."
    first = advice["recommendations"][0]
    texts = [question["text"] for question in asked["questions"]]
    texts += [choice["label"] for choice in asked["choices"]]
    texts += [first["why"], first["facts"]["description"], *first["facts"]["occupations"]]
    texts += [first["name"], first["reasons"][0]["text"]]
    assert english_in(texts) == set()


@pytest.mark.parametrize("language", ["es", "fr"])
def test_numbers_are_written_as_in_english(site, order, answers, language):
    def numbers(code):
        page = Page(site.get(f"results?a={order.encode(answers)}&lang={code}").text)
        return sorted(re.findall(r"\$?\d+[.,\s]\d+", "|".join(page.texts)))

    assert numbers(language) == numbers("en")
    assert any(number.startswith("$") for number in numbers(language))


def test_a_models_own_names_stay_as_written(tmp_path, order, answers):
    model = load_adviser().model
    kept = model.majors[len(OWN_NAMES) :]
    save_model(replace(model, majors=(*OWN_NAMES, *kept)), tmp_path / "own.fairpath")
    with (
        serving("serve", "--workers", 1, "--model", tmp_path / "own.fairpath") as server,
        httpx.Client(base_url=server.url, headers=SPANISH) as client,
    ):
        assert {*OWN_NAMES, "Enfermería"} <= set(Page(client.get("majors").text).texts)
        results = client.get("results", params={"a": order.encode(answers, OWN_NAMES)})
        assert set(OWN_NAMES) <= set(Page(results.text).texts)
        for name in OWN_NAMES:
            assert name in Page(client.get("major", params={"name": name}).text).texts
        advice = client.post("api/recommend", json={"answers": answers, "k": len(model.majors)})
        assert set(OWN_NAMES) <= {entry["name"] for entry in advice.json()["recommendations"]}


def test_a_sites_own_catalogues_add_to_ours(site):
    french, spanish = site.get("?lang=fr").text, site.get("?lang=es").text
    assert "Commencer" in french and "Yours alone" in french
    assert "language model" not in french
    assert "¡Vamos!" in spanish and "Solo para ti" in spanish
    assert ">Français<" in spanish


def test_the_command_writes_every_text_and_keeps_translations(cli, tmp_path):
    cli("translate", "pt-BR", "-o", "own")
    path = tmp_path / "own/pt-BR.po"
    fill(path, {"Nursing": "Enfermagem", "Registered Nurses": "x", "Texas": "x", "Dislike": "x"})
    assert (written := write_catalogue("pt-BR", path.parent)).untranslated == written.texts - 4
    assert read_catalogue(path)["Nursing"].string == "Enfermagem"


def test_a_wrong_language_or_folder_is_named(cli):
    assert "not a language's code" in cli("translate", "french", "-o", "own", fails=True).stderr
    assert "no .po file in own" in cli("serve", "--translations", "own", fails=True).stderr


def test_a_study_ignores_the_browsers_language(tmp_path):
    create_study(tmp_path / "study")
    with serving("study", "serve", tmp_path / "study", "--workers", 1) as server:
        for path in ("withdraw", "nowhere"):
            html = httpx.get(f"{server.url}{path}?lang=es", headers=SPANISH).text
            assert '<html lang="en"' in html and "Skip to the content" in html
            assert not Page(html).switches
