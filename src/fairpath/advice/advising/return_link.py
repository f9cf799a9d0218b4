"""The code in a return link: all that a student has told the app.

    3 MARK MODEL ANSWERS z LANGUAGE z MAJORS z LEVEL TOPICS CHECK

MARK names the questions and their order, so that people come back to the pages that they answered.
MODEL is a fingerprint of the model that made the link. MAJORS are those put aside, and each of the
TOPICS is 2 (love) or 1 (curious) before its name. Names are hashed: one that a later model drops
is forgotten, never mistaken. A college's major is there under its other names too, so that it stays
aside if it is renamed. LEVEL is a level's first letter, or 0 for the model's default.
Read in base 36, a whole code is a multiple of a prime, which no changed character or swapped pair
leaves it. Its length is even, which no dropped or added character leaves it.

Two earlier formats are only read. The second opens with 2, and has no model, level or topics. The
first, a letter for each answer and then -MARK, has no check. It has no 2 or 3 before its dash, so
a damaged code of today cannot pass for one. No model with subjects made either.

web/static/app/link.js reads and writes the same codes, and a test holds the two equal.
"""

import re
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from string import ascii_letters
from textwrap import wrap

import numpy as np

from fairpath.advice.advising.adviser import Adviser, Choice, Question
from fairpath.advice.model.model import Model
from fairpath.advice.starter.activities import BY_NUMBER
from fairpath.errors import InputError

_BASE, _FIELD_BASE = 36, 35  # z parts the fields
_PRIME, _CHECK_WIDTH = 1_679_609, 4
MAJOR_WIDTH, TOPIC_WIDTH = 6, 4
_CODE = re.compile(
    r"(?:2|(?P<third>3))(?P<mark>[0-9a-f]{4})(?P<model>(?(third)[0-9a-y]{4}))"
    r"(?P<answers>[0-9a-y]+)z(?P<language>[0-9a-y]*)z(?P<majors>(?:[0-9a-y]{6})*)"
    r"(?(third)z(?P<level>[0a-y])(?P<topics>(?:[12][0-9a-y]{4})*))[0-9a-z]{4}"
)
_DEFAULT_LEVEL = "0"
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
    other_names: Mapping[str, Sequence[str]]  # by which a link also knows a major
    topics: Sequence[str]
    levels: Sequence[str]
    model: str  # its fingerprint

    @cached_property
    def mark(self) -> str:
        asked = (
            [question.item for question in self.questions],
            [choice.value for choice in self.choices],
        )
        return f"{zlib.crc32(repr(asked).encode()) % 16**4:04x}"

    def hashes_of(self, major: str) -> list[str]:
        return [hashed(name, MAJOR_WIDTH) for name in (major, *self.other_names.get(major, ()))]

    @cached_property
    def majors_by_hash(self) -> dict[str, str]:
        return {code: major for major in self.majors for code in self.hashes_of(major)}

    @cached_property
    def topics_by_hash(self) -> dict[str, str]:
        return {hashed(topic, TOPIC_WIDTH): topic for topic in self.topics}

    def encode(
        self,
        answers: Mapping[str, float],
        not_for_me: Sequence[str] = (),
        language: str = "",
        marks: Mapping[str, int] | None = None,
        level: str = "",
    ) -> str:
        digit = {f"{choice.value:g}": at for at, choice in enumerate(self.choices, start=1)}
        number = 0
        for question in reversed(self.questions):
            number *= len(self.choices) + 1
            if question.item in answers:
                number += digit[f"{answers[question.item]:g}"]
        spoken = _digits(int.from_bytes(language.encode(), "big")) if language else ""
        majors = "".join(code for major in not_for_me for code in self.hashes_of(major))
        topics = "".join(
            f"{marks[topic]}{name}"
            for name, topic in self.topics_by_hash.items()
            if marks and topic in marks
        )
        fields = "z".join([_digits(number), spoken, majors, (level[:1] or _DEFAULT_LEVEL) + topics])
        if len(fields) % 2 == 0:
            fields = "0" + fields
        body = f"3{self.mark}{self.model}{fields}"
        check = -int(body, _BASE) * _BASE**_CHECK_WIDTH % _PRIME
        return body + _digits(check, _BASE).zfill(_CHECK_WIDTH)


@dataclass(frozen=True)
class Link:
    order: AskingOrder
    answers: dict[str, float] = field(default_factory=dict)
    not_for_me: tuple[str, ...] = ()  # majors, in the order that they were put aside
    language: str = ""  # empty until one is chosen
    marks: dict[str, int] = field(default_factory=dict)  # LOVE or CURIOUS, by topic
    level: str = ""  # empty for the model's default
    from_another_model: bool = False  # then its owner may have seen another list

    @cached_property
    def code(self) -> str:
        return self.order.encode(
            self.answers, self.not_for_me, self.language, self.marks, self.level
        )


def asking_orders(adviser: Adviser) -> list[AskingOrder]:
    """The order for newcomers, then any other that saved links use."""
    model = adviser.model
    usual = AskingOrder(
        adviser.questions,
        adviser.choices,
        adviser.form_lengths,
        model.majors,
        model.catalogue.other_names,
        model.subjects.topics if model.subjects and model.takes_subjects else (),
        model.level_names,
        _fingerprint(model),
    )
    orders = [usual]
    if set(model.items) == set(BY_NUMBER):
        questions = [Question(item, adviser.texts[item]) for item in BY_NUMBER]
        orders.append(
            replace(usual, questions=questions, form_lengths=adviser.forms_within(BY_NUMBER))
        )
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
    known, hashes = order.majors_by_hash, dict.fromkeys(wrap(parts["majors"], MAJOR_WIDTH))
    not_for_me = tuple(dict.fromkeys(known[found] for found in hashes if found in known))
    spoken = int(parts["language"] or "0", _FIELD_BASE)
    language = spoken.to_bytes(len(parts["language"]), "big").lstrip(b"\0")
    marks = {
        order.topics_by_hash[marked[1:]]: int(marked[0])
        for marked in wrap(parts["topics"] or "", 1 + TOPIC_WIDTH)
        if marked[1:] in order.topics_by_hash
    }
    level = next((name for name in order.levels if name[0] == parts["level"]), "")
    is_foreign = parts["model"] != order.model if parts["third"] else bool(order.topics)
    return Link(
        order, answers, not_for_me, language.decode(errors="ignore"), marks, level, is_foreign
    )


def holds_a_code(text: str) -> bool:
    return _CODE.search(text) is not None


def _decode_first(order: AskingOrder, letters: str) -> Link:
    value = {ascii_letters[index]: choice.value for index, choice in enumerate(order.choices)}
    if len(letters) > len(order.questions) or set(letters) - {_FIRST_SKIP, *value}:
        raise DamagedLinkError
    lettered = zip(order.questions, letters, strict=False)
    answers = {q.item: value[letter] for q, letter in lettered if letter != _FIRST_SKIP}
    return Link(order, answers, from_another_model=bool(order.topics))


def _marked(orders: Sequence[AskingOrder], mark: str) -> AskingOrder:
    for order in orders:
        if order.mark == mark:
            return order
    raise OtherQuestionsError


def _digits(number: int, base: int = _FIELD_BASE) -> str:
    return np.base_repr(number, base).lower()


def hashed(name: str, width: int) -> str:
    return _digits(zlib.crc32(name.encode()) % _FIELD_BASE**width).zfill(width)


def _fingerprint(model: Model) -> str:
    """Training, tailoring and calibrating each change one of these."""
    prices = [offsets.prices for form in model.forms for offsets in form.offsets]
    weights = [model.head.weights, *([model.subjects.links] if model.subjects else [])]
    numbers = (array.astype("<f4").tobytes() for array in (*weights, *prices))
    return hashed(repr((list(model.majors), [zlib.crc32(part) for part in numbers])), 4)
