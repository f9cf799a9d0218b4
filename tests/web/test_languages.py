import re
from dataclasses import replace
from html.parser import HTMLParser

import httpx
import polars as pl
import pytest
from babel.messages.pofile import write_po
from playwright.sync_api import expect
from serving import serving
from students import visit

import fairpath
from fairpath.advice.advising.major_info import info_by_major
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
OWN_NAMES = ["100% Design", "%(name)s", "<b>R&D</b>", "Nursing (BSN)", "Print", "May"]


class Page(HTMLParser):
    """What a reader sees or hears."""

    def __init__(self, html):
        super().__init__()
        self.texts, self.switches, self._skipping = [], {}, None
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        if "hreflang" in given:
            self.switches[given["hreflang"]] = given["href"]
        if tag in ("pre", "code", "script") or (tag != "html" and given.get("lang") == "en"):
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


def test_no_english_is_left_on_the_spanish_pages(site, english_in):
    majors = info_by_major(load_adviser().model)
    paths = ["", "majors/", "balance/", "model-card/"]
    paths += [majors[major].page for major in ("Nursing", "Medicine", "General Studies")]
    pages = [site.get(f"es/{path}").raise_for_status().text for path in paths]
    pages += [site.get(path, headers=SPANISH).text for path in ("nowhere", "api/docs")]
    assert all('<html lang="es"' in page and "modelo de lenguaje (IA)" in page for page in pages)
    assert set(Page(pages[0]).switches) == {"en", "fr"}
    for parts in ("cards", "columns"):
        pages += site.get(f"es/{parts}.json").json()["html"]
    texts = [text for page in pages for text in Page(page).texts]
    data = site.get("es/model.json").json()
    texts += [*data["names"], *data["interestTexts"], *data["choiceTexts"]]
    assert english_in(texts) == set()
    assert english_in(Page(site.get("").text).texts)


def test_the_link_then_the_folder_then_the_browser_chooses(site, order, answers, browser):
    for path, locale, given in [
        ("", "es-419", "es"),
        ("", "de", "en"),
        ("?lang=en", "es", "en"),
        ("?lang=xx", "es", "es"),
        ("fr/", "es", "fr"),
        (f"results?a={order.encode(answers, language='es')}", "en", "es"),
    ]:
        page = visit(browser, f"{site.base_url}{path}", locale=locale)
        page.wait_for_selector("#steps:not([inert])")
        expect(page.locator("html")).to_have_attribute("lang", given)


@pytest.mark.parametrize(
    ("asked", "given"),
    [("", "en"), ("de, ES-419;q=0.5, en;q=0.4", "es"), ("es;q=0", "en"), (";;;", "en")],
)
def test_the_api_follows_the_browser(site, asked, given):
    response = site.get("api/questions", headers={"Accept-Language": asked})
    assert response.headers["Content-Language"] == given


@pytest.mark.parametrize("language", ["es", "fr"])
def test_numbers_are_written_as_in_english(site, language):
    def numbers(folder):
        page = Page("".join(site.get(f"{folder}cards.json").json()["html"]))
        return sorted(re.findall(r"\$\d+[.,\s]\d+", "|".join(page.texts)))

    assert numbers(f"{language}/") == numbers("") != []


def test_a_models_own_names_stay_as_written(tmp_path):
    model = load_adviser().model
    model = replace(model, majors=(*OWN_NAMES, *model.majors[len(OWN_NAMES) :]))
    save_model(model, tmp_path / "own.fairpath")
    with (
        serving("serve", "--workers", 1, "--model", tmp_path / "own.fairpath") as server,
        httpx.Client(base_url=server.url + "es/") as client,
    ):
        assert {*OWN_NAMES, "Enfermería"} <= set(Page(client.get("majors/").text).texts)
        assert set(OWN_NAMES) <= set(Page("".join(client.get("cards.json").json()["html"])).texts)
        for name in OWN_NAMES:
            assert name in Page(client.get(info_by_major(model)[name].page).text).texts


def test_a_sites_own_catalogues_add_to_ours(site):
    french, spanish = site.get("fr/").text, site.get("es/").text
    assert "Commencer" in french and "Yours alone" in french
    assert "language model" not in french
    assert "¡Vamos!" in spanish and "Solo para ti" in spanish
    assert ">Français<" in spanish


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


def test_a_translation_of_an_activitys_first_wording_serves_for_its_new_one(tmp_path):
    path = tmp_path / "fr.po"
    path.write_text('msgid "Repair a tap that leaks"\nmsgstr "Réparer un robinet"\n', "utf-8")
    assert read_catalogue(path)["Repair a leaky faucet"].string == "Réparer un robinet"


def test_translating_again_keeps_a_colleges_own_texts(tmp_path):
    path = write_catalogue("fr", tmp_path).path
    with path.open("a", encoding="utf-8") as file:
        file.write('\nmsgid "Boats"\nmsgstr "Bateaux"\n\n#~ msgid "Hulls."\n#~ msgstr "Coques."\n')
    starter = fairpath.catalogue().table
    own = pl.col("major").replace_strict({"Music": "Hulls.", "Law": "100% online"}, default=None)
    model = fairpath.tailor("starter", starter.with_columns(description=own)).model
    for given in (model, None):
        catalogue = read_catalogue(write_catalogue("fr", tmp_path, given).path)
        assert [catalogue[text].string for text in ("Boats", "Hulls.")] == ["Bateaux", "Coques."]
        assert "100% online" in catalogue and not catalogue.obsolete
