"""Each page's form, and where its answers go."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

from django import forms
from django.template.loader import render_to_string
from django.utils.translation import gettext as _

from fairpath.advice.advising.adviser import AnswerError
from fairpath.advice.starter.subjects import LEVEL_QUESTION
from fairpath.study.flow import Person, Step, asked
from fairpath.study.questions import (
    Agreement,
    Checkboxes,
    Choice,
    Decimal,
    FreeText,
    Major,
    Number,
    Question,
)
from fairpath.study.subjects import OWN_WORDS_QUESTION, SubjectQuestions
from fairpath.web.asking import as_initial, field_name, form_of, interest_fields, radios
from fairpath.web.survey.models import Participant
from fairpath.web.survey.versions import Edition

_MOST_CHARACTERS = 2_000
_MOST_OWN_WORDS_CHARACTERS = 200
_LEAST_LIKELY_AGE = 10  # a single digit is a slip
_POINTS_IN_A_ROW, _LETTERS_IN_A_ROW = 5, 40
Cleaned = dict[str, Any]


@dataclass(frozen=True, eq=False)
class PageForm:
    form: forms.Form
    record: Callable[[Participant], None]  # once the form is valid

    def draft(self) -> dict[str, Any]:
        """What was sent, right or wrong."""
        return {field.name: _storable(field.data) for field in self.form}


def _storable(sent: str | list[str] | None) -> Any:
    """PostgreSQL refuses NUL in text."""
    if isinstance(sent, list):
        return list(map(_storable, sent))
    return sent and sent.replace("\0", "")


class _LongText(forms.CharField):
    widget = forms.Textarea(attrs={"rows": 4})

    def to_python(self, value: Any) -> str | None:
        """A browser counts a line break as one character, and sends two."""
        return super().to_python(value and value.replace("\r\n", "\n"))


def page_form(person: Participant, version: Edition, index: int, posted: Any) -> PageForm:
    step = version.steps[index]
    build = {"interests": _interests, "recommendations": _ratings}.get(step.page.kind, _questions)
    build = _subjects if step.asks_subjects else build
    fields, initial, record = build(person, version, step)
    form = form_of(fields, posted, initial)
    if step.interests and not version.steps[index + 1].interests and form.is_valid():
        try:
            version.asker.check(person.interests | _given(step, form.cleaned_data))
        except AnswerError:
            form.add_error(
                None, _("We need at least one thing that you like, on this page or an earlier one.")
            )
    return PageForm(form, lambda locked: record(form.cleaned_data, locked))


Built = tuple[dict[str, forms.Field], Cleaned, Callable[[Cleaned, Participant], None]]


def _questions(person: Participant, version: Edition, step: Step) -> Built:
    fields = {
        entry.question.id: _field(entry.question, entry.text, version)
        for entry in asked(step.page, Person(person.id, person.answers, person.arm))
    }

    def record(cleaned: Cleaned, locked: Participant) -> None:
        locked.answers |= {name: None if cleaned[name] == "" else cleaned[name] for name in fields}

    return fields, person.answers, record


def _interests(person: Participant, version: Edition, step: Step) -> Built:
    def record(cleaned: Cleaned, locked: Participant) -> None:
        locked.interests |= _given(step, cleaned)

    return (
        interest_fields(version.asker, step.interests, required=True),
        as_initial(person.interests),
        record,
    )


def _subjects(person: Participant, version: Edition, step: Step) -> Built:
    def record(cleaned: Cleaned, locked: Participant) -> None:
        locked.subjects = cleaned

    assert version.subjects
    return _subject_fields(version.subjects), person.subjects, record


@cache
def _subject_fields(subjects: SubjectQuestions) -> dict[str, forms.Field]:
    marks = forms.MultipleChoiceField(choices=list(subjects.labels.items()), required=False)
    fields: dict[str, forms.Field] = {"loves": marks, "curious": marks}
    fields["own_words"] = forms.CharField(
        label=OWN_WORDS_QUESTION, required=False, max_length=_MOST_OWN_WORDS_CHARACTERS
    )
    if levels := subjects.levels.items():
        fields["level"] = _radios(label=LEVEL_QUESTION, choices=levels, style="options")
    return fields


def subject_boxes(subjects: SubjectQuestions, form: forms.Form) -> str:
    """The HTML for the fields `loves` and `curious`, with the two boxes beside each subject."""
    loves, curious = (frozenset(form[name].value() or ()) for name in ("loves", "curious"))
    return _render_boxes(subjects, loves, curious)


@lru_cache(maxsize=16)  # nearly everyone gets the page with no marks
def _render_boxes(
    subjects: SubjectQuestions, loves: frozenset[str], curious: frozenset[str]
) -> str:
    groups = [
        (group, [(name, label, name in loves, name in curious) for name, label in labels.items()])
        for group, labels in subjects.groups.items()
    ]
    return render_to_string("survey/subjects.html", {"groups": groups})


def _given(step: Step, cleaned: Cleaned) -> dict[str, float]:
    return {question.item: cleaned[field_name(question.item)] for question in step.interests}


def _ratings(person: Participant, version: Edition, step: Step) -> Built:
    wording = version.protocol.recommendations
    rated = {
        "accept": (wording.accept, wording.accept_choices),
        "perceived": (wording.perceived, wording.perceived_choices),
    }
    ranks = range(1, len(person.shown) + 1)
    fields = {
        f"{name}_{rank}": _radios(
            label=text.replace("{major}", entry["major"]), choices=choices.items(), style="scale"
        )
        for rank, entry in zip(ranks, person.shown, strict=True)
        for name, (text, choices) in rated.items()
    }

    def record(cleaned: Cleaned, locked: Participant) -> None:
        locked.ratings = [{name: cleaned[f"{name}_{rank}"] for name in rated} for rank in ranks]

    return (
        fields,
        {
            f"{name}_{rank}": rating[name]
            for rank, rating in enumerate(person.ratings, 1)
            for name in rated
        },
        record,
    )


def _field(question: Question, text: str, version: Edition) -> forms.Field:
    common: dict[str, Any] = {"label": text, "required": question.required}
    choices = version.protocol.choices_of(question).items()
    match question:
        case Choice():
            return _radios(choices=choices, style="options", **common)
        case Agreement():
            return _radios(choices=choices, style="scale", coerce=int, **common)
        case Checkboxes():
            boxes = forms.CheckboxSelectMultiple(attrs={"class": "options"})
            return forms.MultipleChoiceField(choices=list(choices), widget=boxes, **common)
        case Number(id="age"):
            # A likely age under the least is taken, and screens its owner out.
            least = min(_LEAST_LIKELY_AGE, int(question.least))
            errors = dict.fromkeys(("min_value", "max_value"), _("Please check your age."))
            return forms.IntegerField(
                min_value=least, max_value=int(question.most), error_messages=errors, **common
            )
        case Number():
            least, most = int(question.least), int(question.most)
            return forms.IntegerField(min_value=least, max_value=most, **common)
        case Decimal():
            return forms.FloatField(min_value=question.least, max_value=question.most, **common)
        case FreeText():
            return _LongText(max_length=_MOST_CHARACTERS, **common)
        case Major():
            return _drop_down((version.subjects or version.asker.model).majors, **common)
    raise TypeError(f"No field for the kind {question.kind}")


@cache
def _drop_down(majors: tuple[str, ...], **options: Any) -> forms.Field:
    """Shared between forms, as radios are."""
    choices = [
        ("", _("Choose one")),
        *zip(majors, majors, strict=True),
        ("none", _("None of these")),
    ]
    return forms.ChoiceField(choices=choices, **options)


def _radios(*, choices: Any, style: str, **options: Any) -> forms.Field:
    choices = tuple(choices)
    if style == "scale" and not _fit_side_by_side([label for _code, label in choices]):
        style = "stacked"
    return radios(choices=choices, style=style, **options)


def _fit_side_by_side(labels: list[str]) -> bool:
    """Whether a phone can show a scale in one row without breaking a word."""
    longest_word = max(len(word) for label in labels for word in label.split())
    return len(labels) <= _POINTS_IN_A_ROW and len(labels) * longest_word <= _LETTERS_IN_A_ROW
