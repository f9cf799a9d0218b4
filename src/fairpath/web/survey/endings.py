"""The ways out: the debriefing with its prize draw, a screen-out, and withdrawing."""

from urllib.parse import quote

from django import forms
from django.db import connection
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_http_methods, require_safe

from fairpath.study import flow
from fairpath.web.asking import form_of
from fairpath.web.links import full_address, go_to
from fairpath.web.survey import raffle, withdrawal
from fairpath.web.survey.cookies import ask_again, digest, sent_to, with_retry
from fairpath.web.survey.models import Participant
from fairpath.web.survey.pages import address_of, show
from fairpath.web.survey.versions import current, edition
from fairpath.web.survey.visit import (
    Visit,
    is_from_earlier_sitting,
    sitting,
    visit_of,
    with_sitting,
)

_MOST_ADDRESS_CHARACTERS = 254
_MOST_CODE_CHARACTERS = 40
NO_SUCH_CODE = gettext_lazy("No answers have this code. Please check it.")


def code_field() -> forms.Field:
    as_typed = forms.TextInput({"autocapitalize": "characters", "spellcheck": "false"})
    return forms.CharField(
        label=_("Your private code"), max_length=_MOST_CODE_CHARACTERS, widget=as_typed
    )


def return_address(template: str, external_id: str | None, *, pilot: bool) -> str:
    if pilot or ("{id}" in template and not external_id):
        return ""
    return template.replace("{id}", quote(external_id or "", safe=""))


def credit_address(person: Participant) -> str:
    recruitment = current().recruitment
    template = recruitment.screened_out_url if person.screened_out else recruitment.completion_url
    return return_address(template, person.external_id, pilot=person.pilot)


@require_http_methods(["GET", "HEAD", "POST"])
@with_retry
def done(request: HttpRequest) -> HttpResponse:
    visit = visit_of(request)
    if visit is None or not visit.person.is_over:
        return go_to(address_of(visit.person) if visit else "./")
    person, protocol = visit.person, visit.version.protocol
    context = {"credit": credit_address(person), "withdraw_at": full_address(request, "withdraw")}
    if person.screened_out:
        title = protocol.screened_out.title or _("Thank you for your interest")
        text = protocol.screened_out.text or _("This study is looking for other participants.")
        ending = {"title": title, "text": text, "is_screened_out": True}
        return show(request, "done", visit, context | ending)

    context["title"] = protocol.debriefing.title
    context["text"] = flow.texts_for(protocol, person.arm).debriefing
    # One entry for each run, with nothing recorded: only the browser that finished it can enter.
    may_enter = not person.pilot and person.browser == visit.mark
    if current().recruitment.raffle and may_enter and not raffle.problem():
        return _with_raffle(request, visit, context)
    return show(request, "done", visit, context)


def _with_raffle(request: HttpRequest, visit: Visit, context: dict[str, str]) -> HttpResponse:
    is_finishing, ticket = "finish" in request.GET, visit.raffle_ticket
    addressee = digest("form", visit.mark)[:16]
    if request.method == "POST" and request.POST.get("_for") != addressee:
        return go_to("done")
    if request.method == "POST" and "remove" in request.GET:
        raffle.remove(ticket=ticket)
        return go_to("done")
    field = _address_field(_("Your email address, if you would like to enter"), not is_finishing)
    form = form_of({"address": field}, sent_to(request))
    if request.method != "POST":
        draw = {"raffle": form, "entered": raffle.address_for(ticket), "addressee": addressee}
        return show(request, "done", visit, context | draw)
    if not form.is_valid():
        return ask_again(request, "done", ["address"])
    if address := form.cleaned_data["address"]:
        raffle.enter(ticket, address)
    return go_to("complete" if is_finishing else "done#draw")


def _address_field(label: str, required: bool) -> forms.EmailField:
    return forms.EmailField(
        label=label,
        required=required,
        max_length=_MOST_ADDRESS_CHARACTERS,
        error_messages={"required": _("Type an email address to enter the draw.")},
    )


@require_safe
def complete(request: HttpRequest) -> HttpResponse:
    visit = visit_of(request)
    if visit is None or not visit.person.is_over:
        return go_to("./")
    return go_to(credit_address(visit.person) or "done")


@require_http_methods(["GET", "HEAD", "POST"])
@with_sitting
@with_retry
def withdraw(request: HttpRequest) -> HttpResponse:
    if is_from_earlier_sitting(request):
        return go_to("withdraw")
    now, visit = current(), visit_of(request)
    fields = {"code": code_field()}
    # A damaged list of addresses must not keep anyone from erasing their answers.
    has_raffle = not raffle.problem() and (now.recruitment.raffle or bool(raffle.read()))
    if has_raffle:
        label = _("If you entered the prize draw, the address to take out of it")
        fields["address"] = _address_field(label, required=False)
    form = form_of(fields, sent_to(request), {"code": visit.person.private_code if visit else ""})
    context: dict[str, object] = {"form": form, "sitting": sitting(request)}
    if request.method != "POST":
        if form.is_valid():
            form.add_error("code", NO_SUCH_CODE)
        return show(request, "withdraw", visit, context)
    erased = withdrawal.withdraw(form.cleaned_data["code"]) if form.is_valid() else None
    if erased is None:
        return ask_again(request, "withdraw", fields)

    person = erased.person
    ticket = visit.raffle_ticket if visit and person and visit.person.id == person.id else None
    address = form.cleaned_data.get("address", "")
    context |= {
        "has_raffle": has_raffle,
        "left_raffle": has_raffle and raffle.remove(ticket=ticket, address=address) and not address,
        "address": address,
        "is_scrubbed": erased.is_scrubbed,
        "is_sqlite": connection.vendor == "sqlite",
    }
    if person:
        way_back = now.recruitment.declined_url
        context["onward"] = return_address(way_back, person.external_id, pilot=person.pilot)
    if erased.debriefing:
        protocol = edition(erased.debriefing).protocol
        context["debriefing"] = flow.texts_for(protocol, erased.arm).debriefing
    return show(request, "erased", None, context)
