"""Erasing a run, the little that is remembered of it, and leaving no copy in SQLite's files.

Deleting is not enough, even with secure_delete: the log keeps old pages, and a page keeps scraps
of rows that have moved. So the database is rebuilt from its live rows, and the log emptied.
"""

import logging
import sqlite3
import threading
import time
from contextlib import closing
from dataclasses import dataclass

from django.db import connection, transaction
from django.db.models import F

from fairpath.web.survey.cookies import digest
from fairpath.web.survey.models import Participant, Spent, Study, stored_code
from fairpath.web.survey.versions import edition

_BUSY_SECONDS = 0.05  # the longest that a writer is held up by our waiting for a reader
_PATIENCE_SECONDS = 3
_PAUSE_SECONDS = 0.1
_RETRY_SECONDS = 2
_scrubbing, _retrying = threading.Lock(), threading.Lock()


@dataclass(frozen=True)
class Erased:
    is_scrubbed: bool  # no copy is left in the database's files
    debriefing: str  # the version whose debriefing is owed, if they saw recommendations
    arm: str  # if the debriefing is an arm's own
    person: Participant | None  # forgotten after the first time


def has_withdrawn(external_id: str) -> bool:
    return Spent.objects.filter(id=digest("spent id", external_id)).exists()


def withdraw(typed: str) -> Erased | None:
    """None if no run ever had this code."""
    code = stored_code(typed)
    with transaction.atomic():
        study = Study.objects.select_for_update().get()
        if person := Participant.objects.select_for_update().filter(withdrawal_code=code).first():
            _erase(person)
            study.refresh_from_db()
        spent = Spent.objects.filter(id=digest("spent code", code)).first()
    if spent is None:
        return None
    return Erased(scrub(study.erasures), spent.debriefing, spent.arm, person)


def _erase(person: Participant) -> None:
    owed = person.version_id if person.arm else ""
    with_own_text = [arm.name for arm in edition(person.version_id).protocol.arms if arm.debriefing]
    Spent.objects.create(
        id=digest("spent code", person.withdrawal_code),
        debriefing=owed,
        arm=person.arm if person.arm in with_own_text else "",
    )
    if person.external_id and not person.pilot:
        Spent.objects.create(id=digest("spent id", person.external_id))
    Study.objects.update(
        withdrawn=F("withdrawn") + int(not person.pilot), erasures=F("erasures") + 1
    )
    Participant.objects.filter(id=person.id).delete()


def scrub(erasure: int) -> bool:
    """Whether the files are now free of everything deleted up to this erasure.

    If not, another program is using them, and they will be once it lets go.
    """
    if connection.vendor != "sqlite":
        return False
    if not _retrying.locked():  # else we know of that program, and nobody need wait for it
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while time.monotonic() < deadline:
            if _attempt(erasure):
                return True
            time.sleep(_PAUSE_SECONDS)
    elif _attempt(erasure):
        return True
    keep_scrubbing()
    return False


def keep_scrubbing() -> None:
    if connection.vendor == "sqlite" and not _attempt():
        threading.Thread(target=_retry, daemon=True).start()


def _retry() -> None:
    with _retrying:
        while not _attempt():
            time.sleep(_RETRY_SECONDS)


def _attempt(erasure: int | None = None) -> bool:
    address = f"{connection.settings_dict['NAME'].as_uri()}?mode=rw"
    try:
        with (
            _scrubbing,
            closing(
                sqlite3.connect(address, timeout=_BUSY_SECONDS, uri=True, autocommit=True)
            ) as db,
        ):
            return _rebuild(db, erasure)
    except sqlite3.Error as error:
        if not error.sqlite_errorname.startswith("SQLITE_BUSY"):
            logging.getLogger(__name__).error("Cannot overwrite erased answers yet: %s", error)
        return False


def _rebuild(database: sqlite3.Connection, erasure: int | None) -> bool:
    [(made, scrubbed)] = database.execute("SELECT erasures, erasures_scrubbed FROM survey_study")
    if scrubbed >= (erasure or made):
        return True
    # In memory, so that no temporary file holds the answers.
    database.executescript("PRAGMA temp_store=MEMORY; PRAGMA secure_delete=ON; PRAGMA fullfsync=ON")
    if not _empty_log(database):  # behind a reader, a rebuild would only swell the log
        return False
    database.execute("VACUUM")
    if not _empty_log(database):
        return False
    database.execute(
        "UPDATE survey_study SET erasures_scrubbed = max(erasures_scrubbed, ?)", [made]
    )
    return True


def _empty_log(database: sqlite3.Connection) -> bool:
    [(is_blocked, *_pages)] = database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    return not is_blocked
