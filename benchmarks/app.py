"""The student app: publishing, a first visit, a changed answer, and the API beside bare Django.

The client shares the server's cores.
"""

import gzip
import json
import random
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

from measuring import percentile
from playwright.sync_api import sync_playwright

from fairpath.advice.advising.return_link import asking_orders
from fairpath.advice.recommender import load_adviser

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from serving import PHONE, free_port, serving
from students import CARDS, file_server, publish

BARE_DJANGO = """
import django
from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler
from django.http import JsonResponse
from django.urls import path
from fairpath.web.gateway import Gateway

settings.configure(ROOT_URLCONF=__name__, ALLOWED_HOSTS=["*"])
django.setup()
urlpatterns = [path("api/recommend", lambda request: JsonResponse({}))]
application = Gateway(WSGIHandler())
"""
# From a tap to the end of the layout that shows its list.
CHANGE = """async (at) => {
    await new Promise((resolve) => setTimeout(resolve, 300));
    const start = performance.now();
    document.querySelectorAll("#marks .toggle")[at].click();
    const link = document.querySelector(".address");  // it is written after the cards
    await new Promise((resolve) => new MutationObserver(resolve).observe(link, {childList: true}));
    document.body.getBoundingClientRect();
    return performance.now() - start;
}"""
CLIENTS, REQUESTS = 8, 4_000


def fetch(connection, path, body=None):
    connection.request("POST" if body else "GET", path, body, {"Accept-Encoding": "gzip"})
    response = connection.getresponse()
    content = response.read()
    assert response.status == 200, content
    return len(content) + len(str(response.headers))


def load(address, requests):
    def client(share):
        connection, times = HTTPConnection(address), []
        for request in share:
            start = time.perf_counter()
            fetch(connection, *request)
            times.append(time.perf_counter() - start)
        return times

    start = time.perf_counter()
    with ThreadPoolExecutor(CLIENTS) as pool:
        times = [
            t
            for some in pool.map(client, (requests[n::CLIENTS] for n in range(CLIENTS)))
            for t in some
        ]
    return f"{len(times) / (time.perf_counter() - start):,.0f} a second, p99 {1000 * percentile(times, 0.99):.0f} ms"


def first_visit(browser, url, locale):
    """Every file up to the results, each compressed with gzip."""
    page, asked = browser.new_page(viewport=PHONE, locale=locale), set()
    page.on("request", lambda request: asked.add(request.url))
    page.goto(url)
    page.click("#steps:not([inert]) .tile")
    page.click(".tray .button")
    page.wait_for_selector(CARDS)
    return sum(len(gzip.compress(page.request.get(one).body(), 6)) for one in asked)


def changed_answer(browser, url):
    page = browser.new_page(viewport=PHONE)
    page.goto(url)
    page.wait_for_selector(CARDS)
    page.context.new_cdp_session(page).send("Emulation.setCPUThrottlingRate", {"rate": 4})
    times = [page.evaluate(CHANGE, at % 5) for at in range(30)]
    return f"median {percentile(times, 0.5):.0f} ms, p90 {percentile(times, 0.9):.0f} ms"


def bare_django(folder, requests):
    Path(folder, "bare.py").write_text(BARE_DJANGO)
    port = free_port()
    options = f"--interface rsgi --workers 2 --no-ws --no-log --port {port} bare:application"
    with subprocess.Popen(
        [sys.executable, "-m", "granian", *options.split()], cwd=folder
    ) as server:
        try:
            for _ in range(100):
                time.sleep(0.3)
                with suppress(OSError):
                    load(f"127.0.0.1:{port}", requests[:200])
                    break
            return load(f"127.0.0.1:{port}", requests)
        finally:
            server.terminate()


def main():
    rng, order = random.Random(0), asking_orders(load_adviser())[0]
    people = [{asked.item: rng.randint(1, 5) for asked in order.questions} for _ in range(REQUESTS)]
    marks = {"coding": 2, "art": 1, "animals": 2, "law": 1, "music": 2}
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        publish(folder)
        print(f"publish: {time.perf_counter() - start:.1f} s")
        with file_server(folder) as url, sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            for locale in ("en", "es"):
                print(f"First visit ({locale}): {first_visit(browser, url, locale):,} bytes")
            for name, answers in (("marks alone", {}), ("with 48 answers", people[0])):
                link = f"{url}results/#a={order.encode(answers, marks=marks)}"
                print(f"A changed mark, {name}, CPU slowed 4 times:", changed_answer(browser, link))

        requests = [("/api/recommend", json.dumps({"answers": answers})) for answers in people]
        with serving("serve") as server:
            load(urlsplit(server.url).netloc, requests[:200])
            print("POST /api/recommend:", load(urlsplit(server.url).netloc, requests))
        print("Bare Django:", bare_django(folder, requests))


if __name__ == "__main__":
    main()
