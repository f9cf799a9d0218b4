"""What participants are told about their data is true."""

import json
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from participants import Person

on_sqlite = pytest.mark.parametrize("study", ["sqlite"], indirect=True)
NOTE = ('id = "age"', 'id = "note"\nkind = "text"\ntext = "Say"\n[[pages.questions]]\nid = "age"')
NO_COPY = "No copy of them is left"


def stored(study):
    return b"".join(path.read_bytes() for path in study.folder.rglob("*") if path.is_file())


def withdraw(person, code=None, **more):
    code = code or person.code
    return person.open("withdraw").send(code=code, **more).page.text


@on_sqlite
def test_no_file_holds_anything_of_hundreds_who_withdrew_while_others_answered(study):
    link = study.edit(*NOTE).start(workers=2)

    def take_part(number):
        note = f"note-{number}-end" * (1 + number % 7 * 25)  # some rows overflow their page
        person = Person(f"{link}?id=id-{number}-end", number, note=note)
        person.until(("step-2", "step-3", "done")[number % 3])
        traces = [f"id-{number}-end", f"note-{number}-end", person.code.replace("-", "")]
        if number % 5:
            assert "are erased" in withdraw(person)
        return traces

    with ThreadPoolExecutor(25) as pool:
        everyone = list(pool.map(take_part, range(250)))
    wait_until_scrubbed(study)
    content = stored(study)
    for number, traces in enumerate(everyone):
        assert [trace.encode() in content for trace in traces] == [number % 5 == 0] * 3, number


def wait_until_scrubbed(study):
    deadline = time.monotonic() + 30
    with closing(sqlite3.connect(study.folder / "study.sqlite3")) as database:
        query = "select erasures > erasures_scrubbed from survey_study"
        while database.execute(query).fetchall() == [(1,)]:
            assert time.monotonic() < deadline
            time.sleep(0.1)


@on_sqlite
def test_a_reader_stalls_nobody_and_the_page_says_what_remains(study):
    link = study.start(workers=2)
    first, second = (Person(f"{link}?id=secret-{n}").until("step-3") for n in (1, 2))
    assert NO_COPY in withdraw(first) and b"secret-1" not in stored(study)

    with closing(sqlite3.connect(study.folder / "study.sqlite3")) as reader:
        reader.execute("begin")
        reader.execute("select * from survey_participant").fetchall()
        with ThreadPoolExecutor() as pool:
            told, other = pool.submit(withdraw, second), Person(link).open()
            while other.at != "done":
                start = time.monotonic()
                other.send()
                assert time.monotonic() - start < 5
        assert "a copy remains" in told.result() and NO_COPY not in told.result()
        study.server.kill()
        study.start()  # the debt outlasts a crash
    wait_until_scrubbed(study)
    assert b"secret-2" not in stored(study)


def test_withdrawing_debriefs_bears_a_double_click_and_spends_the_id(study):
    link = study.start() + "?id=7"
    person = Person(link).open()
    assert "scrambled form of the id" in person.page.text
    code = person.until("step-5").code
    for _ in range(2):
        page = withdraw(person, code)
        assert "are erased" in page and "What the study was about" in page
        assert (NO_COPY in page) != bool(study.env["DATABASE_URL"])
    assert "has been used" in Person(link).open().page.text
    assert "What the study was about" not in withdraw(Person(link + "8").until("step-2"))


@on_sqlite
def test_the_raffle_confirms_leaves_the_database_alone_and_can_be_left(study):
    study.edit("raffle = false", "raffle = true")
    link = study.start()
    study.edit('completion_url = ""', f'completion_url = "{link}health"')
    amy, kim, zed = (Person(link).until() for _ in range(3))

    def database():
        return [(study.folder / f"study.sqlite3{end}").read_bytes() for end in ("", "-wal")]

    def drawn():
        return [row["address"] for row in json.loads((study.folder / "raffle.json").read_text())]

    before = database()
    assert "Type an email address" in zed.send(address="").page.text
    assert "valid email" in zed.press("done?finish", address="zed@").page.text
    assert "You are in the draw" in zed.open().send(address="zed@example.edu").page.text
    amy.send(address="amy@example.edu")
    finish = kim.filled(address="kim@example.edu"), kim.page.url.join("done?finish")
    sent = kim.client.post(finish[1], data=finish[0], follow_redirects=False)
    assert sent.headers["Location"] == "complete"
    assert drawn() == [f"{name}@example.edu" for name in ("amy", "kim", "zed")]
    assert database() == before

    assert "taken out of the draw" in withdraw(amy)
    elsewhere = Person(link).open()
    assert "may still be in the draw" in withdraw(elsewhere, kim.code)
    assert "not in the draw now" in elsewhere.send(address="Kim@example.edu").page.text
    zed.press("done?remove")
    assert b"@example.edu" not in stored(study).replace(study.file.read_bytes(), b"")


@on_sqlite
def test_declining_and_being_screened_out_each_have_a_last_page(study):
    study.edit("cap = 0", "cap = 0\nLATER")
    text = (
        study.file.read_text().replace('declined_url = ""', "").replace('screened_out_url = ""', "")
    )
    addresses = 'declined_url = "https://a.test/no?p={id}"\nscreened_out_url = "https://a.test/out"'
    study.file.write_text(text.replace("LATER", addresses))
    link = study.start() + "?id=7"
    person = Person(link).open()
    assert 'href="declined?id=7"' in person.page.text
    assert "https://a.test/no?p=7" in person.open("declined?id=7").page.text

    assert person.open().send().send(age="17").at == person.open("step-1").at == "done"
    assert "other participants" in person.page.text and "two ways" not in person.page.text
    sent = person.client.get(person.page.url.join("complete"), follow_redirects=False)
    assert sent.headers["Location"] == "https://a.test/out"
    assert "has been used" in Person(link).open().page.text


@on_sqlite
def test_back_keeps_a_half_filled_page_and_leaving_asks_first(study):
    person = Person(study.start() + "?id=7").until("step-3")
    given, *skipped = person.form.offered
    person.press("?back", **{given: "2"}, **dict.fromkeys(skipped))
    assert person.at == "step-2" and person.send().form.checked == {given: "2"}

    assert person.open("leave").open("step-1").code
    assert "agree_1" in person.open("leave").send().form.offered
    assert not person.page.url.query and person.open("step-1").code is None
