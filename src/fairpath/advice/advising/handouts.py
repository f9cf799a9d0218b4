"""What each student's page says. No group reaches it."""

from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal

import numpy as np
import polars as pl

from fairpath.advice.advising.adviser import reasons_at
from fairpath.advice.advising.major_info import info_by_major
from fairpath.advice.advising.people import Audience
from fairpath.advice.advising.reasons import (
    NO_REASON,
    ROLES,
    WHY,
    Reasons,
    Role,
    roles,
)
from fairpath.advice.model.model import Model, Ranking
from fairpath.advice.starter.subjects import LEVELS
from fairpath.core.arrays import Ints, Mask
from fairpath.core.interests import Ratings

_MOVED = "We moved this up to widen your list."


@dataclass(frozen=True)
class ShownMajor:
    name: str
    role: Role
    why: str  # the role, as a sentence; empty for a major that nothing points to
    reasons: list[str]  # things enjoyed, in the questions' own words
    no_reason: str  # says so when a model that gives reasons finds none
    description: str
    url: str
    pay: str
    award: str  # its credential and length, if the college gives them


@dataclass(frozen=True)
class ThemeMean:
    name: str
    meaning: str
    score: float  # the mean answer, from 1 to 5


@dataclass(frozen=True)
class StudentPage:
    id: str
    name: str
    level: str  # in words; empty if the model has only one
    loves: str  # as typed, so that the student can see a misreading
    curious: str
    majors: list[ShownMajor]
    not_for_me: tuple[str, ...]
    themes: list[ThemeMean]  # strongest first; empty unless the questions have themes
    says_little: bool
    remark: str  # what they should know about how their answers were read
    unseen: bool  # another model made their link, so this may not be the list that they saw


def one_decimal(score: float) -> str:
    """A half rounds up, as it does in the app."""
    return str(Decimal(score).quantize(Decimal("0.1"), ROUND_HALF_UP))


def student_pages(
    model: Model,
    everyone: Audience,
    reasons: Reasons | None,
    ranking: Ranking,
    places: Ints,
    say_little: Mask,
    remarks: pl.Series,
) -> list[StudentPage]:
    """`places` says where in the ranking each student's majors are, with -1 for none."""
    interests = everyone.interests
    typed = everyone.typed or [(None, None)] * len(interests)
    role_at = roles(ranking)
    rated = model.can_rank(interests)
    by_level = {name: info_by_major(model.at_level(name)) for name in everyone.levels.unique()}

    def shown(student: int, place: int) -> ShownMajor:
        name, role = model.majors[ranking.majors[student, place]], ROLES[role_at[student, place]]
        told = [one.text for one in reasons_at(model, reasons, student, place)] if reasons else []
        no_reason = NO_REASON if reasons and not told else ""
        info = by_level[everyone.levels[student]][name]
        # Some major always ranks first, so closeness takes a reason too.
        why = WHY[role] if not (model.subjects and no_reason) else _MOVED * (role == "lifted")
        award = " · ".join(filter(None, [*info.credentials, info.entry.length]))
        return ShownMajor(
            name, role, why, told, no_reason, info.description, info.url, info.pay_in_words, award
        )

    def themes(student: int) -> list[ThemeMean]:
        if not (isinstance(interests, Ratings) and rated[student]):
            return []
        given = zip(interests.items, interests.values[student].tolist(), strict=True)
        answers = {item: answer for item, answer in given if not np.isnan(answer)}
        scores = sorted(model.instrument.theme_scores(answers), key=lambda one: -one.score)
        return [ThemeMean(one.theme.name, one.theme.meaning, one.score) for one in scores]

    return [
        StudentPage(
            id=everyone.ids[student],
            name=everyone.names[student],
            level=LEVELS[everyone.levels[student]] if model.levels else "",
            loves=typed[student][0] or "",
            curious=typed[student][1] or "",
            majors=[shown(student, place) for place in places[student] if place >= 0],
            not_for_me=everyone.not_for_me.get(student, ()),
            themes=themes(student),
            says_little=bool(say_little[student]),
            remark=remarks[student] or "",
            unseen=student in everyone.foreign,
        )
        for student in range(len(interests))
    ]
