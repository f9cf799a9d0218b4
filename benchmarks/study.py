"""32 simultaneous participants on loopback, in fairpath and in oTree, both on SQLite.

oTree pins its own libraries, so install it apart and pass its command:

    python -m venv otree-env && otree-env/bin/pip install otree
    python benchmarks/study.py "$PWD/otree-env/bin/otree"
"""

import json
import os
import random
import re
import signal
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlencode, urljoin, urlsplit

import polars as pl
from measuring import FAIRPATH, percentile, run
from otree_survey import write_project

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from serving import free_port, serving

AT_ONCE = 32
_INPUT, _ATTRIBUTE = re.compile(r"<input([^>]*)>"), re.compile(r'(name|type|value)="([^"]*)"')


def take_part(link, last_page, seed):
    """One person's times for each request. The client is spare, because it shares the cores with the server."""
    connection, chance, cookies, times = (
        HTTPConnection(urlsplit(link).netloc, timeout=120),
        random.Random(seed),
        {},
        [],
    )

    def fetch(url, data=None):
        headers = {
            "Cookie": "; ".join(map("=".join, cookies.items())),
            "Content-Type": "application/x-www-form-urlencoded",
        }
        start = time.perf_counter()
        connection.request(
            "POST" if data else "GET",
            urlsplit(url)._replace(scheme="", netloc="").geturl(),
            data,
            headers,
        )
        response = connection.getresponse()
        page = response.read().decode()
        times.append(time.perf_counter() - start)
        assert response.status < 400, page
        cookies.update(
            line.split(";")[0].split("=", 1) for line in response.headers.get_all("Set-Cookie", ())
        )
        return (
            fetch(urljoin(url, response.headers["Location"]))
            if response.status >= 300
            else (url, page)
        )

    url, page = fetch(link)
    for _ in range(7):
        offered = {}
        for tag in _INPUT.findall(page):
            found = dict(_ATTRIBUTE.findall(tag))
            usual = {"checkbox": "on"}.get(found.get("type"), "21")
            offered.setdefault(found.get("name", "_"), []).append(found.get("value") or usual)
        if "<select" in page:
            offered["major"] = ["Nursing"]
        url, page = fetch(
            url, urlencode({name: chance.choice(values) for name, values in offered.items()})
        )
    assert last_page in url, url
    return times


def load(name, link, last_page, people):
    start = time.perf_counter()
    with ThreadPoolExecutor(AT_ONCE) as pool:
        times = [
            t
            for one in pool.map(lambda seed: take_part(link, last_page, seed), range(people))
            for t in one
        ]
    rate = people / (time.perf_counter() - start)
    print(
        f"{name}: {people} people, {rate:.1f} a second, p99 of requests {percentile(times, 0.99):.2f} s"
    )
    return rate


def ours(folder, people=480):
    run(*FAIRPATH, "study", "init", folder / "study")
    with serving("study", "serve", folder / "study") as server:
        rate = load("fairpath", server.url, "done", people)
    # The server was killed without warning, so whatever is here was committed.
    run(*FAIRPATH, "study", "export", folder / "study", "-o", folder / "export")
    print(
        f"  finished in the export: {len(pl.read_csv(folder / 'export/participants.csv').filter(status='finished'))}"
    )
    return rate


def theirs(folder, otree, people=128):
    write_project(folder)
    port = free_port()
    environment = os.environ | {
        "OTREE_PRODUCTION": "1",
        "PATH": f"{Path(otree).parent}{os.pathsep}{os.environ['PATH']}",
    }
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    server = subprocess.Popen(
        [otree, "prodserver", f"127.0.0.1:{port}"],
        cwd=folder,
        env=environment,
        start_new_session=True,
        **quiet,
    )
    try:
        for _ in range(100):
            with suppress(ConnectionError):
                connection = HTTPConnection("127.0.0.1", port)
                connection.request(
                    "POST",
                    "/api/sessions",
                    json.dumps({"session_config_name": "survey", "num_participants": people}),
                )
                link = json.load(connection.getresponse())["session_wide_url"]
                return load("oTree", link, "Debriefing", people)
            time.sleep(0.2)
        sys.exit("oTree did not start.")
    finally:
        os.killpg(server.pid, signal.SIGKILL)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        rate = ours(Path(scratch))
        if sys.argv[1:]:
            print(f"Ratio: {rate / theirs(Path(scratch, 'otree'), sys.argv[1]):.1f}")
