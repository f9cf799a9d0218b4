"""What the API sends back, in the reader's language."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Annotated

from django.utils.translation import get_language, gettext, gettext_noop
from pydantic import BaseModel, Field
from pydantic_core import to_json

from fairpath.advice.advising.adviser import Advice, Because, Suggestion
from fairpath.advice.advising.major_info import AtCollege, MajorInfo
from fairpath.advice.advising.marks import Words
from fairpath.advice.advising.reasons import Role
from fairpath.advice.instrument import Theme, ThemeScore
from fairpath.advice.starter.facts import Facts
from fairpath.advice.starter.outlook import Degrees, Graduates, Occupation, Outlook
from fairpath.web.languages.offered import model_text

SCORE = gettext_noop(
    "The major's share of this person's fit. The scores of all majors add up to 1. It is not a "
    "chance of success, and a lifted major may stand above one with a higher score."
)
_MOST_TEXTS_KEPT = 8192


@dataclass(frozen=True)
class Placing:
    """What depends on the person."""

    rank: int
    major: Annotated[str, Field(description="The same in every language.")]
    name: Annotated[str, Field(description="The major, in the reader's language.")]
    score: Annotated[float, Field(description=SCORE)]
    role: Role
    why: str
    reasons: list[Because]
    no_reason: str | None


@dataclass(frozen=True)
class CurrentFacts:
    graduates: Graduates | None
    graduates_note: str | None
    graduate_school: str | None
    degrees: Degrees
    occupations: list[Occupation]


@dataclass(frozen=True)
class Particulars:
    """What is the same for everyone. `facts` and `outlook` are only for a major that we know."""

    description: str | None = None
    url: Annotated[str | None, Field(description="The department's address.")] = None
    based_on: tuple[str, ...] = ()
    facts: Facts | None = None
    outlook: Annotated[CurrentFacts | None, Field(description="Current US figures.")] = None
    at_college: AtCollege | None = None
    # The college's own words.
    credential: str | None = None
    length: str | None = None
    jobs: tuple[str, ...] = ()
    pay: str | None = None


@dataclass(frozen=True)
class Recommendation(Particulars, Placing):
    pass


@dataclass(frozen=True)
class Answer:
    recommendations: list[Recommendation]
    themes: list[ThemeScore]
    says_little: bool
    undecided: Annotated[
        str | None, Field(description="If the answers say little, a programme for the undecided.")
    ]
    level: str
    words: Annotated[Words, Field(description="What did not count as typed. Tell the person.")]


class Problem(BaseModel):
    type: str
    loc: list[str | int] = Field(description="The path to the field, which comes last.")
    msg: str


class Refusal(BaseModel):
    detail: list[Problem]


def answer_json(advice: Advice, majors: Mapping[str, MajorInfo]) -> bytes:
    """An `Answer`. Most of it is particulars, which are written once and then only joined in."""
    language = get_language() or ""
    recommendations = b",".join(
        _joined(to_json(_placing(entry, language)), _particulars(majors[entry.major], language))
        for entry in advice.recommendations
    )
    themes = [ThemeScore(_theme(entry.theme, language), entry.score) for entry in advice.themes]
    rest = {name: getattr(advice, name) for name in ("says_little", "undecided", "level", "words")}
    return _joined(
        b'{"recommendations":[%b]}' % recommendations, to_json({"themes": themes, **rest})
    )


def _joined(first: bytes, second: bytes) -> bytes:
    """Two JSON objects as one."""
    return first.removesuffix(b"}") + b"," + second.removeprefix(b"{")


def _placing(suggestion: Suggestion, language: str) -> Placing:
    return Placing(
        rank=suggestion.rank,
        major=suggestion.major,
        name=_text(suggestion.major, language),
        score=suggestion.score,
        role=suggestion.role,
        why=_text(suggestion.why, language),
        reasons=[
            Because(
                reason.item, _text(reason.text, language), reason.answer, reason.effect, reason.mark
            )
            for reason in suggestion.reasons
        ],
        no_reason=suggestion.no_reason and _text(suggestion.no_reason, language),
    )


# Each of these is translated once. `language` is the active one, and only keys the cache.


@lru_cache(maxsize=_MOST_TEXTS_KEPT)
def _text(text: str, language: str) -> str:
    return model_text(text)


@lru_cache(maxsize=_MOST_TEXTS_KEPT)
def _theme(theme: Theme, language: str) -> Theme:
    return replace(theme, name=gettext(theme.name), meaning=gettext(theme.meaning))


@lru_cache(maxsize=_MOST_TEXTS_KEPT)
def _particulars(info: MajorInfo, language: str) -> bytes:
    description = model_text(info.description)
    known = Particulars(description or None, info.url or None, info.based_on)
    if basis := info.main:
        occupations = [gettext(title) for title in basis.facts.occupations]
        facts = replace(basis.facts, description=description, occupations=occupations)
        outlook = _current(basis.outlook)
        known = replace(known, facts=facts, outlook=outlook)
    known = replace(
        known,
        at_college=info.at_college,
        credential="; ".join(map(model_text, info.credentials)) or None,
        length=model_text(info.entry.length) or None,
        jobs=tuple(map(model_text, info.entry.jobs)),
        pay=model_text(info.entry.pay) or None,
    )
    return to_json(known)


def _current(outlook: Outlook) -> CurrentFacts:
    def said(text: str | None) -> str | None:
        return text and gettext(text)

    return CurrentFacts(
        graduates=outlook.graduates,
        graduates_note=said(outlook.graduates_note),
        graduate_school=said(outlook.graduate_school),
        degrees=outlook.degrees,
        occupations=[
            replace(
                job, title=gettext(job.title), education=said(job.education), note=said(job.note)
            )
            for job in outlook.occupations
        ],
    )
