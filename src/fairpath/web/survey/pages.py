"""The pages between consent and the last one."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_http_methods

from fairpath.study import flow, subjects
from fairpath.web.asking import prompt
from fairpath.web.links import go_to
from fairpath.web.survey import progress
from fairpath.web.survey.cookies import digest
from fairpath.web.survey.forms import PageForm, page_form, subject_boxes
from fairpath.web.survey.models import Participant
from fairpath.web.survey.versions import current
from fairpath.web.survey.visit import Visit, has_moved, visit_of

_CHECK = "check"  # in a page's address: mark the mistakes in its draft
_SIDE_PAGES = ("consent", "withdraw")


def address_of(person: Participant, step: int | None = None) -> str:
    return "done" if person.is_over else f"step-{(person.step if step is None else step) + 1}"


def message(
    request: HttpRequest,
    title: str,
    text: str,
    *,
    status: int = 200,
    onward: str = "",
    declined: bool = False,
) -> HttpResponse:
    context = {"title": title, "text": text, "onward": onward, "declined": declined}
    return show(request, "message", None, context, status)


def show(
    request: HttpRequest, name: str, visit: Visit | None, context: dict[str, Any], status: int = 200
) -> HttpResponse:
    about: dict[str, Any] = {"protocol": (visit.version if visit else current().edition).protocol}
    if visit:
        person = visit.person
        about |= {"code": person.private_code, "pilot": person.pilot, "onward": address_of(person)}
    return render(request, f"survey/{name}.html", about | context, status=status)


@require_http_methods(["GET", "HEAD", "POST"])
def step(request: HttpRequest, number: int) -> HttpResponse:
    visit, index = visit_of(request), number - 1
    if visit is None:
        # At home, the run has most likely moved, and a consent form would invite a second one.
        return go_to("continue" if has_moved(request) else "./")
    person, steps = visit.person, visit.version.steps
    if not visit.may_answer(index):
        return go_to(address_of(person))
    if index != person.step and not flow.is_shown(steps[index].page, visit.in_flow()):
        return go_to(address_of(person))
    if request.method == "POST":
        return _receive(request, visit, index)

    draft = person.drafts.get(str(index))
    form = page_form(person, visit.version, index, draft if _CHECK in request.GET else None).form
    form.initial = {**form.initial, **(draft or {})}
    context = _wording(visit, index, form) | {
        "form": form,
        "addressee": addressee(visit, index),
        "number": number,
        "total": len(steps),
        "has_back": _step_before(visit, index) is not None,
    }
    return show(request, "step", visit, context)


def _receive(request: HttpRequest, visit: Visit, index: int) -> HttpResponse:
    """Always a redirect: the browser's Back cannot return to the answer to a POST."""
    person = visit.person
    if request.POST.get("_for") != addressee(visit, index):
        return go_to(address_of(person))
    page = page_form(person, visit.version, index, request.POST)
    if "back" in request.GET:
        _set_aside(visit, index, page)
        return go_to(address_of(person, _step_before(visit, index)))
    if (side_page := request.GET.get("to")) in _SIDE_PAGES:
        _set_aside(visit, index, page)
        return go_to(side_page)
    if page.form.is_valid():
        return _onward(progress.complete_step(visit, index, page.record), index)
    progress.keep_draft(visit, index, page.draft())
    return go_to(f"{address_of(person, index)}?{_CHECK}")


def _set_aside(visit: Visit, index: int, page: PageForm) -> None:
    """Leaving a page keeps what is on it: as a correction, if the page was complete before."""
    if index < visit.person.step and page.form.is_valid():
        progress.complete_step(visit, index, page.record)
    else:
        progress.keep_draft(visit, index, page.draft())


def _onward(saved: Visit | None, index: int) -> HttpResponse:
    if saved is None:
        return go_to("./")
    following = flow.next_step(saved.version.steps, saved.in_flow(), index)
    return go_to(address_of(saved.person, following if saved.may_answer(following) else None))


def _step_before(visit: Visit, index: int) -> int | None:
    before = flow.previous_step(visit.version.steps, visit.in_flow(), index)
    return before if before is not None and visit.may_answer(before) else None


def addressee(visit: Visit, index: int) -> str:
    """A form made for another person, or worded for other answers, must not answer for this one."""
    asked = flow.asked(visit.version.steps[index].page, visit.in_flow())
    return digest("form", f"{visit.mark} {[entry.text for entry in asked]}")[:16]


def _wording(visit: Visit, index: int, form: forms.Form) -> dict[str, Any]:
    version = visit.version
    here = version.steps[index]
    if here.asks_subjects and version.subjects:
        boxes = subject_boxes(version.subjects, form)
        return {"title": here.page.title, "intro": subjects.INTRO, "subject_boxes": boxes}
    if here.page.kind != "recommendations":
        return {
            "title": here.page.title,
            "intro": here.page.intro or (here.interests and prompt(version.asker)),
        }
    texts = flow.texts_for(version.protocol, visit.person.arm)
    return {
        "title": here.page.title or version.protocol.recommendations.title,
        "intro": texts.intro,
        "explanation": texts.explanation,
        "majors": [
            (entry, [form[f"{name}_{rank}"] for name in ("accept", "perceived")])
            for rank, entry in enumerate(visit.person.shown, start=1)
        ],
    }
