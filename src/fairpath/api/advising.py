"""One person at a time: the questions that a model asks, and its advice for a set of answers."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from os import PathLike

import numpy as np
from scipy import sparse

from fairpath.api.recommending import load
from fairpath.data.groups import Grouping
from fairpath.data.interests import Interests, Likes, Ratings
from fairpath.data.questions import MOST_QUESTIONS
from fairpath.data.ratings import YES_OR_NO, Scale
from fairpath.errors import InputError
from fairpath.model.explain import Explanation, explain, is_explainable
from fairpath.model.model import Model
from fairpath.starter.facts import Facts, facts_about
from fairpath.starter.questions import ACTIVITIES, ANSWERS, THEMES, Theme, are_activities

_MOST_CHOICES = 11
_REASONS = 3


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
    reasons: list[Because]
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
    def __init__(self, message: str, item: str | None = None) -> None:
        super().__init__(message)
        self.item = item


class Adviser:
    def __init__(self, model: Model) -> None:
        if len(model.items) > MOST_QUESTIONS:
            raise InputError(
                f"This model has {len(model.items):,} items, and the app asks {MOST_QUESTIONS} at most. Choose "
                "some with `fairpath questionnaire`, then train on them with `fairpath train --questions`."
            )
        self.model = model
        self.scale = model.scale or YES_OR_NO
        self.asks_activities = are_activities(model.items) and (self.scale.low, self.scale.high) == (1, 5)
        self.texts = dict(zip(model.items, model.texts or model.items, strict=True))
        if self.asks_activities:
            self.texts |= {item: ACTIVITIES[item] for item, text in self.texts.items() if text == item}
        self.questions = [Question(model.items[at], self.texts[model.items[at]]) for at in model.forms[-1].items]
        self.form_lengths = [len(form.items) for form in model.forms]  # each form is the start of the next
        self.choices = _choices(self.scale, ANSWERS if self.asks_activities else ())
        self._position = {item: index for index, item in enumerate(model.items)}

    def advise(self, answers: Mapping[str, float], k: int = 3, *, group: str | None = None) -> Advice:
        """Likes are answered 1 or 0. Only an aware model looks at `group`."""
        model, interests = self.model, self.check(answers)
        profiles = model.profile(interests, Grouping((), ((group,),), np.zeros(1, dtype=int)) if group else None)
        ranking = model.rank(profiles, k)
        explanation = next(explain(model, interests, profiles, ranking.majors)) if is_explainable(model) else None
        suggestions = [
            Suggestion(
                place + 1,
                model.majors[major],
                score,
                self._reasons(explanation, place),
                facts_about(model.majors[major]),
            )
            for place, (major, score) in enumerate(
                zip(ranking.majors[0].tolist(), ranking.scores[0].tolist(), strict=True)
            )
        ]
        return Advice(suggestions, self._themes(answers), self._says_little(answers))

    def check(self, answers: Mapping[str, float]) -> Interests:
        """The answers as the model takes them, if they are enough for a list."""
        model, scale = self.model, self.scale
        values = np.full((1, len(model.items)), np.nan)
        for item, answer in answers.items():
            if item not in self._position:
                raise AnswerError("There is no such question.", item)
            if scale == YES_OR_NO and answer not in (0, 1):
                raise AnswerError("The answer must be 1 for yes or 0 for no.", item)
            if not scale.low <= answer <= scale.high:
                raise AnswerError(f"The answer must be from {scale.low:g} to {scale.high:g}.", item)
            values[0, self._position[item]] = answer
        interests: Interests = Ratings(model.items, values, (scale.low, scale.high))
        if model.scale is None:
            interests = Likes(model.items, sparse.csr_array(values == 1, dtype=np.float32))
        if not model.can_rank(interests)[0]:
            needed = f"{model.fewest_answers} answers, and there are {len(answers)}" if model.scale else "one yes"
            raise AnswerError(f"A list takes at least {needed}.")
        return interests

    def _reasons(self, explanation: Explanation | None, place: int) -> list[Because]:
        """What raised the major most, with things enjoyed ahead of things merely not disliked, or disliked."""
        if explanation is None:
            return []
        middle = (self.scale.low + self.scale.high) / 2
        raising = explanation.reasons(self.model.items, place, most=MOST_QUESTIONS)
        best = sorted(raising, key=lambda reason: reason.answer is not None and reason.answer <= middle)[:_REASONS]
        return [Because(r.item, self.texts[r.item], 1 if r.answer is None else r.answer, r.effect) for r in best]

    def _says_little(self, answers: Mapping[str, float]) -> bool:
        if self.model.scale is None and len(answers) < len(self.questions):  # a caller may send only the likes
            return False
        odd_ones = len(answers) - max(Counter(answers.values()).values())
        # One yes among noes is telling. One different rating among many is not.
        return odd_ones == 0 or (odd_ones == 1 and len(self.choices) > 2 and len(answers) > 10)

    def _themes(self, answers: Mapping[str, float]) -> list[ThemeScore]:
        by_theme: dict[str, list[float]] = {letter: [] for letter in THEMES}
        for item, answer in answers.items() if self.asks_activities else ():
            by_theme[item[0]].append(answer)
        return [ThemeScore(THEMES[letter], sum(given) / len(given)) for letter, given in by_theme.items() if given]


def load_adviser(path: str | PathLike[str] | None = None) -> Adviser:
    return Adviser(load(path).model)


def _choices(scale: Scale, usual_words: tuple[str, ...]) -> list[Choice]:
    """The scale's whole numbers or, on a long or fractional scale, evenly spaced points."""
    words, width = scale.words or usual_words, scale.high - scale.low
    count = len(words) or (int(width) + 1 if width == int(width) and width < _MOST_CHOICES else 5)
    values = np.linspace(scale.low, scale.high, count).tolist()
    return [Choice(value, words[index] if words else f"{value:g}") for index, value in enumerate(values)]
