"""One person at a time: the questions that a model asks, and its advice for a set of answers."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from fairpath.advice.advising.marks import Marked, Words, read_marks
from fairpath.advice.advising.reasons import (
    MARKS,
    NO_REASON,
    ROLES,
    WHY,
    Mark,
    Merit,
    Reasons,
    Role,
    best_reasons,
    find_reasons,
    interest_names,
    interest_texts,
    is_explainable,
    roles,
    say_little,
)
from fairpath.advice.instrument import ThemeScore
from fairpath.advice.model.model import Model
from fairpath.advice.starter.facts import Facts, facts_about
from fairpath.advice.training.questions import MOST_QUESTIONS
from fairpath.core.arrays import Ints
from fairpath.core.groups import Grouping
from fairpath.core.interests import Interests, Likes, Ratings
from fairpath.errors import InputError
from fairpath.tables.labels import some
from fairpath.tables.ratings import YES_OR_NO, Scale
from fairpath.tables.table import shorten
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
    item: str  # a question, a subject, or a major that the person named
    text: str
    answer: float  # for a subject or a major, 2 if it is loved and 1 if they are curious
    effect: float  # on the major's logit
    mark: Mark | None = None  # None for a question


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
class Advice:
    recommendations: list[Suggestion]
    themes: list[ThemeScore]  # empty unless the questions have themes
    says_little: bool  # nothing is marked, and the answers are all, or all but one, the same
    undecided: str | None  # if they say little, the model's programme for the undecided
    level: str
    words: Words


class AnswerError(InputError):
    def __init__(self, wording: str, *place: str, **figures: float | str) -> None:
        super().__init__(wording % figures)
        self.place = place or ("answers",)  # the argument at fault, and its item
        self.wording, self.figures = wording, figures  # kept apart, for translation


class Adviser:
    def __init__(self, model: Model, merit: Merit = best_reasons) -> None:
        if len(model.items) > MOST_QUESTIONS:
            raise InputError(
                f"This model has {len(model.items):,} items, "
                f"and the app asks {MOST_QUESTIONS} at most. Choose "
                "some with `fairpath questionnaire`, "
                "then train on them with `fairpath train --questions`."
            )
        self.model = model
        self.levels = {name: model.at_level(name) for name in model.level_names}
        self._merit = merit
        self.scale = model.scale or YES_OR_NO
        self.texts = model.instrument.wording
        order = model.question_forms[-1].items.tolist()
        self.questions = [Question(model.items[at], self.texts[model.items[at]]) for at in order]
        self.form_lengths = self.forms_within([question.item for question in self.questions])
        self.choices = _choices(self.scale)
        self._position = {item: index for index, item in enumerate(model.items)}
        self._rankers: dict[tuple[str, int], Model] = {}

    def forms_within(self, order: Sequence[str]) -> list[int]:
        """The lengths of the forms that someone completes by answering in this order, rising."""
        model = self.model
        forms = ({model.items[at] for at in form.items} for form in model.question_forms)
        return sorted({len(items) for items in forms if items == set(order[: len(items)])})

    def advise(
        self,
        answers: Mapping[str, float],
        k: int | None = None,
        *,
        loves: str = "",
        curious: str = "",
        level: str | None = None,
        group: str | None = None,
        not_for_me: Collection[str] = (),
    ) -> Advice:
        """Likes are answered 1 or 0. Only an aware model looks at `group`.

        Majors in `not_for_me` give way to the next ones. Each keeps the rank, role and reasons
        that it has in the whole list, so none is called the closest fit in another's stead.
        """
        k = k or self.model.places
        model = self.ranker(level, k)
        marked = self._marked(model, loves, curious)
        interests, words = self.check(answers, marked), marked.words.get(0, Words())
        grouping = Grouping((), ((group,),), np.zeros(1, dtype=int)) if group else None
        profiles = model.profile(interests, grouping, marked.marks)
        ranking = model.rank(profiles, max(k + len(not_for_me), model.places))
        reasons = None
        if is_explainable(model):
            reasons = find_reasons(model, interests, profiles, ranking.majors, self._merit)
        suggestions = []
        for place, position in enumerate(roles(ranking)[0].tolist()):
            major, role = model.majors[ranking.majors[0, place]], ROLES[position]
            if major in not_for_me:
                continue
            score = float(ranking.scores[0, place])
            because = reasons_at(model, reasons, 0, place) if reasons else []
            no_reason = NO_REASON if reasons and not because else None
            facts = facts_about(major)
            suggestions.append(
                Suggestion(place + 1, major, score, role, WHY[role], because, no_reason, facts)
            )
        says_little = self._says_little(answers, marked.marks)
        undecided = model.undecided if says_little and model.undecided else None
        themes = model.instrument.theme_scores(answers)
        return Advice(suggestions[:k], themes, says_little, undecided, model.level, words)

    def ranker(self, level: str | None = None, k: int | None = None) -> Model:
        """The model that makes lists of `k` at a level. Both have the model's defaults."""
        names, usual = self.model.level_names, self.model.places
        key = names[0] if level is None else level, min(k or usual, usual)
        if key[0] not in names:
            raise AnswerError(
                _("The level must be one of: %(levels)s."), "level", levels=some(names)
            )
        if key not in self._rankers:
            self._rankers[key] = self.levels[key[0]].for_lists_of(key[1])
        return self._rankers[key]

    def check(self, answers: Mapping[str, float], marked: Marked | None = None) -> Interests:
        """The answers as the model takes them, if with any marks they are enough for a list."""
        model, scale, marked = self.model, self.scale, marked or Marked()
        values = np.full((1, len(model.items)), np.nan)
        for item, answer in answers.items():
            if item not in self._position:
                raise AnswerError(_("There is no such question."), "answers", item)
            if scale == YES_OR_NO and answer not in (0, 1):
                raise AnswerError(_("The answer must be 1 for yes or 0 for no."), "answers", item)
            if not scale.low <= answer <= scale.high:
                wording = _("The answer must be from %(low)g to %(high)g.")
                raise AnswerError(wording, "answers", item, low=scale.low, high=scale.high)
            values[0, self._position[item]] = answer
        interests: Interests = Ratings(model.items, values, (scale.low, scale.high))
        if model.scale is None:
            interests = Likes(model.items, sparse.csr_array(values == 1, dtype=np.float32))
        if model.can_rank(interests, marked.marks)[0]:
            return interests
        if words := marked.words.get(0):
            typed = some(map(shorten, (*words.unknown, *words.disliked)))
            wording = _("A list takes one interest that we know, and these give none: %(typed)s.")
            raise AnswerError(wording, "loves", typed=typed)
        if not model.scale:
            raise AnswerError(_("A list takes at least one yes."))
        wording = _("A list takes at least %(least)d answers, and there are %(given)d.")
        raise AnswerError(wording, least=model.instrument.fewest_answers, given=len(answers))

    def _marked(self, model: Model, loves: str, curious: str) -> Marked:
        if not (loves or curious):
            return Marked()
        if not model.takes_subjects:
            wording = _("This model takes answers to its questions, and no subjects.")
            raise AnswerError(wording, "loves" if loves else "curious")
        return read_marks(model, [loves], [curious])

    def _says_little(self, answers: Mapping[str, float], marks: Ints | None) -> bool:
        only_likes_sent = self.model.scale is None and len(answers) < len(self.questions)
        if only_likes_sent or not answers:
            return False
        values = np.array([list(answers.values())], float)
        given = Ratings(tuple(answers), values, (self.scale.low, self.scale.high))
        return bool(say_little(given, marks)[0])


def reasons_at(model: Model, reasons: Reasons, person: int, place: int) -> list[Because]:
    names, texts = interest_names(model), interest_texts(model)
    columns = (reasons.items, reasons.answers, reasons.effects)
    told = zip(*(column[person, place].tolist() for column in columns), strict=True)
    first_topic = len(model.items)
    return [
        Because(names[at], texts[at], answer, effect, MARKS[answer] if at >= first_topic else None)
        for at, answer, effect in told
        if at >= 0
    ]


def _choices(scale: Scale) -> list[Choice]:
    """The scale's whole numbers or, on a long or fractional scale, evenly spaced points."""
    words, width = scale.words, scale.high - scale.low
    count = len(words) or (int(width) + 1 if width == int(width) and width < _MOST_CHOICES else 5)
    values = np.linspace(scale.low, scale.high, count).tolist()
    return [
        Choice(value, words[index] if words else f"{value:g}") for index, value in enumerate(values)
    ]
