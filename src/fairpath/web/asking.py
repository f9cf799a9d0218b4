"""A model's questions as a Django form, and the prompt that the app shares with a study."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from django import forms
from django.http import HttpRequest, QueryDict
from django.utils.translation import gettext

from fairpath.advice.advising.adviser import Adviser, Question
from fairpath.advice.starter import activities
from fairpath.web.languages.offered import model_text

_MOST_FIELDS_KEPT = 4096


def interest_fields(
    adviser: Adviser, questions: Sequence[Question], *, required: bool
) -> dict[str, forms.Field]:
    """Each field is named after its item, behind a prefix that keeps it clear of a page's own
    fields."""
    choices = tuple((f"{choice.value:g}", model_text(choice.label)) for choice in adviser.choices)
    return {
        field_name(question.item): radios(
            label=model_text(question.text),
            choices=choices,
            style="scale",
            coerce=float,
            empty_value=None,
            required=required,
        )
        for question in questions
    }


@lru_cache(maxsize=_MOST_FIELDS_KEPT)
def radios(*, style: str, **options: Any) -> forms.Field:
    """A field holds no answer, so everyone's forms share it. Do not change the one you get."""
    return forms.TypedChoiceField(widget=forms.RadioSelect(attrs={"class": style}), **options)


def field_name(item: str) -> str:
    return f"q-{item}"


def as_initial(answers: Mapping[str, float]) -> dict[str, str]:
    return {field_name(item): f"{answer:g}" for item, answer in answers.items()}


def form_of(
    fields: Mapping[str, forms.Field], posted: Any, initial: Mapping[str, Any] | None = None
) -> forms.Form:
    form = forms.Form(posted, initial=dict(initial or {}))
    form.fields = dict(fields)
    return form


def posted_to(request: HttpRequest) -> QueryDict | None:
    return request.POST if request.method == "POST" else None


def prompt(adviser: Adviser) -> str:
    if adviser.model.instrument.name == activities.NAME:
        return gettext("How much would you enjoy doing each of these?")
    if len(adviser.choices) == 2:
        return gettext("Do you like each of these?")
    if adviser.scale.words:
        return gettext("How do you feel about each of these?")
    ends = {"low": adviser.choices[0].label, "high": adviser.choices[-1].label}
    return gettext("Rate each of these from %(low)s (lowest) to %(high)s (highest).") % ends
