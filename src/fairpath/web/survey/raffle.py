"""The prize draw. Its entries are in a file of their own, and never change the database.

A database logs its changes in order, which would put each address beside its owner's last page.
This file is sorted and replaced whole, so it keeps no order and no history.
"""

import os
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from random import Random, SystemRandom

from django.conf import settings
from django.db import transaction
from pydantic import TypeAdapter, ValidationError

from fairpath.errors import InputError
from fairpath.tables.writing import replacing
from fairpath.web.survey.models import Raffle

RAFFLE_FILE = "raffle.json"
_DAY_SECONDS = 24 * 60 * 60


@dataclass(frozen=True, order=True)
class Entry:
    address: str
    ticket: str = ""  # follows from a secret that only the entrant's browser holds


_ENTRIES = TypeAdapter(list[Entry])


def read() -> list[Entry]:
    try:
        return _ENTRIES.validate_json(_path().read_bytes()) if _path().exists() else []
    except OSError, ValidationError:
        raise InputError(f"{RAFFLE_FILE} cannot be read. Restore it from a backup.") from None


def problem() -> str:
    try:
        read()
    except InputError as error:
        return error.message
    return ""


def write(entries: Iterable[Entry]) -> None:
    with replacing(_path(), private=True, by_study=True) as temporary:
        temporary.write_bytes(_ENTRIES.dump_json(sorted(set(entries))))
        # The exact time would point at whoever had just finished.
        midnight = time.time() // _DAY_SECONDS * _DAY_SECONDS
        os.utime(temporary, (midnight, midnight))


def _path() -> Path:
    return Path(settings.STUDY_FOLDER, RAFFLE_FILE)


def draw_winners(count: int, seed: int | None) -> list[str]:
    entered = addresses()
    if count > len(entered):
        raise InputError(
            f"The raffle has {len(entered)} entries, so it cannot have {count} winners."
        )
    return (SystemRandom() if seed is None else Random(seed)).sample(entered, count)


def addresses() -> list[str]:
    return sorted({entry.address for entry in read()})


def address_for(ticket: str) -> str:
    return next((entry.address for entry in read() if entry.ticket == ticket), "")


@transaction.atomic
def enter(ticket: str, address: str) -> None:
    """A ticket holds one address, so a second replaces the first."""
    Raffle.objects.select_for_update().get()
    others = [entry for entry in read() if entry.ticket != ticket]
    write([*others, Entry(address.lower(), ticket)])


@transaction.atomic
def remove(*, ticket: str | None = None, address: str = "") -> bool:
    Raffle.objects.select_for_update().get()
    entries = read()
    kept = [e for e in entries if e.ticket != ticket and e.address != address.lower()]
    if kept != entries:
        write(kept)
    return kept != entries
