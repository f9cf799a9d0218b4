"""The code in a return link: someone's answers, the majors that they put aside, and their language.

    2 MARK ANSWERS z LANGUAGE z MAJORS CHECK

MARK names the questions and their order, so that people come back to the pages that they answered.
Majors are hashes of their names: one that a later model renames is forgotten, never mistaken.
Read in base 36, a whole code is a multiple of a prime, which no changed character or swapped pair
leaves it. Its length is even, which no dropped or added character leaves it.

The first format, a letter for each answer and then -MARK, has no check and is only read. It has no
2 before its dash, so a damaged code of today cannot pass for one.
"""

import re
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from string import ascii_letters
from textwrap import wrap

import numpy as np

from fairpath.advice.advising.adviser import Adviser, Choice, Question
from fairpath.advice.starter.activities import BY_NUMBER
from fairpath.errors import InputError

_BASE, _FIELD_BASE = 36, 35  # z parts the fields
_PRIME, _CHECK_WIDTH = 1_679_609, 4
_MAJOR_WIDTH = 6
_CODE = re.compile(
    r"2(?P<mark>[0-9a-f]{4})(?P<answers>[0-9a-y]+)z(?P<language>[0-9a-y]*)"
    r"z(?P<majors>(?:[0-9a-y]{6})*)[0-9a-z]{4}"
)
_FIRST_CODE = re.compile(r"(?P<answers>[0a-zA-Z]*)-(?P<mark>[0-9a-f]{4})")
_FIRST_SKIP = "0"
_LONGEST_CODE = 4_000
_AFTER_A_LINK = ".,;:!?)]}>\"'”’» \t\r\n"  # what a sentence may leave at a link's end


class LinkError(InputError):
    """A link that cannot be opened."""


class DamagedLinkError(LinkError):
    def __init__(self) -> None:
        super().__init__("This link is damaged.")


class OtherQuestionsError(LinkError):
    def __init__(self) -> None:
        super().__init__("This link belongs to other questions.")


@dataclass(frozen=True, eq=False)
class AskingOrder:
    questions: list[Question]
    choices: list[Choice]
    form_lengths: list[int]  # the places to stop, shortest first
    majors: Sequence[str]

    @cached_property
    def mark(self) -> str:
        asked = (
            [question.item for question in self.questions],
            [choice.value for choice in self.choices],
        )
        return f"{zlib.crc32(repr(asked).encode()) % 16**4:04x}"

    @cached_property
    def majors_by_hash(self) -> dict[str, str]:
        return {_hash(major): major for major in self.majors}

    def encode(
        self, answers: Mapping[str, float], not_for_me: Sequence[str] = (), language: str = ""
    ) -> str:
        digit = {f"{choice.value:g}": at for at, choice in enumerate(self.choices, start=1)}
        number = 0
        for question in reversed(self.questions):
            number *= len(self.choices) + 1
            if question.item in answers:
                number += digit[f"{answers[question.item]:g}"]
        spoken = _digits(int.from_bytes(language.encode(), "big")) if language else ""
        fields = "z".join([_digits(number), spoken, "".join(map(_hash, not_for_me))])
        if len(fields) % 2 == 0:
            fields = "0" + fields
        body = f"2{self.mark}{fields}"
        check = -int(body, _BASE) * _BASE**_CHECK_WIDTH % _PRIME
        return body + _digits(check, _BASE).zfill(_CHECK_WIDTH)


@dataclass(frozen=True)
class Link:
    order: AskingOrder
    answers: dict[str, float] = field(default_factory=dict)
    not_for_me: tuple[str, ...] = ()  # majors, in the order that they were put aside
    language: str = ""  # empty until one is chosen

    @cached_property
    def code(self) -> str:
        return self.order.encode(self.answers, self.not_for_me, self.language)


def asking_orders(adviser: Adviser) -> list[AskingOrder]:
    """The order for newcomers, then any other that saved links use."""
    choices, majors = adviser.choices, adviser.model.majors
    orders = [AskingOrder(adviser.questions, choices, adviser.form_lengths, majors)]
    if set(adviser.model.items) == set(BY_NUMBER):
        questions = [Question(item, adviser.texts[item]) for item in BY_NUMBER]
        orders.append(AskingOrder(questions, choices, adviser.forms_within(BY_NUMBER), majors))
    return orders


def decode(orders: Sequence[AskingOrder], text: str) -> Link:
    """`text` is what follows a= in a link. Raises LinkError."""
    code = text.rstrip(_AFTER_A_LINK)
    if first := _FIRST_CODE.fullmatch(code):
        return _decode_first(_marked(orders, first["mark"]), first["answers"])
    parts = _CODE.fullmatch(code) if len(code) <= _LONGEST_CODE else None
    if not parts or len(code) % 2 or int(code, _BASE) % _PRIME:
        raise DamagedLinkError
    order = _marked(orders, parts["mark"])
    number, answers = int(parts["answers"], _FIELD_BASE), {}
    for question in order.questions:
        number, digit = divmod(number, len(order.choices) + 1)
        if digit:
            answers[question.item] = order.choices[digit - 1].value
    if number:
        raise DamagedLinkError
    known, hashes = order.majors_by_hash, dict.fromkeys(wrap(parts["majors"], _MAJOR_WIDTH))
    not_for_me = tuple(known[found] for found in hashes if found in known)
    spoken = int(parts["language"] or "0", _FIELD_BASE)
    language = spoken.to_bytes(len(parts["language"]), "big").lstrip(b"\0")
    return Link(order, answers, not_for_me, language.decode(errors="ignore"))


def holds_a_code(text: str) -> bool:
    return _CODE.search(text) is not None


def _decode_first(order: AskingOrder, letters: str) -> Link:
    value = {ascii_letters[index]: choice.value for index, choice in enumerate(order.choices)}
    if len(letters) > len(order.questions) or set(letters) - {_FIRST_SKIP, *value}:
        raise DamagedLinkError
    lettered = zip(order.questions, letters, strict=False)
    return Link(order, {q.item: value[letter] for q, letter in lettered if letter != _FIRST_SKIP})


def _marked(orders: Sequence[AskingOrder], mark: str) -> AskingOrder:
    for order in orders:
        if order.mark == mark:
            return order
    raise OtherQuestionsError


def _digits(number: int, base: int = _FIELD_BASE) -> str:
    return np.base_repr(number, base).lower()


def _hash(major: str) -> str:
    return _digits(zlib.crc32(major.encode()) % _FIELD_BASE**_MAJOR_WIDTH).zfill(_MAJOR_WIDTH)
