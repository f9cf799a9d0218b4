"""The prize draw's entries, in a file of their own.

A database logs its changes in order, which would put each address beside its owner's last page.
This file is sorted and replaced whole, so it keeps no order and no history.
"""

import os
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from django.conf import settings
from pydantic import TypeAdapter, ValidationError

from fairpath.errors import InputError
from fairpath.tables.writing import replacing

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
