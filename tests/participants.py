"""A participant over plain HTTP, who reads each page's form as a browser would."""

import random
import re
from html.parser import HTMLParser

import httpx


class Form(HTMLParser):
    """The first form on a page: its hidden values, and what each question offers."""

    def __init__(self, page):
        super().__init__()
        self.hidden, self.offered, self.checked, self._forms, self._select = {}, {}, {}, 0, None
        self.action = self._area = None
        self.feed(page)

    def handle_data(self, data):
        if self._area and data.strip():
            self.checked[self._area] = data.strip()

    def handle_endtag(self, tag):
        self._area = None

    def handle_starttag(self, tag, attributes):
        found = dict(attributes)
        self._forms += tag == "form"
        name, kind = found.get("name"), found.get("type")
        if self._forms != 1:
            return
        if tag == "form":
            self.action = found.get("action")
        elif tag == "select":
            self._select = name
        elif tag == "textarea":
            self.offered[name], self._area = [""], name
        elif tag == "option" and found.get("value"):
            self.offered.setdefault(self._select, []).append(found["value"])
        elif tag == "input" and kind == "hidden":
            self.hidden[name] = found.get("value", "")
        elif tag == "input" and name:
            usual = {"checkbox": "on", "number": "21"}.get(kind, "")
            is_choice = kind in ("radio", "checkbox")
            offer = found.get("value", usual) if is_choice else usual
            self.offered.setdefault(name, []).append(offer)
            if "checked" in found or (not is_choice and found.get("value")):
                self.checked[name] = found.get("value")


class Person:
    def __init__(self, link, seed=0, verify=False, **answers):
        self.link, self.answers, self.chance = (
            link,
            {"gender": "female", "open": "no"} | answers,
            random.Random(seed),
        )
        self.client = httpx.Client(
            follow_redirects=True, timeout=60, verify=verify, trust_env=False
        )
        self.page = None

    @property
    def at(self):
        return self.page.url.path.rsplit("/", 1)[-1]

    @property
    def form(self):
        return Form(self.page.text)

    @property
    def code(self):
        """The private code on this page, if it shows one."""
        found = re.search(r'class="code">([^<]+)', self.page.text)
        return found and found[1]

    def press(self, action, **changes):
        """Send the form by a button with a formaction."""
        assert f'formaction="{action}"' in self.page.text
        return self.post(self.filled(**changes), self.page.url.join(action))

    def open(self, address=None):
        self.page = self.client.get(self.link if address is None else self.page.url.join(address))
        return self

    def filled(self, **changes):
        form = self.form
        chosen = {
            name: self.answers.get(name, self.chance.choice(values))
            for name, values in form.offered.items()
        }
        return {
            name: value
            for name, value in (form.hidden | chosen | changes).items()
            if value is not None
        }

    def post(self, data, url=None):
        url = url or self.page.url
        self.page = self.client.post(
            url, data=data, headers={"Origin": f"{url.scheme}://{url.netloc.decode()}"}
        )
        return self

    def send(self, **changes):
        action = self.form.action
        return self.post(self.filled(**changes), action and self.page.url.join(action))

    def resume(self, code):
        if self.page is None:
            self.open()
        return self.open("continue").send(code=code)

    def until(self, page="done"):
        if self.page is None:
            self.open()
        for _ in range(20):
            if self.at == page:
                return self
            assert self.send().page.is_success, self.page.text
        raise AssertionError(f"Never reached {page}: {self.page.text}")
