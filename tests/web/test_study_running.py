"""The researcher's side: the console, backups, a proxy, and the pages in a browser."""

import json
import re
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import httpx
import polars as pl
import pytest
from participants import Person
from serving import PHONE, assert_accessible, serving

import fairpath

PASSWORD = "a long enough password"
PUBLIC_ROUTES = {
    "",
    "step-<int:number>",
    "consent",
    "continue",
    "declined",
    "done",
    "complete",
    "leave",
    "withdraw",
    "health",
    "login",
}
LIST_ROUTES = """
import sys, pathlib
from fairpath.web.survey.database import opened
with opened(pathlib.Path(sys.argv[1])):
    from fairpath.web.survey.urls import urlpatterns
    print(*(route.pattern for route in urlpatterns), sep="\\n")
"""


def test_no_console_route_answers_without_a_login_and_guesses_are_limited(study, monkeypatch):
    link = study.start(workers=2)
    visitor = Person(link).open()
    token = {"csrfmiddlewaretoken": visitor.form.hidden["csrfmiddlewaretoken"]}
    visitor.until()
    monkeypatch.setenv("DATABASE_URL", study.env["DATABASE_URL"])
    routes = subprocess.run(
        [sys.executable, "-c", LIST_ROUTES, study.folder],
        capture_output=True,
        text=True,
        check=True,
    )
    private = set(routes.stdout.splitlines()) - PUBLIC_ROUTES
    assert {"console", "export.zip", "recruiter-ids.csv"} <= private

    def assert_shut():
        for route in private:
            assert (
                visitor.open(route).at == visitor.post(token, httpx.URL(link + route)).at == "login"
            )

    assert_shut()
    assert visitor.post(token | {"password": ""}).post(token | {"password": "admin"}).at == "login"
    study.run("password", fails=True, FAIRPATH_PASSWORD="short")
    study.run("password", FAIRPATH_PASSWORD=PASSWORD)
    assert_shut()
    assert [visitor.send(password="wrong").page.status_code for _ in range(6)] == [200] * 5 + [429]
    assert visitor.send(password=PASSWORD).page.status_code == 429

    study.run("password", FAIRPATH_PASSWORD=PASSWORD)
    assert "<dt>Finished</dt><dd>1</dd>" in visitor.send(password=PASSWORD).page.text
    token = visitor.form.hidden  # logging in renews it
    assert "Recruitment: closed" in visitor.post(token | {"recruitment": "close"}).page.text
    logged_in = dict(visitor.client.cookies)
    visitor.post(token, httpx.URL(link + "logout"))
    visitor.client.cookies = logged_in
    assert_shut()


def log_in(link, password=PASSWORD):
    return Person(link + "login").open().send(password=password)


def log_out(person):
    return person.post(person.form.hidden, person.page.url.join("logout"))


def test_nobody_locks_or_logs_out_anyone_else_and_a_lost_close_is_reported(study):
    study.run("password", FAIRPATH_PASSWORD=PASSWORD)
    link = study.start()
    stranger = Person(link + "login").open()
    assert [stranger.send(password="wrong").page.status_code for _ in range(6)][-1] == 429
    researcher, colleague = log_in(link), log_in(link)
    assert researcher.at == colleague.at == "console"
    assert log_out(colleague).at == "login"
    assert "Recruitment: closed" in researcher.send(recruitment="close").page.text

    study.run("password", FAIRPATH_PASSWORD=PASSWORD)
    assert "nothing was changed" in researcher.send(recruitment="open").page.text
    assert "Recruitment: closed" in researcher.send(password=PASSWORD).page.text


@pytest.mark.parametrize("study", ["sqlite"], indirect=True)
def test_new_browsers_share_a_limit_that_spares_a_known_one(study):
    study.run("password", FAIRPATH_PASSWORD=PASSWORD)
    link = study.start()
    researcher = log_out(log_in(link))
    assert "That is not the password" in log_in(link, "wrong").page.text
    with closing(sqlite3.connect(study.folder / "study.sqlite3")) as database, database:
        # Each real guess takes a slow hash, so 28 more browsers' guesses are copies of that one.
        database.executemany(
            "insert into survey_guess (browser, known, made) "
            "select ?, known, made from survey_guess limit 1",
            [(number,) for number in range(28)],
        )
    assert [log_in(link, "wrong").page.status_code for _ in range(2)] == [200, 429]
    assert researcher.send(password=PASSWORD).at == "console"


def test_a_backup_of_a_running_study_is_a_whole_study(study, cli):
    link = study.start()
    Person(link).until(), Person(link).until("step-3")
    study.run("backup", "-o", "copy")
    study.run("backup", "-o", "copy", fails=True)
    study.export()
    cli("study", "export", "copy", "-o", "from-copy", env={"DATABASE_URL": ""})
    for path in (study.folder.parent / "export").iterdir():
        assert (path.parents[1] / "from-copy" / path.name).read_bytes() == path.read_bytes()


def test_the_wrong_database_is_refused_rather_than_exported_empty(study, postgresql):
    study.export()
    other = "" if study.env["DATABASE_URL"] else postgresql()
    assert (
        "keeps its answers in"
        in study.run("export", "-o", "x", fails=True, DATABASE_URL=other).stderr
    )


def test_the_documented_nginx_setup_serves_it_over_https_under_a_prefix(study):
    public = study.start_behind_nginx()
    person = Person(public).until()
    assert str(person.page.url) == public + "done" and public + "withdraw" in person.page.text
    stylesheet = re.search(r'stylesheet" href="([^"]+)', person.page.text)[1]
    assert person.client.get(person.page.url.join(stylesheet)).is_success
    assert all(cookie.secure for cookie in person.client.cookies.jar)


@pytest.mark.parametrize("study", ["sqlite"], indirect=True)
def test_a_phone_completes_it_accessibly_and_without_javascript(study, browser):
    study.edit(
        "raffle = false", "raffle = true", 'presentation = "list"', 'presentation = "explained"'
    )
    study.run("password", FAIRPATH_PASSWORD=PASSWORD)
    link = study.start()

    def complete(page, check):
        page.goto(link)
        while not page.url.endswith("done"):
            check(page)
            for box in page.locator(
                ".tick input, [value=coding], fieldset label:last-child [type=radio]"
            ).all():
                box.check()
            for menu in page.locator("select").all():
                menu.select_option("Nursing")
            for number in page.locator("[type=number]").all():
                number.fill("20")
            with page.expect_navigation():
                page.locator("main button").click()
        check(page)

    complete(browser.new_page(viewport=PHONE, java_script_enabled=False), lambda page: None)
    page = browser.new_page(viewport=PHONE)
    complete(page, assert_accessible)
    for path, answer in (("withdraw", "wrong"), ("login", PASSWORD)):
        page.goto(link + path)
        assert_accessible(page)
        page.locator("main input:not([type=hidden])").first.fill(answer)
        with page.expect_navigation():
            page.locator("main button").click()
        assert_accessible(page)
    assert "Finished\n2" in page.inner_text("main")


def test_from_init_through_participants_and_export_to_the_report(cli, tmp_path, monkeypatch):
    monkeypatch.delenv("DATABASE_URL", raising=False)
    sqlite = {"DATABASE_URL": ""}
    cli("study", "init", "s")
    assert (
        "nobody has rated"
        in cli("study", "analyze", "s", "--report", "empty.html", env=sqlite).stdout
    )
    with serving("study", "serve", tmp_path / "s", env=sqlite) as server:
        for seed in range(24):
            Person(server.url, seed, gender=("female", "male")[seed % 2]).until(
                "step-2" if seed < 4 else "done"
            )
    cli("study", "export", "s", "-o", "e", env=sqlite)
    for source in "se":
        cli(
            "study",
            "analyze",
            source,
            "--json",
            f"{source}.json",
            "--report",
            f"{source}.html",
            env=sqlite,
        )
    found = json.loads((tmp_path / "s.json").read_text())
    from_export = json.loads((tmp_path / "e.json").read_text())
    assert found.pop("read") == ["Read 60 rows of the ratings table."]
    assert from_export.pop("read") == [f"Read 60 rows of {Path('e', 'ratings.csv')}."]
    assert found == from_export
    assert fairpath.analyze(tmp_path / "s").result.primary.n == 20
    assert (
        found["description"]["flow"]["Consented"][""],
        found["primary"]["n"],
        found["synthetic"],
    ) == (24, 20, False)
    scores = (
        pl.read_csv(tmp_path / "e/ratings.csv")
        .group_by("arm")
        .agg(pl.col("accept").replace_strict({"yes": 1.0, "unsure": 0.5, "no": 0.0}).mean())
    )
    means = dict(scores.rows())
    assert found["as_published"]["estimate"] == pytest.approx(means["debiased"] - means["aware"])
    assert (tmp_path / "s.html").read_text(encoding="utf-8").count("<figure>") == 6
