"""Driving the student app: on a plain file server, in Chromium and in Firefox."""

import json
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from pathlib import Path

import pytest
from playwright.sync_api import expect
from serving import PHONE, free_port
from websockets.sync.client import connect

from fairpath.advice.advising.return_link import asking_orders, decode

CARDS = ".majors .major h3"


def publish(folder, *options):
    command = [sys.executable, "-m", "fairpath", "publish", "-o", folder, *options]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@contextmanager
def file_server(folder):
    """Python's own, which knows nothing of the app. Gives its address."""

    class Quiet(SimpleHTTPRequestHandler):
        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


def visit(browser, url, viewport=PHONE, **options):
    page = browser.new_page(viewport=viewport, **options)
    page.set_default_timeout(15_000)
    page.goto(url)
    return page


def expect_majors(page, majors):
    expect(page.locator(CARDS)).to_have_text(list(majors), timeout=15_000)


def link_on(page, adviser):
    return decode(asking_orders(adviser), page.url.rpartition("a=")[2])


def majors_for(adviser, answers=None, k=None, **options):
    return [one.major for one in adviser.advise(answers or {}, k, **options).recommendations]


def answer_pages(page, choice, pages):
    """Gives every question of some pages the same answer, by keyboard."""
    for _ in range(pages):
        progress = page.locator("#progress").inner_text()
        for radio in page.locator(f'.sheet [value="{choice}"]').all():
            radio.press("Space")
        page.keyboard.press("Enter")
        expect(page.get_by_text(progress, exact=True).locator("visible=true")).to_have_count(0)


class Firefox:
    """By WebDriver BiDi, since Playwright drives only its own build."""

    def __init__(self, socket):
        self._socket, self._ids = socket, count()
        self._send("session.new", capabilities={})
        self._context = self._send("browsingContext.create", type="tab")["context"]

    def _send(self, method, **parameters):
        number = next(self._ids)
        self._socket.send(json.dumps({"id": number, "method": method, "params": parameters}))
        while (reply := json.loads(self._socket.recv(60))).get("id") != number:
            pass
        assert reply["type"] == "success", reply
        return reply["result"]

    def goto(self, url):
        self._send("browsingContext.navigate", context=self._context, url=url, wait="complete")

    def evaluate(self, expression):
        target = {"context": self._context}
        found = self._send(
            "script.evaluate", expression=expression, target=target, awaitPromise=True
        )
        assert found["type"] == "success", found
        return found["result"].get("value")

    def wait_for(self, expression):
        deadline = time.monotonic() + 20
        while not (value := self.evaluate(expression)):
            assert time.monotonic() < deadline, expression
            time.sleep(0.05)
        return value

    def press(self, keys):
        keys = keys.replace("\t", "\ue004").replace("\n", "\ue007")
        actions = [{"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp")]
        source = {"type": "key", "id": "keyboard", "actions": actions}
        self._send("input.performActions", context=self._context, actions=[source])

    def tab_to(self, selector):
        for _ in range(120):
            if self.evaluate(f"document.activeElement.matches({json.dumps(selector)})"):
                return
            self.press("\t")
        raise AssertionError(f"Tab never reaches {selector}")


@contextmanager
def firefox():
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if not program:
        pytest.skip("Firefox is not on the PATH")
    port = free_port()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        log = Path(profile, "log")
        options = ["--headless", "--profile", profile, "--remote-debugging-port", str(port)]
        with (
            log.open("w") as output,
            subprocess.Popen([program, *options], stdout=output, stderr=output) as process,
        ):
            try:
                deadline = time.monotonic() + 60
                while "WebDriver BiDi listening" not in log.read_text():
                    assert process.poll() is None and time.monotonic() < deadline, log.read_text()
                    time.sleep(0.1)
                with connect(f"ws://127.0.0.1:{port}/session", proxy=None, max_size=None) as socket:
                    yield Firefox(socket)
            finally:
                process.terminate()
