"""The commands and code in the README and the guides, run as a reader would."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import chdir
from pathlib import Path

import httpx
import pytest
from serving import serving

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"```(sh|python)\n(.*?)```", re.S)
PAGES = [
    page
    for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))
    if BLOCK.search(page.read_text("utf-8"))
]


@pytest.mark.skipif(not shutil.which("bash"), reason="the examples are written for a POSIX shell")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_example_runs(page, tmp_path):
    environment = {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "DATABASE_URL": "",
    }
    for language, block in BLOCK.findall(page.read_text("utf-8")):
        for example in [block] if language == "python" else block.splitlines():
            if "bin/pytest" in example:  # CI runs that line itself
                continue
            example = (
                example.rpartition(" && ")[2].removeprefix(".venv/bin/")
                if "-m venv" in example
                else example
            )
            if re.match(r"fairpath (study )?serve", example):
                with (
                    chdir(tmp_path),
                    serving(*shlex.split(example, comments=True)[1:], env=environment) as server,
                ):
                    assert "<h1" in httpx.get(server.url).text
                continue
            command = [sys.executable if language == "python" else "bash", "-c", example]
            done = subprocess.run(
                command, cwd=tmp_path, env=os.environ | environment, capture_output=True, text=True
            )
            assert done.returncode == 0, f"{example}\n{done.stderr}"
