"""A class at once: pasted links, who is who, balance beside chance, and the printed report."""

import re
from collections import Counter
from dataclasses import replace
from urllib.parse import quote

import numpy as np
import polars as pl
import pytest

import fairpath
from fairpath.advice.advising.adviser import Adviser
from fairpath.advice.advising.class_balance import class_balance, verdict
from fairpath.advice.advising.pasted_links import open_pasted
from fairpath.advice.advising.return_link import LinkError, asking_orders
from fairpath.advice.model.catalogue import Catalogue, Entry
from fairpath.advice.starter.outlook import outlook_of
from fairpath.advice.starter.subjects import QUESTIONS
from fairpath.core.gaps import gap, viewers
from fairpath.core.groups import Grouping

STARTER = fairpath.load()
ADVISER = Adviser(STARTER.model)
ORDERS = asking_orders(ADVISER)
ADDRESS = "https://example.edu/majors/results?a="


def answers(seed, count=24):
    random = np.random.default_rng(seed)
    return {q.item: float(random.integers(1, 6)) for q in ORDERS[0].questions[:count]}


def link(seed, not_for_me=()):
    return ADDRESS + ORDERS[0].encode(answers(seed), not_for_me)


def majors(advice):
    return [entry.major for entry in advice.recommendations]


@pytest.mark.parametrize(
    "paste",
    [
        lambda code: code,
        lambda code: f'"{code}".',
        lambda code: f"Here it is: <{ADDRESS}{code}>, thanks!",
        lambda code: f"{ADDRESS}{code} thanks a lot",
        lambda code: f"{ADDRESS} {code[:9]}\n{code[9:]}\u200b",
        lambda code: f"example.edu/results?more=1&amp;a={code}&lang=es#more",
        lambda code: f"https://filter.example/?url={quote(ADDRESS + code, safe='')}&data=05",
    ],
)
def test_links_of_both_formats_open_however_they_are_pasted(paste):
    assert open_pasted(ORDERS, paste(ORDERS[0].encode(answers(1)))).answers == answers(1)
    first = open_pasted(ORDERS, paste(f"{'abcde0' * 4}-{ORDERS[1].mark}")).answers
    assert (len(first), first["R1"], first["E4"]) == (20, 1, 5)


def test_no_cut_link_opens():
    whole = link(1)
    for length in range(len(whole)):
        with pytest.raises(LinkError):
            open_pasted(ORDERS, whole[:length])


def test_each_list_and_page_is_what_the_student_saw():
    put_aside = [majors(ADVISER.advise(answers(seed), 12))[: seed % 12] for seed in range(40)]
    links = ["cut", *(link(seed, aside) for seed, aside in enumerate(put_aside))]
    found = STARTER.recommend(pl.DataFrame({"link": links}), links="link", report=True)
    for seed, page in enumerate(found.report.result.students):
        seen = ADVISER.advise(answers(seed), not_for_me=put_aside[seed])
        listed = found.table.filter(id=page.id)
        assert listed.select("rank", "major").rows() == list(enumerate(majors(seen), start=1))
        assert [(major.name, major.role, major.reasons) for major in page.majors] == [
            (entry.major, entry.role, [reason.text for reason in entry.reasons])
            for entry in seen.recommendations
        ]
        assert {theme.name: theme.score for theme in page.themes} == pytest.approx(
            {entry.theme.name: entry.score for entry in seen.themes}
        )
    assert seed == 39


def test_a_forms_export_names_whom_to_follow_up(cli, tmp_path):
    flat = ORDERS[0].encode(dict.fromkeys(answers(0), 3))
    short = ORDERS[0].encode(answers(0, 3))
    pl.DataFrame(
        {
            "School name": "North",
            "Your name": ["S1", "S2", "S3", "S4", "s1", "S6", "S7"],
            "Your link": [link(1), link(2)[:-3], None, flat, link(5), short, link(5)],
        }
    ).write_csv(tmp_path / "form.csv")
    done = cli("recommend", "form.csv", "--links", "your link", "--report", "class.html")
    assert "a list for 4 of 7 students" in done.stdout
    for text in (done.stderr, (tmp_path / "class.html").read_text("utf-8")):
        assert "row 3 gave a damaged link" in text
        assert "row 4 gave no link" in text
        assert "answered 3 questions" in text
        assert "may appear more than once, in rows 2, 6" in text
        assert "The same link came from s1 (row 6), S7" in text
    assert "says little: S4." in done.stderr
    wrong = cli("recommend", "form.csv", "--links", "Your name", fails=True)
    assert "--links names the column" in " ".join(wrong.stderr.split())


def test_answers_in_a_form_give_pages_by_name_or_address():
    who = {"First name": ["A", None], "Last name": ["B", None], "Email": ["a@x.edu", "c@x.edu"]}
    form = pl.DataFrame([answers(1), answers(2)]).hstack(pl.DataFrame(who))
    pages = STARTER.recommend(form, report=True).report.result.students
    assert [page.name for page in pages] == ["A B", "c@x.edu"]
    assert [major.name for major in pages[1].majors] == majors(ADVISER.advise(answers(2)))


def test_most_often_is_said_only_of_majors_that_stand_out():
    def document(seeds):
        links = {"link": [link(seed) for seed in seeds]}
        return STARTER.recommend(links, links="link", report=True).report.document

    alone = document([1])
    assert "most often" not in alone.summary and alone.lead is None
    assert alone.examined.endswith("1 student")
    assert "most often" not in document([1, 1]).summary
    seeds = [1, 1, 2, 3, 4, 5, 6]
    several = document(seeds)
    seen = Counter(major for seed in seeds for major in majors(ADVISER.advise(answers(seed))))
    [(commonest, most), *_, (_, fourth)] = seen.most_common(4)
    assert most > fourth and f"{commonest} ({most})" in several.summary
    assert not any(f"{major} (" in several.summary for major in seen if seen[major] <= fourth)
    assert several.lead and any("counted twice" in caution for caution in several.cautions)


def test_balance_is_judged_beside_chance():
    halves = Grouping(("gender",), (("f",), ("m",)), np.arange(30) % 2)
    random = np.random.default_rng(0)
    classes = [np.argsort(random.random((30, 20)))[:, :3] for _ in range(20)]
    fair = [class_balance(lists, halves) for lists in classes]
    assert sum(found.gap.beyond_chance for found in fair) <= 3
    exact = gap(viewers(classes[0], halves.codes, 2, 20), halves.sizes(), halves.names, (0, 1))
    assert fair[0].gap.value == pytest.approx(exact.value)
    assert fair[0].gap.chance == pytest.approx(exact.chance, abs=0.01)
    assert "could hide a real difference" in verdict(fair[0])
    steered = np.where(halves.codes[:, None], [0, 1, 2], [3, 4, 5])
    assert "by gender more than chance" in verdict(class_balance(steered, halves))
    assert "cannot be judged" in verdict(class_balance(steered[:8], halves.take(slice(8))))


@pytest.fixture
def wordy_report(tmp_path):
    """Ten students, at a college whose every text is long and looks like markup."""
    words, url = (
        "<script>x</script></main> " + "Long words. " * 90,
        "https://example.edu/" + "d" * 90,
    )
    entries = tuple(Entry(major, (major,), words, url) for major in STARTER.model.majors)
    catalogue = Catalogue(entries, None, "Example Community College District")
    college = fairpath.Recommender(replace(STARTER.model, catalogue=catalogue))
    form = pl.DataFrame(
        {
            "name": [f"<img src=x> {seed}" for seed in range(10)],
            "link": [link(seed, STARTER.model.majors[:20]) for seed in range(10)],
            "house": ["Quartz", "Zircon"] * 5,
        }
    )
    path = tmp_path / "class.html"
    college.recommend(form, links="link", group="house", report=True).report.save_html(path)
    return path


def test_text_stays_text_and_no_page_shows_a_group(wordy_report):
    html = wordy_report.read_text("utf-8")
    assert not re.search("<script|<img", html)
    summary, *pages = html.split('<article class="student">')
    assert "Quartz (5), Zircon (5)" in summary
    assert "Class report: Example Community College District" in summary
    assert len(pages) == 10
    for page in pages:
        assert "Example Community College District" in page
        assert not re.search("Quartz|Zircon", page)
        assert page.count('href="https://example.edu/d') == page.count("&lt;script&gt;") == 5


@pytest.mark.parametrize("paper", ["Letter", "A4"])
def test_each_student_prints_on_one_page(wordy_report, browser, paper):
    page = browser.new_page()
    page.goto(wordy_report.as_uri())

    def sheets():
        return len(re.findall(rb"/Type /Page\b", page.pdf(format=paper)))

    whole = sheets()
    page.evaluate("document.querySelectorAll('.student').forEach(page => page.remove())")
    assert whole - sheets() == 10


def test_the_report_is_private_and_has_names_typed_interests_and_pay(tmp_path):
    form = {"Student": ["Student A"], QUESTIONS["loves"]: ["nursing"]}
    fairpath.load().recommend(form, report=True).report.save_html(tmp_path / "class.html")
    page = (tmp_path / "class.html").read_text("utf-8")
    assert "<h2>Student A</h2>" in page and page.count("<strong>Pay:</strong> $") == 5
    assert f"${outlook_of('Nursing', 'bachelor').graduates.earnings:,}" in page
    assert (tmp_path / "class.html").stat().st_mode & 0o077 == 0


def test_a_list_that_the_student_may_not_have_seen_is_flagged():
    earlier = "https://example.edu/results?a=2eb830jmtygxgxgge7zzcbgi"
    found = fairpath.load().recommend({"link": [link(0), earlier]}, links="link", report=True)
    assert [student.unseen for student in found.report.result.students] == [False, True]
    assert "1 list that students may not have seen" in found.report.document.summary
