"""What each released format stored still opens whole. All of it is synthetic."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import polars as pl
import pytest
from django.core.signing import TimestampSigner
from participants import Person
from polars.testing import assert_frame_equal
from serving import serving

import fairpath
from fairpath.study.protocol import fingerprint

HERE = Path(__file__).parent


@pytest.mark.parametrize(
    "path",
    sorted(HERE.glob("model-*/*.fairpath")),
    ids=lambda path: f"{path.parent.name}/{path.stem}",
)
def test_a_stored_model_gives_the_lists_that_it_always_did(path):
    model = fairpath.load(path)
    likes = None if model.model.scale else path.with_name("likes.csv")
    found = model.recommend(path.with_name("people.csv"), likes=likes).table.drop(
        "remark", strict=False
    )
    assert_frame_equal(found, pl.read_csv(path.with_suffix(".csv")), rel_tol=1e-3)


def place_cookie(folder, external_id, role):
    secret = (folder / "secret.key").read_text().strip()
    name = "place-" + fingerprint(f"study id {secret}")
    address = f"{(folder / 'study.sqlite3').resolve().as_uri()}?immutable=1"
    with closing(sqlite3.connect(address, uri=True)) as database:
        query = "select id from survey_participant where external_id = ?"
        [(person,)] = database.execute(query, [external_id])
    salt = f"django.http.cookies.v2:0:{name}"
    signer = TimestampSigner(key=f"django.http.cookies{secret}", salt=salt, fallback_keys=[])
    return name, signer.sign(f"{person}.{role}")


def test_a_study_of_the_first_format_exports_what_it_did_and_carries_on(cli, tmp_path):
    stored = HERE / "study-1"
    shutil.copytree(stored / "folder", tmp_path / "study")
    sqlite = {"DATABASE_URL": ""}
    cli("study", "export", "study", "-o", "export", env=sqlite)
    for name in ("ratings.csv", "participants.csv"):
        expected = pl.read_csv(stored / name, infer_schema=False)
        found = pl.read_csv(tmp_path / "export" / name, infer_schema=False)
        if name == "participants.csv":
            ids = pl.read_csv(tmp_path / "export/ids.csv", infer_schema=False)
            found = found.join(
                ids, left_on="id", right_on=ids.columns[0], how="left", maintain_order="left"
            )
        assert_frame_equal(found.select(expected.columns), expected)
    with serving("study", "serve", tmp_path / "study", env=sqlite) as server:
        by_id = Person(server.url + "?id=synthetic-unfinished").open()
        assert "has been used" in by_id.page.text and by_id.code is None

        # The browser in which the run began still holds the first format's cookie.
        owner = Person(server.url)
        owner.client.cookies.set(*place_cookie(stored / "folder", "synthetic-unfinished", "0"))
        assert owner.open().at == "step-3" and owner.code
        assert "gender" in owner.open("step-1").form.checked
        assert by_id.send(code=owner.until("step-4").code).until().code
        assert owner.open().code is None
    assert cli("study", "raffle", "study", env=sqlite).stdout.strip() == "synthetic@example.org"


def assert_same_version_and_arms(stored, export):
    before, after = (pl.read_csv(folder / "participants.csv") for folder in (stored, export))
    newcomer = after.row(-1, named=True)
    assert newcomer["id"] not in before["id"] and newcomer["status"] == "finished"
    assert newcomer["protocol_version"] == before["protocol_version"][-1]
    assert newcomer["model_version"] in before["model_version"]


def test_a_study_of_the_second_format_exports_what_it_did_and_carries_on(cli, tmp_path):
    """Two people finished, one withdrew, one was screened out and one is midway."""
    stored, sqlite = HERE / "study-2", {"DATABASE_URL": ""}
    withdrawn_code, unfinished_code = "23FN-ZVFF-TW6B", "2JAS-3K6Y-5HKQ"
    shutil.copytree(stored / "folder", tmp_path / "study")
    cli("study", "export", "study", "-o", "export", env=sqlite)
    for name in ("ratings", "participants", "ids", "shown", "page_times", "withdrawals"):
        expected = pl.read_csv(stored / f"{name}.csv", infer_schema=False)
        found = pl.read_csv(tmp_path / f"export/{name}.csv", infer_schema=False)
        assert_frame_equal(found.select(expected.columns), expected)
    with serving("study", "serve", tmp_path / "study", env=sqlite) as server:
        for role, page in (("guest", ""), ("owner", "step-3")):
            earlier = Person(server.url)
            cookie = place_cookie(stored / "folder", "synthetic-unfinished", f"{role}.secret")
            earlier.client.cookies.set(*cookie)
            assert earlier.open().at == page
        midway = Person(server.url + "?id=synthetic-unfinished").open().send(code=unfinished_code)
        assert midway.at == "step-3" and midway.until().page.is_success
        consent = Person(server.url + "?id=synthetic-new").open().form.offered
        assert consent
        Person(server.url + "?id=synthetic-newcomer").until()
        for ended in ("finished", "withdrawn", "screened-out"):
            assert Person(f"{server.url}?id=synthetic-{ended}").open().form.offered != consent
        for code in (withdrawn_code, unfinished_code):
            page = Person(server.url + "withdraw").open().send(code=code).page
            assert "No answers have this code" not in page.text and "erased" in page.text
    cli("study", "export", "study", "-o", "later", env=sqlite)
    assert pl.read_csv(tmp_path / "later/withdrawals.csv").item() == 2
    assert_same_version_and_arms(stored, tmp_path / "later")
    assert cli("study", "raffle", "study", env=sqlite).stdout.strip() == "synthetic@example.org"


def test_a_study_of_the_third_format_exports_what_it_did_and_carries_on(cli, tmp_path):
    """Three people finished, one at each level. One changed browser, and is midway."""
    stored, sqlite = HERE / "study-3", {"DATABASE_URL": ""}
    shutil.copytree(stored / "folder", tmp_path / "study")
    with serving("study", "serve", tmp_path / "study", "--workers", 1, env=sqlite) as server:
        assert Person(server.url).resume("J5DF-PHZV-RDHT").at == "step-4"
        Person(server.url).until()
    cli("study", "export", "study", "-o", "export", env=sqlite)
    for name in ("ratings", "participants", "ids", "shown"):
        expected = pl.read_csv(stored / f"{name}.csv", infer_schema=False)
        found = pl.read_csv(tmp_path / f"export/{name}.csv", infer_schema=False)
        assert_frame_equal(found.select(expected.columns).head(len(expected)), expected)
    assert_same_version_and_arms(stored, tmp_path / "export")
