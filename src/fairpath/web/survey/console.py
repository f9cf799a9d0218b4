"""The researcher's console.

Its page shows no outcomes, so that nobody is tempted to stop when they look right.
"""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path
from django.utils import timezone
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from fairpath.study.exporting import IDS_FILE
from fairpath.web.links import full_address, go_to
from fairpath.web.survey import raffle_file, storage, tallies
from fairpath.web.survey.cookies import pilot_key
from fairpath.web.survey.login import login, login_required, logout
from fairpath.web.survey.models import Participant, Raffle, Study
from fairpath.web.survey.progress import has_room, issue_code
from fairpath.web.survey.records import read_export
from fairpath.web.survey.versions import current

_ISSUED = "issued"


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
            "In the raffle": "?" if raffle_file.problem() else len(Raffle.objects.get().addresses),
        },
        "towards_target": sum(person.randomised for person in finished),
        "statuses": list(tallies.Status),
        "by_arm": tallies.by_arm(people, arms),
        "everyone": tallies.count_of("All", people),
        "pages": tallies.by_page(people, now.edition),
        "arms": arms,
        "strata": tallies.by_stratum(people, arms),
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
