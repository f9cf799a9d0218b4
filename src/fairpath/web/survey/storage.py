"""Whether a running study can still keep what people send."""

import logging
import tempfile
from http import HTTPStatus
from pathlib import Path

from django.conf import settings
from django.db import DatabaseError, connection
from django.db.models import F
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.translation import gettext as _

from fairpath.web import status
from fairpath.web.privacy import View
from fairpath.web.survey import raffle
from fairpath.web.survey.models import Study
from fairpath.web.survey.settings import SQLITE_FILE

_ROOM_NEEDED_BYTES = 1_000_000


def problem() -> str:
    """Found by writing, since a full disk or a read-only database still answers reads."""
    try:
        with tempfile.TemporaryFile(dir=settings.STUDY_FOLDER) as probe:
            probe.write(bytes(_ROOM_NEEDED_BYTES))
    except OSError as error:
        return f"The study's folder cannot be written to: {error.strerror}."
    try:
        if Study.objects.update(is_open=F("is_open")):
            return raffle.problem()
    except DatabaseError:
        pass  # its message could name the database's host and user
    return "The study's database cannot be written to."


def guard(view: View) -> View:
    """SQLite goes on writing to a file that has been deleted, so pages would be lost unnoticed."""
    database = settings.STUDY_FOLDER / SQLITE_FILE
    opened = _file_number(database)
    is_sqlite = connection.vendor == "sqlite"

    def guarded(request: HttpRequest) -> HttpResponse:
        asks_health = request.path_info == "/health"
        if is_sqlite and (opened is None or _file_number(database) != opened):
            found = f"{SQLITE_FILE} was deleted or replaced. Restore it, then restart the study."
        else:
            found = problem() if asks_health else ""
        if not found:
            return view(request)
        logging.getLogger(__name__).error(found)
        unavailable = HTTPStatus.SERVICE_UNAVAILABLE
        if asks_health:
            return JsonResponse({"status": "unhealthy", "problem": found}, status=unavailable)
        advice = _("Go back and try again in a moment.")
        return status.problem(request, unavailable, _("Something went wrong on our side"), advice)

    return guarded


def _file_number(path: Path) -> int | None:
    try:
        return path.stat().st_ino
    except OSError:
        return None
