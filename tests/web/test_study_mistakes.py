"""Slips by participants and researchers lose nothing, and every page says what is true."""

import os
import re
import signal
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from participants import Person
from serving import serving

on_sqlite = pytest.mark.parametrize("study", ["sqlite"], indirect=True)
PASSWORD = "a long enough password"
QUESTIONS = """id = "check"
kind = "decimal"
text = "Type 2"
expect = 2
[[pages.questions]]
id = "essay"
kind = "text"
text = "Say"
[[pages.questions]]
id = "age\""""


def test_mistakes_and_side_pages_keep_what_was_typed(study):
    link = study.edit('id = "age"', QUESTIONS).start() + "?id=7"
    essay = "line\r\n" * 399 + "final"
    person = Person(link, check="2", essay=essay).open()
    assert "second look" in person.send(agree_2=None).page.text
    assert person.page.request.method == "GET" and "agree_1" in person.form.checked

    assert "<textarea" in person.send().page.text
    for slip in ({"age": "0"}, {"age": "2"}, {"age": "2\0"}):
        assert person.send(**slip, standing="junior").at == "step-1"
        assert person.page.request.method == "GET" and "second look" in person.page.text
        assert person.form.checked["standing"] == "junior"
    for page in ("consent", "withdraw"):
        assert person.press(f"?to={page}", essay=page, gender=None).at == page
        assert person.code and 'href="step-1"' in person.page.text
        assert person.open("step-1").form.checked["essay"] == page
    assert "any answers so far are stored" in person.send().open("declined?id=7").page.text

    # A correction that cannot be accepted is asked for again.
    person.open("step-3").send().open("step-1").press("?to=consent", age="")
    assert person.open().at == "step-1"
    assert study.export()["participants"].select("attention_failed", "essay").rows() == [
        ("0", essay.replace("\r", ""))
    ]


@on_sqlite
def test_the_last_pages_give_a_contact_a_way_back_and_the_arms_debriefing(study):
    study.edit(
        *('contact = ""', 'contact = "lab@example.edu"', "cap = 0", "cap = 1"),
        *('declined_url = ""', 'declined_url = "https://recruiter.test/back"'),
        *('name = "debiased"', 'name = "debiased"\ndebriefing = "Yours was balanced."'),
        *("raffle = false", "raffle = true"),
    )
    link = study.start()
    person = Person(link, gender="undisclosed").until()
    full = Person(link).open().page.text

    study.run("analyze", "--json", study.folder / "raffle.json", fails=True)
    (study.folder / "raffle.json").write_text("{}")
    assert httpx.get(link + "health").status_code == 503
    form = person.open("withdraw").filled(code=person.code), person.page.url
    erased, reloaded = (person.post(*form).page.text for _ in range(2))
    assert "Yours was balanced." in erased and "Yours was balanced." in reloaded
    for page in (full, erased):
        assert "lab@example.edu" in page and "https://recruiter.test/back" in page


def test_the_console_replaces_a_lost_code_even_after_a_visit_in_another_tab(study):
    with ThreadPoolExecutor() as pool:  # the first two commands, at once
        password = pool.submit(study.run, "password", FAIRPATH_PASSWORD=PASSWORD)
        link = study.edit("lab_mode = false", "lab_mode = true").start()
        password.result()
    person = Person(link + "?id=7").until("step-2")
    old_code = person.code
    researcher = Person(link + "login").open().send(password=PASSWORD)
    token, address = researcher.form.hidden, researcher.page.url.join("new-code")
    researcher.open("./")
    assert "No run has that id" in researcher.post(token | {"id": "8"}, address).page.text
    new_code = researcher.post(token | {"id": "7"}, address).code
    assert researcher.open("console").code is None

    assert person.open("step-2").code is None
    assert "No answers have this code" in person.resume(old_code).page.text
    assert person.resume(new_code).at == "step-2" and person.code == new_code != old_code


@on_sqlite
def test_an_export_replaces_only_its_own_studys(study, cli, tmp_path):
    Person(study.start()).until("step-1")
    study.export()
    cli("study", "init", "other")
    for _ in ("with its mark", "as an earlier release wrote it"):
        refused = cli("study", "export", "other", "-o", "export", fails=True, env=study.env)
        assert "another study" in refused.stderr
        (tmp_path / "export/study-id.txt").unlink(missing_ok=True)
    assert len(study.export()["participants"]) == 1


@on_sqlite
def test_the_supplied_plan_works_once_uncommented(study):
    text = study.file.read_text()
    plan = re.search(r"^# \[plan\]\n(# .*\n)+", text, re.M)[0]
    study.edit(plan, re.sub(r"(?m)^# ", "", plan)).run("preregister", "-o", "plan.md")
    assert "320 people" in (study.folder.parent / "plan.md").read_text()


@pytest.mark.skipif(os.name == "nt", reason="Windows has no hang-up signal")
def test_closing_the_terminal_stops_the_server():
    usual = signal.signal(signal.SIGHUP, signal.SIG_DFL)  # the tests may run under nohup
    try:
        with serving("serve", "--workers", 1) as server:
            os.killpg(server.process.pid, signal.SIGHUP)
            server.process.wait(30)
            with pytest.raises(httpx.TransportError):
                httpx.get(server.url)
    finally:
        signal.signal(signal.SIGHUP, usual)
