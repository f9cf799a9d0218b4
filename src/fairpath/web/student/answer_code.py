"""Answers as a short code in a link: a letter for each question, and a mark of the questionnaire they belong to."""

import zlib
from collections.abc import Mapping
from string import ascii_letters

from django.core.exceptions import BadRequest

from fairpath.api.advising import Adviser

_SKIPPED = "0"


def encode(adviser: Adviser, answers: Mapping[str, float]) -> str:
    letter = {f"{choice.value:g}": ascii_letters[index] for index, choice in enumerate(adviser.choices)}
    code = "".join(letter[f"{answers[q.item]:g}"] if q.item in answers else _SKIPPED for q in adviser.questions)
    return f"{code.rstrip(_SKIPPED)}-{_mark(adviser)}"


def decode(adviser: Adviser, text: str) -> dict[str, float]:
    if not text:
        return {}
    code, _, mark = text.partition("-")
    value = {ascii_letters[index]: choice.value for index, choice in enumerate(adviser.choices)}
    if mark != _mark(adviser) or len(code) > len(adviser.questions) or set(code) - {_SKIPPED, *value}:
        raise BadRequest("The link is cut short, or belongs to other questions.")
    return {q.item: value[letter] for q, letter in zip(adviser.questions, code, strict=False) if letter != _SKIPPED}


def _mark(adviser: Adviser) -> str:
    asked = [question.item for question in adviser.questions], [choice.value for choice in adviser.choices]
    return f"{zlib.crc32(repr(asked).encode()) % 16**4:04x}"
