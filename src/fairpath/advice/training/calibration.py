"""Refitting a finished model's offsets, on a user's people or on those of its population."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fairpath.advice.methods import METHODS
from fairpath.advice.model.forms import Form, suits_any
from fairpath.advice.model.model import Model, encode
from fairpath.advice.training.balance_statement import balance_statement
from fairpath.advice.training.balancing import Balance, balance, comparable, draw_people, prior_for
from fairpath.core.arrays import Ints
from fairpath.core.completing_encoder import alike
from fairpath.core.groups import LARGE_GROUP, Grouping
from fairpath.core.interests import Interests, Ratings
from fairpath.core.reranking.lifts import Lifts
from fairpath.core.threads import repeatable
from fairpath.errors import InputError
from fairpath.translatable import gettext_noop as _

_ENOUGH_OF_A_FORM = 0.75  # of its questions, for a person to count in balancing it
_SHARED_BY = 30  # people who answered the same questions, for those to get a form of their own
_MOST_NEW_FORMS = 8
_RULED = ("fair", "parity")
REBALANCED = _("The people who run this site rebalanced its lists on their own students.")


@dataclass(frozen=True, eq=False)
class Calibration:
    model: Model
    balances: tuple[Balance | None, ...]  # for each form; None where too few answered it


def calibrate(
    model: Model, interests: Interests, groupings: Sequence[Grouping], method: str
) -> Calibration:
    """Refit each form's offsets by the rule of `method`, on just the answers that it asks for."""
    if method not in _RULED:
        raise InputError(f"--method must be {' or '.join(_RULED)}, not '{method}'.")
    balances = tuple(
        _balance_form(model, form, interests, groupings, method) for form in model.forms
    )
    forms = []
    for form, found in zip(model.forms, balances, strict=True):
        same_terms = (
            method == "fair"
            and isinstance(form.offsets, Lifts)
            and groupings[-1].by == model.group_columns
        )
        if found is None and not (any(balances) and same_terms):
            raise InputError(
                f"Calibrating takes two groups of at least {LARGE_GROUP} people, each with "
                f"{_answers_needed(model, form):g} or more of the model's "
                f"{len(form.items):,} items answered or "
                "liked. Add people, or check --group."
            )
        forms.append(Form(form.items, found.offsets) if found else form)
    provenance = replace(model.provenance, balance=balance_statement(model, balances))
    calibrated = replace(
        model,
        method=method if model.method in ("unaware", *_RULED) else model.method,
        forms=tuple(forms),
        forms_by_length=False,
        group_columns=model.group_columns if model.group_heads else groupings[-1].by,
        provenance=provenance.after(REBALANCED),
    )
    return Calibration(calibrated, balances)


def _answers_needed(model: Model, form: Form) -> float:
    return _ENOUGH_OF_A_FORM * len(form.items) if len(model.forms) > 1 else model.fewest_answers


def _balance_form(
    model: Model, form: Form, interests: Interests, groupings: Sequence[Grouping], method: str
) -> Balance | None:
    if len(model.forms) > 1:
        interests = interests.about([model.items[item] for item in form.items]).about(model.items)
    people = np.flatnonzero(interests.per_person() >= _answers_needed(model, form))
    if not len(people):
        return None
    rule = METHODS[method].rule
    assert rule
    with repeatable():
        vectors = encode(model.encoder, interests.take(people))
        groups = [grouping.take(people) for grouping in groupings]
        if not comparable(groups, LARGE_GROUP):
            return None
        on_form = replace(model, forms=(form,))
        prior = prior_for(model, form.items, groups)
        if prior is None:
            return balance(on_form, vectors, groups, rule)
        own = groups[0].at_least(LARGE_GROUP)
        everyone = replace(own, codes=np.concatenate([own.codes, prior.grouping.codes]))
        found = balance(on_form, np.vstack([vectors, prior.vectors]), [everyone], rule)
    return Balance(found.offsets, groups, found.lists[: len(people)], drawn=len(prior.vectors))


def balances_without_data(model: Model) -> bool:
    """Whether offsets like the model's own can be fitted on people drawn from its population."""
    return (
        model.population is not None
        and model.method == "fair"
        and model.group_columns == (model.population.column,)
    )


def balance_for(model: Model, items: Ints, seed: int = 0) -> Balance:
    """Offsets for people who answer just `items`, fitted on the model's population."""
    with repeatable():
        drawn = draw_people(model, items, seed)
        on_form = replace(model, forms=(Form(items, None),))
        return balance(on_form, drawn.vectors, [drawn.grouping], "lifts")


def with_forms_for(model: Model, ratings: Ratings) -> Model:
    """The model, with a form for each new set of questions that these people answered.

    Such a set is all that the table asked, or one that many people share. Anyone else gets the
    nearest form.
    """
    if not balances_without_data(model):
        return model
    by_size = sorted(alike(ratings), key=lambda entry: -len(entry[1]))
    shared = [answered for answered, people in by_size if len(people) >= _SHARED_BY]
    forms = list(model.forms)
    for answered in [*shared[: _MOST_NEW_FORMS - 1], ratings.per_item() > 0]:
        if not suits_any(forms, answered):
            items = np.flatnonzero(answered)
            forms.append(Form(items, balance_for(model, items).offsets))
    return replace(model, forms=tuple(forms))
