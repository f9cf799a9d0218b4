"""A model of the whole visit: three people share two browsers, at home and in a lab.

The model knows who owns each run and what they last sent. Every page is checked against it, and
at the end so is the export.
"""

import html
import itertools
import re
from collections import Counter
from dataclasses import dataclass, field
from random import Random

from participants import Person

TRIALS, MOVES = 10, 50
NOTES = ("first", "middle", "last")
NOTE = 'id = "{}"\nkind = "text"\ntext = "Say"\n[[pages.questions]]\n'
STAFF = """
id = "staff"
text = "Do you work here?"
choices = { yes = "Yes", no = "No" }
show_if = { question = "open", answers = ["no"] }
[[pages.questions]]
"""
SCREEN_OUT = '[[screen_outs]]\nquestion = "staff"\nanswers = ["yes"]\n'
PAGES = ("consent", "leave", "withdraw", "continue", "done", *(f"step-{n}" for n in range(1, 8)))


@dataclass(eq=False)
class Human:
    id: str | None
    is_staff: bool
    runs: list = field(default_factory=list)  # those whose code they know


@dataclass(eq=False)
class Run:
    human: Human
    id: str | None
    code: str
    answers: dict = field(default_factory=dict)
    majors: tuple = ()
    status: str = "unfinished"


class Seat(Person):
    """A browser, whose history and tabs outlast whoever is sitting at it."""

    def __init__(self, link, sitter):
        super().__init__(link)
        self.sitter, self.run, self.history, self.tabs = sitter, None, [], []


class World:
    def __init__(self, link, trial, in_lab, runs, met):
        self.link, self.in_lab, self.runs, self.met = link, in_lab, runs, met
        self.chance, self.numbers = Random(trial), itertools.count()
        ids = (f"id-{trial}-a", f"id-{trial}-b", None)
        self.humans = [Human(id, (trial + at) % 3 == 0) for at, id in enumerate(ids)]
        self.seats = [Seat(link, human) for human in self.humans[:2]]
        self.written = {}  # each note's writer
        for seat in self.seats:
            self.open_link(seat)
        self.decline(self.seats[0])

    def play(self):
        weights = {
            self.answer: 9,
            self.step_back: 3,
            self.make_mistake: 1,
            self.browse: 3,
            self.use_old_tab: 3,
            self.open_link: 1,
            self.try_anothers_id: 1,
            self.hand_over: 2,
            self.use_code: 1,
            self.change_browser: 1,
            self.decline: 1,
            self.withdraw: 0.3,
        }
        for move in self.chance.choices(list(weights), list(weights.values()), k=MOVES):
            move(self.chance.choice(self.seats))

    def look(self, seat, typed_id=None):
        """What must hold of every page."""
        page, run = seat.page, seat.run
        assert page.status_code == 200, page.text
        assert seat.code in (None, run and run.code), "a code that this browser does not own"
        assert seat.code or not seat.at.startswith(("step", "done"))
        for note in re.findall(r"note-\d+", page.text):
            assert self.written[note] is seat.sitter and run, "another's answer"
        if self.in_lab:
            others = {human.id for human in self.humans} - {seat.sitter.id, typed_id, None}
            assert not any(id in page.text + str(page.url) for id in others), "another's id"
        if majors := re.findall(r'rated">\s*<h2>(.*?)</h2>', page.text):
            majors = tuple(map(html.unescape, majors))
            assert run.majors in ((), majors)
            run.majors = majors
        if seat.at == "done":
            run.status = "screened_out" if run.human.is_staff else "finished"
            assert ("other participants" in page.text) == run.human.is_staff
        seat.history.append(page.url)

    def open_link(self, seat, id=None):
        id = id or seat.sitter.id
        if self.in_lab or (seat.run and id not in (None, seat.run.id)):
            seat.run = None
        seat.link = f"{self.link}?id={id}" if id else self.link
        self.look(seat.open(), id)
        assert seat.code == (seat.run and seat.run.code)
        if not seat.run:
            is_used = id is not None and any(run.id == id for run in self.runs)
            assert list(seat.form.offered) == (["code"] if is_used else ["agree_1", "agree_2"])

    def try_anothers_id(self, seat):
        others = [run for run in self.runs if run.id and run.human is not seat.sitter]
        if others:
            run = self.chance.choice(others)
            self.open_link(seat, run.id)
            self.open_link(seat)

    def hand_over(self, seat, to=None):
        way = self.chance.choice(("link", "closing", "not you") if self.in_lab else ("not you",))
        if way == "not you" and seat.run:
            seat.open("leave").send()
            assert "agree_1" in seat.form.offered and "id-" not in str(seat.page.url)
        elif way == "closing":
            seat.client.cookies.jar.clear_session_cookies()
        seat.run, seat.sitter = None, to or self.chance.choice(self.humans)
        if way == "closing":
            self.browse(seat)
        self.open_link(seat)

    def filled(self, seat, **changes):
        notes = {name: f"note-{next(self.numbers)}" for name in NOTES}
        self.written |= dict.fromkeys(notes.values(), seat.sitter)
        seat.answers |= notes | {"staff": "yes" if seat.sitter.is_staff else "no"}
        return seat.filled(**changes)

    def on_a_step(self, seat):
        if seat.run and not seat.at.startswith("step"):
            self.look(seat.open("step-99"))
        return seat.run and seat.at.startswith("step")

    def answer(self, seat):
        if not seat.run:
            self.open_link(seat)
            if "agree_1" in seat.form.offered:
                seat.tabs.append((None, seat.filled(), seat.page.url))
                seat.post(*seat.tabs[-1][1:])
                seat.run = Run(seat.sitter, seat.sitter.id, seat.code)
                self.runs.append(seat.run)
                seat.sitter.runs.append(seat.run)
                self.look(seat)
        for _ in range(self.chance.randint(0, 3)):
            if not self.on_a_step(seat):
                break
            seat.tabs.append((seat.run, self.filled(seat), seat.page.url))
            self.send(seat, *seat.tabs[-1])
            self.look(seat)

    def send(self, seat, run, data, url):
        """A form counts only for the run that it was made for, while its page is open to change."""
        is_late = run.majors and "last" not in data and "accept_1" not in data
        counts = run is seat.run and run.status == "unfinished" and not is_late
        counts = counts and seat.client.get(url).url == url
        seat.post(data, url)
        if counts:
            run.answers |= {name: data[name] for name in (*NOTES, "accept_1") if name in data}

    def step_back(self, seat):
        """By the page's own button, after changing an answer on a page that was complete."""
        if self.on_a_step(seat):
            furthest = seat.client.get(seat.page.url.join("step-99")).url.path
            self.look(seat.open(f"step-{self.chance.randint(1, int(furthest[-1]))}"))
            data, is_complete = self.filled(seat), seat.page.url.path != furthest
            self.look(seat.post(data, seat.page.url.join("?back")))
            if is_complete:
                seat.run.answers |= {n: data[n] for n in (*NOTES, "accept_1") if n in data}
                self.met.add("correction")

    def make_mistake(self, seat):
        if self.on_a_step(seat) and "gender" in seat.form.offered:
            data = self.filled(seat, age="2")
            self.look(seat.post(data))
            assert seat.page.request.method == "GET" and seat.form.checked["first"] == data["first"]

    def browse(self, seat):
        """Back, reload, the history, and typed addresses."""
        typed = [seat.page.url.join(page) for page in self.chance.sample(PAGES, 2)]
        for url in [*seat.history[: -self.chance.randint(2, 12) : -1], *typed]:
            seat.open(url)
            if self.in_lab and seat.page.history and url.path in ("/", "/declined"):
                seat.run = None  # an earlier sitting's address starts afresh
            elif url.path == "/" and seat.run and url.params.get("id") not in (None, seat.run.id):
                seat.run = None
            self.look(seat)

    def use_old_tab(self, seat):
        if not seat.tabs:
            return
        run, data, url = self.chance.choice(seat.tabs)
        if run:
            self.met.add(("own tab", "another's tab")[run is not seat.run])
            self.send(seat, run, data, url)
        elif seat.run and seat.run.answers:
            seat.post(data, url)
        else:
            return
        self.look(seat)

    def use_code(self, seat):
        if not seat.run and seat.sitter.runs:
            run = self.chance.choice(seat.sitter.runs)
            seat.resume(run.code)
            if run.status != "withdrawn":
                self.drop(run)
                seat.run = run
                self.met.add("code")
            assert seat.code == (seat.run and run.code)
            self.look(seat)

    def change_browser(self, seat):
        self.hand_over(seat, to=self.seats[self.seats.index(seat) - 1].sitter)
        self.use_code(seat)

    def drop(self, run):
        for seat in self.seats:
            if seat.run is run:
                seat.run = None

    def decline(self, seat):
        if seat.run:
            return
        self.open_link(seat)
        if found := re.search(r'href="(declined[^"]*)', seat.page.text):
            self.look(seat.open(html.unescape(found[1])))
            assert "Nothing about you has been stored" in seat.page.text
            self.met.add("declining")
            if self.in_lab:  # the next person presses Back before opening the link
                seat.sitter = self.humans[self.humans.index(seat.sitter) - 1]
                for url in seat.history[-2:]:
                    self.look(seat.open(url))

    def withdraw(self, seat):
        if seat.sitter.runs:
            run = self.chance.choice(seat.sitter.runs)
            assert "are erased" in seat.open("withdraw").send(code=run.code).page.text
            run.status = "withdrawn"
            self.drop(run)


def test_each_run_has_one_owner_and_the_export_is_what_they_sent(study):
    for note, before in zip(NOTES, ("age", "stereotype", "use_again"), strict=True):
        study.edit(f'\nid = "{before}"', f'\n{NOTE.format(note)}id = "{before}"')
    study.edit('\nid = "middle"', f'{STAFF}id = "middle"', "[scales]", SCREEN_OUT + "[scales]")
    link, at_home, runs = study.start(), study.file.read_text(), []
    met = set()
    for trial in range(TRIALS):
        in_lab = trial % 2 == 1
        study.file.write_text(at_home.replace("lab_mode = false", f"lab_mode = {in_lab}".lower()))
        World(link, trial, in_lab, runs, met).play()

    with_ids = [run for run in runs if run.id]
    pages = (Person(f"{link}?id={run.id}").open().page.text for run in with_ids)
    assert len({re.sub(r'value="[^"]*"', "", page) for page in pages}) == 1
    assert {run.status for run in with_ids} == {
        "unfinished",
        "finished",
        "screened_out",
        "withdrawn",
    }
    assert met == {"correction", "own tab", "another's tab", "code", "declining"}

    tables = study.export()
    ids = dict(tables["ids"].select("participant", "external_id").rows())
    accepted = dict(tables["ratings"].filter(rank="1").select("participant", "accept").rows())
    exported = Counter(
        (
            ids.get(row["id"]),
            row["status"],
            *(row[note] for note in NOTES),
            accepted.get(row["id"]),
            tuple(tables["shown"].filter(participant=row["id"])["major"]),
        )
        for row in tables["participants"].iter_rows(named=True)
    )
    assert exported == Counter(
        (run.id, run.status, *map(run.answers.get, (*NOTES, "accept_1")), run.majors)
        for run in runs
        if run.status != "withdrawn"
    )
