"""Every change to a participant.

Each is one transaction, committed before the page is acknowledged.
"""

import secrets
from collections.abc import Callable
from dataclasses import dataclass, replace
from random import SystemRandom
from typing import Any

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from fairpath.advice.advising.adviser import Adviser, Suggestion
from fairpath.study import flow
from fairpath.study.assignment import deal, group_for, stratum_of
from fairpath.study.codes import RECOMMENDATIONS
from fairpath.web.survey import rows
from fairpath.web.survey.models import LEFT_AFTER, Block, Participant, Study, new_code, stored_code
from fairpath.web.survey.versions import Current, Edition
from fairpath.web.survey.visit import Visit, mark_of
from fairpath.web.survey.withdrawal import has_withdrawn


@dataclass(frozen=True)
class Link:
    """What someone's link says about them."""

    pilot: bool
    external_id: str | None
    parameters: dict[str, str]

    def is_used(self) -> bool:
        """Whether its id has begun a run, whatever became of it."""
        if self.external_id is None:
            return False
        runs = Participant.objects.filter(external_id=self.external_id, pilot=self.pilot)
        return runs.exists() or (not self.pilot and has_withdrawn(self.external_id))

    def may_be(self, person: Participant) -> bool:
        return self.pilot == person.pilot and self.external_id in (None, person.external_id)


def has_room(study: Study, cap: int) -> bool:
    return study.is_open and (not cap or _places_taken() < cap)


def _places_taken() -> int:
    return Participant.objects.filter(
        Q(finished=True) | Q(last_seen__gt=timezone.now() - LEFT_AFTER),
        pilot=False,
        screened_out=False,
    ).count()


@transaction.atomic
def enrol(person_id: str, browser: str, link: Link, now: Current) -> Participant | None:
    """The new participant, or the one that this form has made. None is a refusal."""
    study = Study.objects.select_for_update().get()
    if known := rows.read(person_id):
        return known
    if link.is_used() or not (link.pilot or has_room(study, now.recruitment.cap)):
        return None
    return Participant.objects.create(
        id=person_id,
        owner=browser,
        browser=browser,
        withdrawal_code=new_code(),
        version_id=now.edition.id,
        pilot=link.pilot,
        external_id=link.external_id,
        link_parameters=link.parameters,
        started=timezone.now(),
        last_seen=timezone.now(),
    )


@transaction.atomic
def take_over(typed_code: str, secret: str) -> Participant | None:
    """Give the run with this code to the browser that holds the secret."""
    runs = Participant.objects.select_for_update().filter(withdrawal_code=stored_code(typed_code))
    if person := runs.first():
        person.owner = mark_of(person.id, secret)
        person.claimed = timezone.now()
        rows.write(person)
    return person


@transaction.atomic
def issue_code(any_id: str) -> Participant | None:
    """Replace a run's code. Until the new one is entered, no browser owns the run."""
    named = Participant.objects.select_for_update().filter(Q(external_id=any_id) | Q(id=any_id))
    if person := named.order_by("pilot").first():
        person.withdrawal_code, person.owner = new_code(), secrets.token_hex()
        person.save(update_fields=["withdrawal_code", "owner"])
    return person


@transaction.atomic
def complete_step(visit: Visit, index: int, record: Callable[[Participant], None]) -> Visit | None:
    """Sending a page twice stores it once, and moves nobody past a page that they have not seen."""
    if (locked := _locked(visit)) is None or not locked.may_answer(index):
        return locked
    person, version = locked.person, locked.version
    person.changed_browser |= person.browser not in ("", locked.mark)
    person.browser = locked.mark
    before = flow.Person(person.id, dict(person.answers), person.arm)
    record(person)
    person.drafts.pop(str(index), None)
    person.step = max(person.step, index + 1)
    if person.answers != before.answers:
        correction = flow.corrected(version.steps, before, person.answers)
        person.answers, person.step = correction.answers, min(person.step, correction.resume_at)
    _count_time(person, version.steps[index].name)

    person.screened_out = flow.is_screened_out(version.protocol, person.answers)
    if person.screened_out:
        person.step = index
    else:
        person.step = flow.next_step(version.steps, locked.in_flow(), person.step - 1)
        if person.step == version.recommendations_step and not person.arm:
            _assign(person, version)
        person.finished = person.step == len(version.steps)
    shown = flow.order_shown(version.steps, flow.Person(person.id, person.answers, person.arm))
    person.order = {
        page: [name for name in names if name in person.answers] for page, names in shown.items()
    }
    rows.write(person)
    return locked


@transaction.atomic
def keep_draft(visit: Visit, index: int, filled: dict[str, Any]) -> None:
    """A draft is never exported, so its page must be sent again before the run goes on."""
    if (locked := _locked(visit)) and locked.may_answer(index):
        locked.person.drafts[str(index)], locked.person.step = filled, index
        _count_time(locked.person, locked.version.steps[index].name)
        rows.write(locked.person)


def _locked(visit: Visit) -> Visit | None:
    person = rows.read(visit.person.id, lock=True)
    locked = replace(visit, person=person) if person else None
    return locked if locked and locked.is_owner else None


def _count_time(person: Participant, page: str) -> None:
    now = timezone.now()
    spent = (now - person.last_seen).total_seconds()
    person.seconds[page] = round(person.seconds.get(page, 0) + spent, 2)
    person.last_seen = now


def _reasons(adviser: Adviser, suggestion: Suggestion) -> list[tuple[str, str]]:
    """Each question or subject, with the answer given to it."""

    def label(answer: float) -> str:
        return min(adviser.choices, key=lambda choice: abs(choice.value - answer)).label

    return [
        (reason.text, reason.mark.capitalize() if reason.mark else label(reason.answer))
        for reason in suggestion.reasons
    ]


def _assign(person: Participant, version: Edition) -> None:
    protocol, gender = version.protocol, person.answers["gender"]
    arms = {arm.name: arm for arm in protocol.arms}
    person.arm = protocol.fallback_arm
    if stratum := stratum_of(gender, person.answers["open"]):
        # Blocks run on across rewordings, but not across a change of arms.
        key = f"{'pilot' if person.pilot else 'main'} {stratum} {','.join(sorted(arms))}"
        block, _ = Block.objects.select_for_update().get_or_create(id=key)
        person.arm, block.arms = deal(block.arms, list(arms), SystemRandom())
        person.randomised = True
        block.save(force_update=True)
    marked = version.subjects.cells(person.subjects) if version.subjects else {}
    adviser = version.advisers_by_level.get(marked.get("level", ""), version.advisers)[person.arm]
    advice = adviser.advise(
        person.interests,
        RECOMMENDATIONS,
        loves=marked.get("loves", ""),
        curious=marked.get("curious", ""),
        group=group_for(adviser.model, gender),
    )
    with_reasons = arms[person.arm].presentation != "list"
    person.shown = [
        {
            "major": entry.major,
            "score": entry.score,
            "reasons": _reasons(adviser, entry) if with_reasons else [],
        }
        for entry in advice.recommendations
    ]
