"""The console's counts and downloads, behind nginx under a prefix, on both databases."""

import io
import re
import sqlite3
import zipfile
from contextlib import closing

import polars as pl
import pytest
from participants import Person
from serving import DESKTOP, PHONE, assert_accessible

PASSWORD = "a long enough password"
PLAN = '\n[plan]\ncontrast = ["debiased", "aware"]\ntarget_size = 10\n'


@pytest.fixture
def link(study):
    study.file.write_text(study.file.read_text() + PLAN)
    study.run("password", FAIRPATH_PASSWORD=PASSWORD)
    return study.start_behind_nginx()


def log_in(link):
    return Person(link + "console").open().send(password=PASSWORD)


def arms(console):
    """Started, finished, under way, left and screened out, by row."""
    table = re.search(r'id="arms".*?</table>', console.open("console").page.text, re.S)[0]
    rows = re.findall(r'scope="row">(.*?)</th>(.*?)</tr>', table)
    return {name: [int(cell) for cell in re.findall(r"\d+", cells)] for name, cells in rows}


def pages(console):
    chart = re.search(r'id="pages".*?</ul>', console.open("console").page.text, re.S)[0]
    rows = re.findall(r"<strong>(.*?)</strong>.*?<b>(\d+)</b>", chart)
    return {name: int(reached) for name, reached in rows}


def let_hours_pass(study):
    change = "UPDATE survey_participant SET last_seen = '2020-01-01 00:00:00'"
    if url := study.env["DATABASE_URL"]:
        import psycopg

        with psycopg.connect(url) as database:
            database.execute(change)
    else:
        with closing(sqlite3.connect(study.folder / "study.sqlite3")) as database, database:
            database.execute(change)


def lose_half_of_one_arm(study, link):
    people = {f"p{n}": Person(f"{link}?id=p{n}", n).until("step-5") for n in range(8)}
    tables = study.export()
    rows = tables["participants"].join(tables["ids"], left_on="id", right_on="participant")
    leavers = rows.filter(arm="debiased")["external_id"].to_list()[:2]
    for name in people.keys() - leavers:
        people[name].until()
    Person(link + "?id=young").until("step-1").send(age="15")
    let_hours_pass(study)
    Person(link + "?id=new").until("step-2")


def test_it_shows_half_of_one_arm_leaving_and_keeps_a_renamed_pages_row(study, link):
    console = log_in(link)
    assert str(console.page.url) == link + "console"
    assert arms(console)["All"] == [0, 0, 0, 0, 0]
    lose_half_of_one_arm(study, link)
    pilot_link = re.search(r'Pilot link: <span class="address">(.*?)<', console.page.text)[1]
    Person(pilot_link).until()
    assert arms(console) == {
        "aware": [4, 4, 0, 0, 0],
        "debiased": [4, 2, 0, 2, 0],
        "No arm": [2, 0, 1, 0, 1],
        "All": [10, 6, 1, 2, 1],
    }
    assert "6 of the plan's 10" in console.page.text and "2 left here" in console.page.text
    before = pages(console)
    assert list(before.values()) == [10, 9, 8, 8, 8, 6]

    first_title = next(iter(before)).removeprefix("1. ")
    study.edit(f'title = "{first_title}"', 'title = "Who you are"')
    Person(link + "?id=later").until()
    after = pages(console)
    assert list(after) == ["1. Who you are", *list(before)[1:]]
    assert list(after.values()) == [11, 10, 9, 9, 9, 7]


def test_the_download_is_the_export_with_recruiters_ids_apart(study, link):
    Person(link + "?id=recruit-one").until()
    Person(link + "?id=recruit-two").until("step-3")
    console = log_in(link)
    export, ids = (
        console.client.get(console.page.url.join(address))
        for address in re.findall(r'class="button[^"]*" href="([^"]+)"', console.page.text)
    )
    study.export()
    written = {path.name: path.read_bytes() for path in study.folder.parent.glob("export/*")}
    assert ids.content == written.pop("ids.csv")
    assert set(pl.read_csv(ids.content)["external_id"]) == {"recruit-one", "recruit-two"}
    archive = zipfile.ZipFile(io.BytesIO(export.content))
    assert {name: archive.read(name) for name in archive.namelist()} == written
    assert not any(b"recruit-one" in content for content in written.values())
    for download in (export, ids):
        assert download.headers["content-disposition"].startswith("attachment")
        assert "no-store" in download.headers["cache-control"]


@pytest.mark.parametrize("study", ["sqlite"], indirect=True)
def test_it_is_accessible_on_a_phone_and_a_desktop(study, link, browser, tmp_path):
    lose_half_of_one_arm(study, link)
    page = browser.new_page(ignore_https_errors=True)
    page.goto(link + "console")
    page.locator("[type=password]").fill(PASSWORD)
    with page.expect_navigation():
        page.locator("main button").click()
    for viewport in (PHONE, DESKTOP):
        page.set_viewport_size(viewport)
        page.screenshot(path=tmp_path / f"console-{viewport['width']}.png", full_page=True)
        assert_accessible(page)
    with page.expect_download() as download:
        page.get_by_role("link", name="The export").click()
    assert download.value.suggested_filename.endswith("-export.zip")
