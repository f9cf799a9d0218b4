"""The researcher's console: who has started, finished and left. Pilot runs never count.

Its page shows no outcomes, so that nobody is tempted to stop when they look right.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path
from django.utils import timezone
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from fairpath.study.export import IDS_FILE
from fairpath.study.flow import Step
from fairpath.web.links import full_address, go_to
from fairpath.web.survey import raffle, storage
from fairpath.web.survey.cookies import pilot_key
from fairpath.web.survey.login import login, login_required, logout
from fairpath.web.survey.models import LEFT_AFTER, Participant, Study
from fairpath.web.survey.progress import has_room, issue_code
from fairpath.web.survey.records import read_export
from fairpath.web.survey.versions import Edition, current, edition

_ISSUED = "issued"


class Status(StrEnum):
    FINISHED = "Finished"
    UNDER_WAY = "Under way"
    LEFT = "Left"
    SCREENED_OUT = "Screened out"


@dataclass(frozen=True)
class ArmCount:
    name: str
    started: int
    by_status: list[int]  # in the order of Status


@dataclass
class PageCount:
    name: str
    retired: bool = False  # only earlier versions have it
    reached: int = 0
    left: int = 0
    share: float = 0  # who reached it, of all who started


@dataclass(frozen=True, order=True)
class Stratum:
    left_out: bool  # of the randomisation
    gender: str
    is_open: str


def status_of(person: Participant) -> Status:
    if person.screened_out:
        return Status.SCREENED_OUT
    if person.finished:
        return Status.FINISHED
    return Status.LEFT if timezone.now() - person.last_seen > LEFT_AFTER else Status.UNDER_WAY


def count_of(name: str, people: Sequence[Participant]) -> ArmCount:
    statuses = Counter(map(status_of, people))
    return ArmCount(name, len(people), [statuses[status] for status in Status])


def by_arm(people: Sequence[Participant], arms: Sequence[str]) -> list[ArmCount]:
    return [
        count_of(arm or "No arm", [person for person in people if person.arm == arm])
        for arm in (*arms, "")
    ]


def by_stratum(people: Sequence[Participant], arms: Sequence[str]) -> dict[Stratum, list[int]]:
    counts = defaultdict[Stratum, Counter[str]](Counter)
    for person in people:
        if person.arm:
            stratum = Stratum(
                not person.randomised, person.answers["gender"], person.answers["open"]
            )
            counts[stratum][person.arm] += 1
    return {stratum: [counts[stratum][arm] for arm in arms] for stratum in sorted(counts)}


def by_page(people: Sequence[Participant], latest: Edition) -> list[PageCount]:
    """Today's pages in today's order, each counting the same page of earlier versions."""
    rows = {step: PageCount(step.name) for step in latest.steps}
    rows_of: dict[str, list[PageCount]] = {}
    for version in sorted({person.version_id for person in people}):
        rows_of[version] = _match(edition(version).steps, rows)
    for person in people:
        status = status_of(person)
        for index, step in enumerate(edition(person.version_id).steps):
            row = rows_of[person.version_id][index]
            is_here = index == person.step and not person.is_over
            if is_here or step.name in person.seconds:  # a page can be for some people only
                row.reached += 1
                row.share = row.reached / len(people)
            if is_here and status is Status.LEFT:
                row.left += 1
    return list(rows.values())


def _match(steps: Sequence[Step], rows: dict[Step, PageCount]) -> list[PageCount]:
    """Each step's row, adding one for a page that has since gone."""
    unclaimed = list(rows)
    matches: dict[Step, Step] = {}
    for same in (_same_content, _same_title):
        for step in steps:
            match = next((other for other in unclaimed if same(step, other)), None)
            if match and step not in matches:
                matches[step] = match
                unclaimed.remove(match)
    return [
        rows.setdefault(matches.get(step, step), PageCount(step.page.title, retired=True))
        for step in steps
    ]


def _same_content(one: Step, other: Step) -> bool:
    return bool(_content(one) & _content(other))


def _content(step: Step) -> set[str]:
    if step.asks_subjects:
        return {"the subjects"}
    if step.page.kind == "recommendations":
        return {step.page.kind}
    questions = {question.id for question in step.page.questions}
    return questions | {interest.item for interest in step.interests} or {step.page.intro}


def _same_title(one: Step, other: Step) -> bool:
    return one.page.title == other.page.title


@login_required
@require_http_methods(["GET", "HEAD", "POST"])
def console(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        Study.objects.update(is_open=request.POST.get("recruitment") == "open")
        return go_to("console")
    now, study = current(), Study.objects.get()
    people = list(Participant.objects.filter(pilot=False).defer("interests", "shown", "ratings"))
    used_arms = sorted({person.arm for person in people if person.arm})
    arms = list(dict.fromkeys([*now.edition.advisers, *used_arms]))
    finished = [person for person in people if person.finished]
    context = {
        "protocol": now.edition.protocol,
        "now": now,
        "study": study,
        "storage_problem": storage.problem(),
        "has_room": has_room(study, now.recruitment.cap),
        "link": full_address(request, ""),
        "pilot_link": full_address(request, f"?pilot={pilot_key()}"),
        "counts": {
            "Started": len(people),
            "Finished": len(finished),
            "Withdrew": study.withdrawn,
            "Pilot runs": Participant.objects.filter(pilot=True).count(),
            "In the raffle": "?" if raffle.problem() else len(raffle.addresses()),
        },
        "towards_target": sum(person.randomised for person in finished),
        "statuses": list(Status),
        "by_arm": by_arm(people, arms),
        "everyone": count_of("All", people),
        "pages": by_page(people, now.edition),
        "arms": arms,
        "strata": by_stratum(people, arms),
        "has_ids": any(person.external_id or person.link_parameters for person in people),
    }
    if (issued := request.session.pop(_ISSUED, None)) is not None:
        person = Participant.objects.filter(id=issued).first()
        context |= {"issued": person, "no_such_run": person is None}
    return render(request, "survey/console.html", context)


@login_required
@require_POST
def new_code(request: HttpRequest) -> HttpResponse:
    named = request.POST.get("id", "").strip()
    person = issue_code(named) if named.isprintable() else None
    # Shown after a redirect, so that reloading does not replace a code that has been sent.
    request.session[_ISSUED] = person.id if person else ""
    return go_to("console#new-code")


@login_required
@require_safe
def export(request: HttpRequest) -> HttpResponse:
    return _download(read_export().as_zip(), "export.zip", "application/zip")


@login_required
@require_safe
def recruiter_ids(request: HttpRequest) -> HttpResponse:
    return _download(read_export().as_csv(IDS_FILE), IDS_FILE, "text/csv; charset=utf-8")


def _download(content: bytes, name: str, kind: str) -> HttpResponse:
    disposition = content_disposition_header(True, f"{timezone.now():%Y-%m-%d}-{name}")
    return HttpResponse(content, kind, headers={"Content-Disposition": disposition})


urlpatterns = [
    path("login", login),
    path("logout", logout),
    path("console", console),
    path("new-code", new_code),
    path("export.zip", export),
    path("recruiter-ids.csv", recruiter_ids),
]
