"""Erasing a run, and the little that is remembered of it."""

from dataclasses import dataclass

from django.db import transaction
from django.db.models import F

from fairpath.web.survey.cookies import digest
from fairpath.web.survey.models import Participant, Spent, Study, stored_code
from fairpath.web.survey.scrubbing import scrub
from fairpath.web.survey.versions import edition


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
