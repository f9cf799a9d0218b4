import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings
from playwright.sync_api import sync_playwright
from serving import serving
from students import file_server, publish

from fairpath.advice.datasets.synthetic import simulate

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    folder = Path(
        os.environ.get("FAIRPATH_DATA", Path(__file__).parents[2] / "shared/data")
    ).resolve()
    if not folder.is_dir():
        pytest.skip("the public data sets are not here; set FAIRPATH_DATA to their folder")
    return folder


@pytest.fixture(scope="session")
def raters():
    """Synthetic people with ratings in Q1 to Q16."""
    return simulate(people=2400, majors=12, items=16, seed=1).people


@pytest.fixture(scope="session")
def likers():
    return simulate(people=900, majors=6, items=400, likes=27_000, seed=2)


@pytest.fixture(scope="session")
def published(tmp_path_factory):
    """The address of the starter's app, in a subfolder of a plain file server."""
    folder = tmp_path_factory.mktemp("published")
    publish(folder / "our school/majors")
    with file_server(folder) as url:
        yield url + "our%20school/majors/"


@pytest.fixture(scope="session")
def app():
    """The starter's app, served."""
    with serving("serve", "--workers", 1) as server:
        yield server


@pytest.fixture
def cli(tmp_path):
    """Runs fairpath as a user would, in an empty folder. `fails=True` expects one clean error."""

    def run(*arguments, fails=False, env=None):
        done = subprocess.run(
            [sys.executable, "-m", "fairpath", *map(str, arguments)],
            cwd=tmp_path,
            capture_output=True,
            encoding="utf-8",
            env=os.environ | {"PYTHONUTF8": "1"} | (env or {}),
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert (done.returncode != 0) == fails, done.stderr
        return done

    return run


@pytest.fixture(scope="module")
def browser():
    found = next(
        filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
    )
    if not found:
        pytest.skip("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=found, args=["--disable-background-networking"]
        )
