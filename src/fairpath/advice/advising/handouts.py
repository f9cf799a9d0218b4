"""What each student's page says. No group reaches it."""

from dataclasses import dataclass

import numpy as np

from fairpath.advice.advising.people import Audience
from fairpath.advice.advising.reasons import (
    NO_REASON,
    ROLES,
    WHY,
    Role,
    find_reasons,
    is_explainable,
    roles,
)
from fairpath.advice.model.model import Model, Profiles, Ranking
from fairpath.advice.starter.activities import THEMES
from fairpath.advice.starter.identity import description_of
from fairpath.advice.wording import asks_activities, question_texts
from fairpath.core.arrays import Floats, Ints, Mask
from fairpath.core.interests import Ratings


@dataclass(frozen=True)
class ShownMajor:
    name: str
    role: Role
    why: str  # the role, as a sentence
    reasons: list[str]  # things enjoyed, in the questions' own words
    no_reason: str  # says so when a model that gives reasons finds none
    description: str
    url: str


@dataclass(frozen=True)
class ThemeMean:
    name: str
    meaning: str
    score: float  # the mean answer, from 1 to 5


@dataclass(frozen=True)
class StudentPage:
    id: str
    name: str
    answered: int
    majors: list[ShownMajor]
    not_for_me: tuple[str, ...]
    themes: list[ThemeMean]  # strongest first; empty unless the questions are the starter's
    says_little: bool


def student_pages(
    model: Model,
    everyone: Audience,
    profiles: Profiles,
    ranking: Ranking,
    places: Ints,
    say_little: Mask,
) -> list[StudentPage]:
    """`places` says where in the ranking each student's majors are, with -1 for none."""
    interests, texts = everyone.interests, list(question_texts(model).values())
    role_at = roles(ranking.fit_ranks)
    reasons = None
    if is_explainable(model):
        reasons = find_reasons(model, interests, profiles, ranking.majors)

    def shown(student: int, place: int) -> ShownMajor:
        name, role = model.majors[ranking.majors[student, place]], ROLES[role_at[student, place]]
        told = [texts[at] for at in reasons.items[student, place] if at >= 0] if reasons else []
        no_reason = NO_REASON if reasons and not told else ""
        entry = model.catalogue.entry(name)
        return ShownMajor(name, role, WHY[role], told, no_reason, description_of(entry), entry.url)

    def themes(student: int) -> list[ThemeMean]:
        if isinstance(interests, Ratings) and asks_activities(model):
            return _themes(interests.items, interests.values[student])
        return []

    return [
        StudentPage(
            id=everyone.ids[student],
            name=everyone.names[student],
            answered=int(answered),
            majors=[shown(student, place) for place in places[student] if place >= 0],
            not_for_me=everyone.not_for_me.get(student, ()),
            themes=themes(student),
            says_little=bool(say_little[student]),
        )
        for student, answered in enumerate(interests.per_person())
    ]


def _themes(items: tuple[str, ...], answers: Floats) -> list[ThemeMean]:
    letters, found = np.array([item[0] for item in items]), []
    for letter, theme in THEMES.items():
        given = answers[(letters == letter) & ~np.isnan(answers)]
        if len(given):
            found.append(ThemeMean(theme.name, theme.meaning, float(given.mean())))
    return sorted(found, key=lambda theme: -theme.score)
