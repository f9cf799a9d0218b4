"""The student app on loopback: the first page's weight, and requests a second. The client shares the same cores."""

import json
import random
import re
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

from measuring import percentile

from fairpath.advice.advising.return_link import asking_orders
from fairpath.advice.recommender import load_adviser

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from serving import serving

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


def main():
    rng, adviser = random.Random(0), load_adviser()
    order = asking_orders(adviser)[0]
    people = [
        {question.item: rng.randint(1, 5) for question in order.questions} for _ in range(REQUESTS)
    ]
    with serving("serve") as server:
        address = urlsplit(server.url).netloc
        connection = HTTPConnection(address)
        connection.request("GET", "/")
        assets = set(
            re.findall(
                r'(?:href|src)="\.(/static/[^"]+)"', connection.getresponse().read().decode()
            )
        )
        print(
            f"First page with its {len(assets)} assets: {sum(fetch(connection, p) for p in ['/', *assets]):,} bytes"
        )
        print(
            "POST /api/recommend:",
            load(address, [("/api/recommend", json.dumps({"answers": a})) for a in people]),
        )
        print(
            "GET /results:",
            load(address, [(f"/results?a={order.encode(a)}",) for a in people[:1000]]),
        )


if __name__ == "__main__":
    main()
