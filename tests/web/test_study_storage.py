"""A study never loses answers in silence: to a missing database, a full disk or a pilot's export."""

import sys
from pathlib import Path

import httpx
import pytest
from participants import Person

on_sqlite = pytest.mark.parametrize("study", ["sqlite"], indirect=True)


@on_sqlite
def test_pilot_runs_do_not_replace_a_real_export(study):
    Person(study.start()).until()
    study.export()
    real = study.folder.parent / "export"
    before = {path: path.read_bytes() for path in real.iterdir()}
    assert "another folder" in study.run("export", "--pilot", "-o", real, fails=True).stderr
    assert {path: path.read_bytes() for path in real.iterdir()} == before

    for _ in range(2):
        study.run("export", "--pilot", "-o", "reused")
    study.run("export", "-o", "reused")
    study.run("export", "--pilot", "-o", "reused", fails=True)


@on_sqlite
@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot delete an open file")
def test_a_deleted_database_is_an_error_and_is_not_made_anew(study):
    link = study.start()
    person = Person(link).until("step-2")
    (database := study.folder / "study.sqlite3").unlink()
    health = httpx.get(link + "health")
    assert health.status_code == 503 and "deleted" in health.json()["problem"]
    assert person.send().page.status_code == 503
    study.server.kill()
    assert "missing or empty" in study.run("export", "-o", "x", fails=True).stderr
    assert not database.exists()


@pytest.mark.parametrize("study", ["postgresql"], indirect=True)
def test_an_emptied_postgresql_database_is_an_error(study):
    import psycopg

    link = study.start()
    assert httpx.get(link + "health").status_code == 200
    with psycopg.connect(study.env["DATABASE_URL"]) as database:
        database.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
    assert httpx.get(link + "health").status_code == 503
    assert "missing or empty" in study.run("export", "-o", "x", fails=True).stderr


@on_sqlite
@pytest.mark.skipif(sys.platform != "linux", reason="It limits a running process, as Linux can")
def test_a_study_without_room_is_unhealthy_until_there_is_room_again(study):
    import resource

    link = study.start()
    person = Person(link).until("step-2")
    tasks = Path(f"/proc/{study.server.process.pid}/task")
    workers = [int(pid) for path in tasks.glob("*/children") for pid in path.read_text().split()]

    def limit_files_to(size):
        for worker in workers:
            resource.prlimit(worker, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    limit_files_to(0)
    assert httpx.get(link + "health").status_code == 503
    assert person.send().page.status_code == 500
    limit_files_to(resource.RLIM_INFINITY)
    assert httpx.get(link + "health").status_code == 200
    assert person.open("step-2").until().at == "done"
