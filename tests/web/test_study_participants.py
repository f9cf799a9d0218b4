"""What happens to real studies, on SQLite and on PostgreSQL."""

import re
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx
import polars as pl
from participants import Person

import fairpath
from fairpath.study.codes import RATINGS_COLUMNS

RECOMMENDATIONS = "step-5"


def test_double_clicks_back_and_bad_forms_lose_and_skip_nothing(study):
    person = Person(study.start(workers=2)).open()
    assert "need a second look" in person.send(agree_1=None).page.text
    consent, url = person.filled(), person.page.url
    without_place = dict(person.client.cookies)
    person.post(consent, url)
    person.client.cookies = (
        without_place  # the second click left before the first one's answer came
    )
    assert person.post(consent, url).at == "step-1"

    person.send(age="170", standing="junior")
    assert person.at == "step-1" and person.form.checked["standing"] == "junior"
    about, url = person.filled(age="30"), person.page.url
    assert person.post(about, url).post(about, url).at == "step-2"
    assert person.open("step-4").at == "step-2"

    person.until("step-4").open("step-1")
    assert person.form.checked["age"] == "30"
    assert person.send(age="31").at == "step-2"
    person.until(RECOMMENDATIONS)
    assert person.post(about | {"age": "99"}, url).at == person.open("step-1").at == RECOMMENDATIONS
    person.send(accept_1="yes", perceived_3="male").until()

    tables = study.export()
    assert tables["participants"].select("age", "status").rows() == [("31", "finished")]
    ratings = tables["ratings"]
    assert ratings.columns[: len(RATINGS_COLUMNS)] == list(RATINGS_COLUMNS)
    assert (
        ratings["accept"][0],
        ratings["perceived"][2],
        len(ratings),
        len(tables["page_times"]),
    ) == (
        "yes",
        "male",
        3,
        6,
    )
    assert set(tables["participants"].columns) <= set(tables["codebook"]["column"])


def test_arms_stay_even_under_load_and_drop_out(study):
    link = study.start(workers=3)

    def take_part(seed):
        gender = ("female", "male", "female", "male", "non-binary")[seed % 5]
        person = Person(link, seed, gender=gender, open=("yes", "no")[seed // 5 % 2]).until(
            "step-4"
        )
        assert ("disparity_personal" in person.form.offered) == (gender != "non-binary")
        if seed < 80:
            page = person.send().page.text
            assert not re.search("debiased|aware", page + str(person.page.headers))
            assert not re.search("closest fit|lifted|moved it up", page)
            person.until()

    with ThreadPoolExecutor(16) as pool:
        list(pool.map(take_part, range(100)))
    tables = study.export()
    people = tables["participants"]
    cells = people.filter(randomised="yes").group_by("gender", "open", "arm").len()
    assert cells["len"].to_list() == [8] * 8
    assert people.filter(randomised="no").select("gender", "arm").unique().rows() == [
        ("non-binary", "debiased")
    ]
    assert people.filter(pl.col("arm").is_null())["stopped_at"].to_list() == ["4. Your views"] * 20

    # The export is what train reads, and the debiased arm showed exactly the starter's lists.
    trained = fairpath.train(people, interests="R1:C8", min_major=1).model
    starter = fairpath.load().model
    assert set(trained.items) == {starter.items[at] for at in starter.forms[0].items}
    fairpath.train(people, interests="R1:C4", min_major=1)
    assert fairpath.evaluate(people, method="starter").result.tested == 100
    expected = fairpath.load().recommend(people.filter(arm="debiased"), k=3).table
    assert (
        tables["ratings"].filter(arm="debiased")["major"].to_list() == expected["major"].to_list()
    )
    unaided = fairpath.load().recommend(people.filter(arm="aware"), k=3).table
    assert tables["ratings"].filter(arm="aware")["major"].to_list() != unaided["major"].to_list()


def test_every_acknowledged_page_survives_a_kill_and_people_resume(study):
    link, acknowledged, busy = study.start(workers=2), {}, threading.Event()

    def take_part(seed):
        person = Person(link, seed, age=str(18 + seed))
        with suppress(httpx.TransportError):
            person.open()
            while person.at != "done":
                sent = person.client.post(
                    person.page.url, data=person.filled(), follow_redirects=False
                )
                acknowledged[person] = sent.headers["Location"]
                if len(acknowledged) > 24:
                    busy.set()
                person.open(sent.headers["Location"])

    with ThreadPoolExecutor(16) as pool:
        work = pool.map(take_part, range(80))
        assert busy.wait(60)
        study.server.kill()
        list(work)
    assert set(acknowledged.values()) - {"done"}

    study.start(port=httpx.URL(link).port)
    for person, reached in acknowledged.items():
        resumed = person.open(reached).open(None if reached != "done" else "done")
        assert resumed.at == "done" or (reached != "done" and resumed.at >= reached)
        resumed.until()
    finished = study.export()["participants"].filter(status="finished")
    assert sorted(finished["age"]) == sorted(person.answers["age"] for person in acknowledged)
    starter = fairpath.load().model
    asked = [starter.items[at] for at in starter.forms[0].items]
    assert finished.select(asked).null_count().sum_horizontal().item() == 0


def test_each_person_keeps_the_version_they_began(study):
    link = study.start(workers=2)
    early, reading = Person(link).until("step-2"), Person(link).open()
    extra = '[[pages.questions]]\nid = "note"\nkind = "text"\ntext = "<i>Anything else?"\n'
    study.edit(
        '[[pages.questions]]\nid = "use_again"',
        f'{extra}[[pages.questions]]\nid = "use_again"',
        "five to ten",
        "six to ten",
        'presentation = "list"',
        'presentation = "explained"',
    )
    assert "changed while you had it open" in reading.send().page.text
    late = Person(link, gender="undisclosed", note='=1+1, "café"').until(RECOMMENDATIONS)
    assert "First places follow interests" in late.page.text and "point here" in late.page.text
    assert "&lt;i&gt;Anything else?" in late.send().page.text
    assert "note" not in early.until("step-6").form.offered
    late.until(), early.until()

    study.edit("[consent]", "[consnet]")
    assert "six to ten" in Person(link).open().page.text
    people = study.export()["participants"]
    assert people["protocol_version"].n_unique() == people["consent_version"].n_unique() == 2
    assert people["note"].to_list() == [None, '\'=1+1, "café"']
    assert (
        (study.folder.parent / "export/participants.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    )


def test_a_corrected_gender_drops_the_answer_that_depended_on_it(study):
    study.edit(
        '[[pages]]\nkind = "recommendations"',
        '[[pages]]\ntitle = "More"\n'
        '[[pages.questions]]\nid = "check"\nkind = "agreement"\ntext = "Pick 2"\nexpect = 2\n'
        '[[pages]]\nkind = "recommendations"',
    )
    person = Person(study.start(), check="3").until("step-4")
    as_woman, url = person.filled(), person.page.url
    assert person.open("step-1").send(gender="male").post(as_woman, url).at == "step-4"
    person.until("step-5").open("step-1")
    person.send(gender="non-binary").until()
    assert study.export()["participants"].select(
        "disparity_personal", "randomised", "attention_failed"
    ).rows() == [(None, "no", "1")]


def test_previews_create_nothing_and_a_second_person_sees_nothing_of_the_first(study):
    link = study.start()
    for _ in range(3):
        httpx.get(link + "?PROLIFIC_PID=abc"), httpx.head(link)
    assert study.export()["participants"].is_empty()

    first = Person(link, age="77").until("step-3")
    assert first.open().at == "step-3"  # a closed tab resumes
    stale, stale_url = first.filled(), first.page.url
    study.edit("lab_mode = false", "lab_mode = true")
    assert "agree_1" in first.open().form.offered
    assert first.open("step-1").at == ""
    first.answers["age"] = "20"
    assert first.send().form.checked == {}
    assert first.until("step-3").post(stale, stale_url).at == "step-3"
    assert first.open("step-4").at == "step-3"
    first.until()
    assert study.export()["participants"].select("age", "status").rows() == [
        ("77", "unfinished"),
        ("20", "finished"),
    ]


def test_an_id_in_the_link_refuses_a_second_run_and_earns_credit(study):
    study.edit(
        'completion_url = ""', 'completion_url = "https://example.edu/credit?survey_code={id}"'
    )
    link = study.start() + "?PROLIFIC_PID=007&STUDY_ID=s1"
    first, elsewhere = Person(link).until("step-3"), Person(link).open()
    assert elsewhere.send(code=first.code.lower()).at == "step-3"
    assert first.open("step-3").at == "continue"
    assert "was not saved" in first.page.text and "Go to the start" not in first.page.text
    sent = elsewhere.until().client.get(elsewhere.page.url.join("complete"), follow_redirects=False)
    assert sent.headers["Location"] == "https://example.edu/credit?survey_code=007"
    assert elsewhere.open().at == "done"
    assert "has been used" in Person(link).open().page.text
    assert Person(link.replace("007", "{{%25PROLIFIC_PID%25}}")).open().page.status_code == 400
    [ids] = [table for table in study.export().values() if "external_id" in table.columns]
    assert ids.select("external_id", "link_parameters").rows() == [("007", "STUDY_ID=s1")]


def test_withdrawal_erases_and_the_raffle_keeps_no_order(study):
    study.edit("raffle = false", "raffle = true")
    link = study.start()
    people = [Person(f"{link}?id=secret-{name}").until() for name in ("zed", "amy", "kim")]
    for person, name in zip(people, ("zed", "amy", "kim"), strict=True):
        entry, url = person.filled(address=f"{name}@example.edu"), person.page.url
        person.post(entry | {"address": "typo@example.edu"}, url).post(entry, url)
    assert sorted(study.run("raffle", "--winners", 3).stdout.split()) == [
        f"{name}@example.edu" for name in ("amy", "kim", "zed")
    ]
    study.run("raffle", "--winners", 4, fails=True)

    code = re.search(r'class="code">([^<]+)', people[0].page.text)[1]
    stranger = Person(link + "withdraw").open()
    assert "No answers have this code" in stranger.send(code="AAAA-AAAA-AAAA").page.text
    assert "are erased" in stranger.send(code=f" {code.lower()} ").page.text
    tables = study.export()
    assert (len(tables["participants"]), len(tables["ratings"]), tables["withdrawals"].item()) == (
        2,
        6,
        "1",
    )
    stored = b"".join(path.read_bytes() for path in study.folder.glob("study.sqlite3*"))
    assert b"@example.edu" not in stored
    assert b"secret-zed" not in stored and (b"secret-amy" in stored) != bool(
        study.env["DATABASE_URL"]
    )
    assert "example.edu" not in str([table.rows() for table in tables.values()])
    assert "127.0.0.1" not in study.server.log.read_text().split("Console")[1].partition("\n")[2]


def test_closing_the_cap_and_pilot_runs(study):
    study.edit("cap = 0", "cap = 3")
    link = study.start(workers=2)
    waiting = [Person(link).open() for _ in range(8)]
    with ThreadPoolExecutor(8) as pool:
        admitted = [person for person in pool.map(Person.send, waiting) if person.at == "step-1"]
    assert len(admitted) == 3

    study.edit("cap = 3", "cap = 0").run("close")
    assert "closed" in Person(link).open().page.text
    admitted[0].until()
    pilot = Person(re.search(r"http\S+pilot=\w+", study.server.log.read_text())[0]).until()
    assert "Pilot run" in pilot.open("leave").send().page.text
    assert Person(link + "?pilot=guess").open().page.status_code == 400
    study.run("open")
    Person(link).until("step-1")
    assert (len(study.export()["participants"]), len(study.export("--pilot")["participants"])) == (
        4,
        1,
    )
