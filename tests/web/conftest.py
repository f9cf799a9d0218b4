import os
import shutil
import subprocess
import tempfile
import uuid
from contextlib import ExitStack
from pathlib import Path

import polars as pl
import pytest
from serving import free_port, nginx, serving

from fairpath.study.folder import create_study


@pytest.fixture(scope="session")
def postgresql():
    """A cluster of our own, on loopback. Gives a function that makes an empty database in it."""
    psycopg = pytest.importorskip("psycopg", reason="psycopg is not installed")
    initdb = shutil.which("initdb") or max(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None
    )
    if not initdb:
        pytest.skip("PostgreSQL is not installed")
    user = (
        "postgres" if hasattr(os, "geteuid") and os.geteuid() == 0 else None
    )  # it refuses to run as root
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [Path(initdb).with_name(program), "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        port = free_port()
        run("initdb", "--auth=trust", "--username=test", "--encoding=UTF8", "--no-sync")
        run("pg_ctl", "-l", f"{folder}/log", "-o", f"-h 127.0.0.1 -p {port} -k {folder}", "start")

        def new_database():
            name, address = f"study_{uuid.uuid4().hex}", f"postgresql://test@127.0.0.1:{port}"
            with psycopg.connect(f"{address}/postgres", autocommit=True) as connection:
                connection.execute(f"CREATE DATABASE {name}")
            return f"{address}/{name}"

        yield new_database
        run("pg_ctl", "-m", "immediate", "stop")


class RunningStudy:
    def __init__(self, folder, cli, env, stack):
        self.folder, self.cli, self.env, self.stack = folder, cli, env, stack
        self.file = create_study(folder)

    def edit(self, *pairs):
        text = self.file.read_text()
        for old, new in zip(pairs[::2], pairs[1::2], strict=True):
            assert old in text
            text = text.replace(old, new, 1)
        self.file.write_text(text)
        return self

    def start(self, *options, port=None, workers=1):
        options += ("--workers", workers)
        self.server = self.stack.enter_context(
            serving("study", "serve", self.folder, *options, port=port, env=self.env)
        )
        return self.server.url

    def start_behind_nginx(self):
        if not (shutil.which("nginx") and shutil.which("openssl")):
            pytest.skip("nginx or openssl is not installed")
        port = free_port()
        public = f"https://127.0.0.1:{port}/study/"
        self.stack.enter_context(nginx(port, self.start("--public-url", public)))
        return public

    def run(self, command, *options, fails=False, **env):
        return self.cli("study", command, self.folder, *options, fails=fails, env=self.env | env)

    def export(self, *options):
        output = self.folder.parent / ("pilot-export" if "--pilot" in options else "export")
        self.run("export", "-o", output, *options)
        return {path.stem: pl.read_csv(path, infer_schema=False) for path in output.glob("*.csv")}


@pytest.fixture(params=["sqlite", "postgresql"])
def study(request, tmp_path, cli):
    url = request.getfixturevalue("postgresql")() if request.param == "postgresql" else ""
    with ExitStack() as stack:
        yield RunningStudy(tmp_path / "study", cli, {"DATABASE_URL": url}, stack)
