"""Timing whole processes, with their peak memory."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

DATA = Path(os.environ.get("FAIRPATH_DATA", "../shared/data"))
FAIRPATH = (sys.executable, "-m", "fairpath")
PAPER_SIZE = {"people": 16_619, "items": 143_303, "likes": 3_500_000, "majors": 1_380}

# A child starts with its parent's peak memory, so a small go-between launches the command and reports on it.
_LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float

    def __str__(self):
        return f"{self.seconds:.2f} s, {self.megabytes:,.0f} MB"


def run(*command, repeats=1, env=None):
    """The cost of the median run."""
    costs = []
    for _ in range(repeats):
        launch = [sys.executable, "-c", _LAUNCHER, *map(str, command)]
        done = subprocess.run(launch, capture_output=True, text=True, env=os.environ | (env or {}))
        if done.returncode:
            sys.exit(done.stderr)
        seconds, kilobytes = map(float, done.stdout.split())
        costs.append(Cost(seconds, kilobytes / 1024))
    return sorted(costs, key=lambda cost: cost.seconds)[repeats // 2]


def median_seconds(call, repeats=5):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return sorted(times)[repeats // 2]


def percentile(values, share):
    return sorted(values)[min(len(values) - 1, int(share * len(values)))]
