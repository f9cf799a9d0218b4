"""Fitting a finished model's offsets to a set of people."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fairpath.data.arrays import Floats
from fairpath.data.groups import LARGE_GROUP, Grouping
from fairpath.data.interests import Interests
from fairpath.errors import InputError
from fairpath.model.balancing import Balance, fit_offsets
from fairpath.model.model import SHARED_HEAD, Form, Model, Profiles, encode
from fairpath.model.threads import repeatable

_NEARLY_ALL = 0.75  # of a form's questions


def balance(model: Model, vectors: Floats, groupings: Sequence[Grouping]) -> Balance:
    """Offsets for the model's shared head."""
    everyone = Profiles(vectors, np.zeros(len(vectors), dtype=int), np.full(len(vectors), SHARED_HEAD))
    return fit_offsets(model.shortlist(everyone)[0], vectors, groupings, len(model.majors))


def calibrate(model: Model, interests: Interests, groupings: Sequence[Grouping]) -> tuple[Model, list[Balance]]:
    """Refit each form's offsets on just the answers that the form asks for."""
    balances = []
    for form in model.forms:
        asked, needed = interests, float(model.fewest_answers)
        if len(model.forms) > 1:
            asked = interests.about([model.items[item] for item in form.items]).about(model.items)
            needed = _NEARLY_ALL * len(form.items)
        people = np.flatnonzero(asked.per_person() >= needed)
        if len(people):
            with repeatable():
                vectors = encode(model.encoder, asked.take(people))
                balances.append(balance(model, vectors, [grouping.take(people) for grouping in groupings]))
        if not len(people) or balances[-1].offsets is None:
            raise InputError(
                f"Calibrating takes two groups of at least {LARGE_GROUP} people, each with {needed:g} or more of the "
                f"model's {len(form.items):,} items answered or liked. Add people, or check --group."
            )
    forms = tuple(Form(form.items, found.offsets) for form, found in zip(model.forms, balances, strict=True))
    method = "fair" if model.method == "unaware" else model.method
    columns = model.group_columns if model.group_heads else groupings[-1].by
    return replace(model, method=method, forms=forms, group_columns=columns), balances
