"""Fitting a model's offsets: on real people, or on synthetic ones from its population."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fairpath.advice.methods import Rule
from fairpath.advice.model.forms import Form, Offsets, suits_any
from fairpath.advice.model.model import Model, Profiles
from fairpath.core.arrays import Ints
from fairpath.core.completing_encoder import alike
from fairpath.core.groups import LARGE_GROUP, Grouping
from fairpath.core.interests import Interests, Ratings
from fairpath.core.reranking.leaning import fit_leaning
from fairpath.core.reranking.lifts import fit_lifts
from fairpath.core.reranking.parity import fit_parity
from fairpath.core.threads import repeatable, side_by_side

_SHARED_BY = 30  # people who answered the same questions, for those to get a form of their own
_MOST_NEW_FORMS = 8


@dataclass(frozen=True, eq=False)
class Balance:
    offsets: tuple[Offsets, ...]  # for each of the model's terms; none without two large groups
    groupings: Sequence[Grouping]  # of the people that the offsets were fitted on
    lists: Ints  # (people, places) what those people are then shown, in the usual list
    drawn: int | None = None  # synthetic people fitted on beside those; None if there is no prior


@dataclass(frozen=True, eq=False)
class Sample:
    """People to balance for. Their majors are not needed."""

    interests: Interests  # in the model's items
    marks: Ints | None  # (people, topics)
    groupings: Sequence[Grouping]

    def take(self, people: Ints) -> Sample:
        marks = None if self.marks is None else self.marks[people]
        groupings = [grouping.take(people) for grouping in self.groupings]
        return Sample(self.interests.take(people), marks, groupings)

    def asked(self, form: Form) -> Sample:
        """With only what the form asks; if that is subjects, only the people who marked any."""
        interests = self.interests
        if isinstance(interests, Ratings):
            on_form = np.isin(np.arange(len(interests.items)), form.items)
            interests = replace(interests, values=np.where(on_form, interests.values, np.nan))
        if not form.subjects:
            return Sample(interests, None, self.groupings)
        marked = np.array([], int) if self.marks is None else np.flatnonzero(self.marks.any(axis=1))
        return replace(self, interests=interests).take(marked)


def comparable(groupings: Sequence[Grouping], size: int) -> list[Grouping]:
    """The groupings that have two or more groups of `size` people, without their smaller groups."""
    large = (grouping.at_least(size) for grouping in groupings)
    return [grouping for grouping in large if len(grouping.labels) > 1]


def balance(model: Model, profiles: Profiles, groupings: Sequence[Grouping], rule: Rule) -> Balance:
    """Offsets for the shared head of a model that has one form."""
    large = comparable(groupings, LARGE_GROUP)
    if not large:
        shortlist, _ = model.shortlist(profiles, model.terms[-1])
        return Balance((), groupings, shortlist.majors[:, : model.places])

    people = np.flatnonzero(np.any([grouping.codes >= 0 for grouping in large], axis=0))
    large = [grouping.take(people) for grouping in large]
    features, majors = model.leaning_features(profiles, model.forms[0]), len(model.majors)
    leaning = fit_leaning(features[people], large)
    offsets: list[Offsets] = []
    for terms in model.terms:
        shortlist, _ = model.shortlist(profiles, terms)
        if rule == "lifts":
            offsets.append(fit_lifts(shortlist.take(people), leaning, large, majors, terms))
        else:
            offsets.append(fit_parity(shortlist.take(people), leaning, majors))
    order = offsets[-1].order(shortlist, features, min(model.places, majors))
    return Balance(tuple(offsets), groupings, np.take_along_axis(shortlist.majors, order, axis=1))


def balance_form(model: Model, form: Form, sample: Sample, rule: Rule = "lifts") -> Balance:
    """`sample` holds only what the form asks."""
    on_form = replace(model, forms=(form,))
    profiles = on_form.profile(sample.interests, marks=sample.marks)
    return balance(on_form, profiles, sample.groupings, rule)


def balances_without_data(model: Model) -> bool:
    """Whether offsets like the model's own can be fitted on people drawn from its population."""
    return (
        model.population is not None
        and model.method == "fair"
        and model.group_columns == (model.population.column,)
    )


def draw_people(model: Model, seed: int = 0) -> Sample:
    """Synthetic people who answer everything. A population holds the items, then the subjects."""
    assert model.population and model.scale
    with repeatable():
        steps, grouping = model.population.draw(seed)
    answers, subjects = np.hsplit(steps, [len(model.items)])
    ratings = Ratings(model.items, model.scale.low + answers, (model.scale.low, model.scale.high))
    marks = None
    if model.subjects:
        marks = np.pad(subjects.astype(np.int8), [(0, 0), (0, len(model.subjects.sources))])
    return Sample(ratings, marks, [grouping])


def balanced_on_population(model: Model, forms: Sequence[Form]) -> tuple[Form, ...]:
    drawn = draw_people(model)

    def balanced(form: Form) -> Form:
        return replace(form, offsets=balance_form(model, form, drawn.asked(form)).offsets)

    with repeatable():
        return tuple(side_by_side(balanced, forms))


def with_forms_for(model: Model, ratings: Ratings) -> Model:
    """The model, with a form for each new set of questions that these people answered.

    Such a set is all that the table asked, or one that many people share. Anyone else gets the
    nearest form.
    """
    if not (len(ratings) and balances_without_data(model)):
        return model
    by_size = sorted(alike(ratings), key=lambda entry: -len(entry[1]))
    shared = [answered for answered, people in by_size if len(people) >= _SHARED_BY]
    new: list[Form] = []
    for answered in [*shared[: _MOST_NEW_FORMS - 1], ratings.per_item() > 0]:
        if not suits_any([*model.question_forms, *new], answered):
            new.append(Form(np.flatnonzero(answered)))
    return replace(model, forms=model.forms + balanced_on_population(model, new)) if new else model
