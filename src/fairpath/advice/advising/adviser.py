"""One person at a time: the questions that a model asks, and its advice for a set of answers."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from fairpath.advice.advising.reasons import (
    NO_REASON,
    ROLES,
    WHY,
    Merit,
    Reasons,
    Role,
    find_reasons,
    is_explainable,
    roles,
    say_little,
    telling,
)
from fairpath.advice.model.model import Model
from fairpath.advice.starter.activities import ANSWERS, THEMES, Theme
from fairpath.advice.starter.facts import Facts, facts_about
from fairpath.advice.training.questions import MOST_QUESTIONS
from fairpath.advice.wording import asks_activities, question_texts
from fairpath.core.groups import Grouping
from fairpath.core.interests import Interests, Likes, Ratings
from fairpath.core.reranking.lifts import PLACES
from fairpath.errors import InputError
from fairpath.tables.ratings import YES_OR_NO, Scale
from fairpath.translatable import gettext_noop as _

_MOST_CHOICES = 11


@dataclass(frozen=True)
class Question:
    item: str
    text: str


@dataclass(frozen=True)
class Choice:
    value: float
    label: str


@dataclass(frozen=True)
class Because:
    item: str
    text: str
    answer: float
    effect: float  # on the major's logit


@dataclass(frozen=True)
class Suggestion:
    rank: int
    major: str
    score: float
    role: Role
    why: str  # the role, as a sentence
    reasons: list[Because]
    no_reason: str | None  # says so when a model that gives reasons finds none
    facts: Facts | None


@dataclass(frozen=True)
class ThemeScore:
    theme: Theme
    score: float  # the mean answer


@dataclass(frozen=True)
class Advice:
    recommendations: list[Suggestion]
    themes: list[ThemeScore]  # empty unless the questions are the starter's
    says_little: bool  # the answers are all, or all but one, the same


class AnswerError(InputError):
    def __init__(self, wording: str, item: str | None = None, **figures: float) -> None:
        super().__init__(wording % figures)
        self.item = item
        self.wording, self.figures = wording, figures  # kept apart, for translation


class Adviser:
    def __init__(self, model: Model, merit: Merit = telling) -> None:
        if len(model.items) > MOST_QUESTIONS:
            raise InputError(
                f"This model has {len(model.items):,} items, "
                f"and the app asks {MOST_QUESTIONS} at most. Choose "
                "some with `fairpath questionnaire`, "
                "then train on them with `fairpath train --questions`."
            )
        self.model = model
        self._merit = merit
        self.scale = model.scale or YES_OR_NO
        self.asks_activities = asks_activities(model)
        self.texts = question_texts(model)
        order = model.forms[-1].items.tolist()
        self.questions = [Question(model.items[at], self.texts[model.items[at]]) for at in order]
        self.form_lengths = self.forms_within([question.item for question in self.questions])
        self.choices = _choices(self.scale, ANSWERS if self.asks_activities else ())
        self._position = {item: index for index, item in enumerate(model.items)}

    def forms_within(self, order: Sequence[str]) -> list[int]:
        """The lengths of the model's forms that someone completes by answering in this order,
        shortest first.
        """
        forms = ({self.model.items[at] for at in form.items} for form in self.model.forms)
        return sorted({len(items) for items in forms if items == set(order[: len(items)])})

    def advise(
        self,
        answers: Mapping[str, float],
        k: int = 3,
        *,
        group: str | None = None,
        not_for_me: Collection[str] = (),
    ) -> Advice:
        """Likes are answered 1 or 0. Only an aware model looks at `group`.

        Majors in `not_for_me` give way to the next ones. Each keeps the rank, role and reasons
        that it has in the whole list, so none is called the closest fit in another's stead.
        """
        model, interests = self.model, self.check(answers)
        profiles = model.profile(
            interests, Grouping((), ((group,),), np.zeros(1, dtype=int)) if group else None
        )
        ranking = model.rank(profiles, max(k + len(not_for_me), PLACES))
        reasons = None
        if is_explainable(model):
            reasons = find_reasons(model, interests, profiles, ranking.majors, self._merit)
        suggestions = []
        for place, position in enumerate(roles(ranking.fit_ranks)[0].tolist()):
            major, role = model.majors[ranking.majors[0, place]], ROLES[position]
            if major in not_for_me:
                continue
            score, because = float(ranking.scores[0, place]), self._because(reasons, place)
            no_reason = NO_REASON if reasons is not None and not because else None
            facts = facts_about(major)
            suggestions.append(
                Suggestion(place + 1, major, score, role, WHY[role], because, no_reason, facts)
            )
        return Advice(suggestions[:k], self._themes(answers), self._says_little(answers))

    def check(self, answers: Mapping[str, float]) -> Interests:
        """The answers as the model takes them, if they are enough for a list."""
        model, scale = self.model, self.scale
        values = np.full((1, len(model.items)), np.nan)
        for item, answer in answers.items():
            if item not in self._position:
                raise AnswerError(_("There is no such question."), item)
            if scale == YES_OR_NO and answer not in (0, 1):
                raise AnswerError(_("The answer must be 1 for yes or 0 for no."), item)
            if not scale.low <= answer <= scale.high:
                wording = _("The answer must be from %(low)g to %(high)g.")
                raise AnswerError(wording, item, low=scale.low, high=scale.high)
            values[0, self._position[item]] = answer
        interests: Interests = Ratings(model.items, values, (scale.low, scale.high))
        if model.scale is None:
            interests = Likes(model.items, sparse.csr_array(values == 1, dtype=np.float32))
        if not model.can_rank(interests)[0]:
            if not model.scale:
                raise AnswerError(_("A list takes at least one yes."))
            wording = _("A list takes at least %(least)d answers, and there are %(given)d.")
            raise AnswerError(wording, least=model.fewest_answers, given=len(answers))
        return interests

    def _because(self, reasons: Reasons | None, place: int) -> list[Because]:
        if reasons is None:
            return []
        told = (
            column[0, place].tolist()
            for column in (reasons.items, reasons.answers, reasons.effects)
        )
        items = self.model.items
        return [
            Because(items[item], self.texts[items[item]], answer, effect)
            for item, answer, effect in zip(*told, strict=True)
            if item >= 0
        ]

    def _says_little(self, answers: Mapping[str, float]) -> bool:
        only_likes_sent = self.model.scale is None and len(answers) < len(self.questions)
        if only_likes_sent:
            return False
        given = Ratings(
            tuple(answers),
            np.array([list(answers.values())], float),
            (self.scale.low, self.scale.high),
        )
        return bool(say_little(given)[0])

    def _themes(self, answers: Mapping[str, float]) -> list[ThemeScore]:
        by_theme: dict[str, list[float]] = {letter: [] for letter in THEMES}
        for item, answer in answers.items() if self.asks_activities else ():
            by_theme[item[0]].append(answer)
        return [
            ThemeScore(THEMES[letter], sum(given) / len(given))
            for letter, given in by_theme.items()
            if given
        ]


def _choices(scale: Scale, usual_words: tuple[str, ...]) -> list[Choice]:
    """The scale's whole numbers or, on a long or fractional scale, evenly spaced points."""
    words, width = scale.words or usual_words, scale.high - scale.low
    count = len(words) or (int(width) + 1 if width == int(width) and width < _MOST_CHOICES else 5)
    values = np.linspace(scale.low, scale.high, count).tolist()
    return [
        Choice(value, words[index] if words else f"{value:g}") for index, value in enumerate(values)
    ]
