"""Refitting a finished model's offsets on a user's own people."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from fairpath.advice.methods import METHODS, Rule
from fairpath.advice.model.forms import Form
from fairpath.advice.model.model import Model
from fairpath.advice.training.balance_notes import balance_statement, describe_balance
from fairpath.advice.training.balancing import (
    Balance,
    Sample,
    balance_form,
    comparable,
    draw_people,
)
from fairpath.core.groups import LARGE_GROUP
from fairpath.core.interests import Ratings
from fairpath.core.reranking.lifts import Lifts
from fairpath.core.threads import repeatable, side_by_side
from fairpath.errors import InputError
from fairpath.tables.genders import group_key, is_about_gender
from fairpath.tables.labels import some
from fairpath.translatable import gettext_noop as _

_ENOUGH_OF_A_FORM = 0.75  # of its questions, for a person to count in balancing it
_SMALL_COHORT = 1_000  # people; up to here the whole prior is used
_HALVING = 400  # people; each so many more halve the prior
_RULED = ("fair", "parity")
REBALANCED = _("The people who run this site rebalanced its lists on their own students.")
_IN_SAMPLE = (
    "A gap among the people that the lists were balanced on flatters them. "
    "Expect a larger one among new people."
)
_NO_SUBJECTS = (
    "This model takes no subjects: balancing them in this way takes people with the columns loves "
    "and curious."
)


@dataclass(frozen=True, eq=False)
class Calibration:
    model: Model
    notes: list[str]


def calibrate(model: Model, sample: Sample, method: str) -> Calibration:
    """Refit each form's offsets at each level, on just the answers that the form asks for."""
    rule = METHODS[method].rule if method in _RULED else None
    if rule is None:
        raise InputError(f"--method must be {' or '.join(_RULED)}, not '{method}'.")
    by = sample.groupings[-1].by
    if rule == "parity":  # it balances every length at once
        model = replace(model, terms=model.terms[:1])
    drawn = draw_people(model) if model.population else None

    forms, balances = {}, {}
    for name in model.level_names:
        own = model.at_level(name)
        people = _about(own, model, sample)
        prior = drawn and _about(own, model, drawn)
        with repeatable():
            of_form = partial(_balance, own, sample=people, drawn=prior, rule=rule)
            balances[name] = list(side_by_side(of_form, own.forms))
        same_terms = rule == "lifts" and by == model.group_columns
        forms[name] = _refitted(own, balances[name], same_terms)

    usual = balances[model.level_names[0]]
    provenance = replace(model.provenance, balance=balance_statement(model, usual))
    calibrated = replace(
        model,
        method=method if model.method in ("unaware", *_RULED) else model.method,
        forms=forms[model.level],
        levels=tuple(replace(level, forms=forms[level.name]) for level in model.levels),
        group_columns=model.group_columns if model.group_heads else by,
        provenance=provenance.after(REBALANCED),
    )
    return Calibration(calibrated, _describe(model, calibrated, usual))


def _about(narrow: Model, whole: Model, sample: Sample) -> Sample:
    """The sample with marks for just the topics of one level."""
    if not (narrow.subjects and whole.subjects):
        return sample
    return replace(sample, marks=narrow.subjects.marks_from(whole.subjects, sample.marks))


def _refitted(model: Model, balances: list[Balance | None], same_terms: bool) -> tuple[Form, ...]:
    """A form that too few answered keeps its offsets, if those are of the kind asked for."""
    forms = []
    for form, found in zip(model.forms, balances, strict=True):
        has_lifts = bool(form.offsets) and isinstance(form.offsets[0], Lifts)
        if found:
            forms.append(Form(form.items, found.offsets, form.subjects))
        elif any(balances) and same_terms and has_lifts:
            forms.append(form)
        elif not form.subjects:
            raise InputError(
                f"Calibrating takes two groups of at least {LARGE_GROUP} people, each with "
                f"{_answers_needed(model, form):g} or more of the model's {len(form.items):,} "
                "items answered or liked. Add people, or check --group."
            )
    return tuple(forms)


def _answers_needed(model: Model, form: Form) -> float:
    if len(model.forms) > 1:
        return _ENOUGH_OF_A_FORM * len(form.items)
    return model.instrument.fewest_answers


def _balance(
    model: Model, form: Form, sample: Sample, drawn: Sample | None, rule: Rule
) -> Balance | None:
    """None if too few answered the form."""
    sample = sample.asked(form)
    sample = sample.take(
        np.flatnonzero(sample.interests.per_person() >= _answers_needed(model, form))
    )
    if not comparable(sample.groupings, LARGE_GROUP):
        return None
    prior = drawn and _prior(drawn.asked(form), sample)
    if prior is None:
        return balance_form(model, form, sample, rule)
    found = balance_form(model, form, _joined(sample, prior), rule)
    own_lists = found.lists[: len(sample.interests)]
    return Balance(found.offsets, sample.groupings, own_lists, drawn=len(prior.interests))


def _prior(drawn: Sample, cohort: Sample) -> Sample | None:
    """Synthetic people who steady a small cohort, coded as its large groups; None if those differ.

    Their number falls quickly as the cohort grows, so that a large cohort decides for itself.
    """
    own, theirs = cohort.groupings[0].at_least(LARGE_GROUP), drawn.groupings[0]
    code_of = {group_key(name): code for code, name in enumerate(own.names)}
    if len(cohort.groupings) > 1 or not is_about_gender(own.by[0], own.names):
        return None
    if any(group_key(name) not in code_of for name in theirs.names):
        return None
    codes = np.array([code_of[group_key(name)] for name in theirs.names])
    recoded = replace(drawn, groupings=[replace(own, codes=codes[theirs.codes])])

    share = 0.5 ** (max(int(own.sizes().sum()) - _SMALL_COHORT, 0) / _HALVING)
    available = len(drawn.interests)
    from_every_crowd = np.linspace(0, available - 1, round(share * available), dtype=int)
    return recoded.take(from_every_crowd)


def _joined(cohort: Sample, prior: Sample) -> Sample:
    assert isinstance(cohort.interests, Ratings) and isinstance(prior.interests, Ratings)
    values = np.vstack([cohort.interests.values, prior.interests.values])
    marks = None
    if cohort.marks is not None and prior.marks is not None:
        marks = np.vstack([cohort.marks, prior.marks])
    own = cohort.groupings[0].at_least(LARGE_GROUP)
    everyone = replace(own, codes=np.concatenate([own.codes, prior.groupings[0].codes]))
    return Sample(replace(cohort.interests, values=values), marks, [everyone])


def _describe(before: Model, after: Model, balances: list[Balance | None]) -> list[str]:
    notes = []
    for form, balance in zip(before.forms, balances, strict=True):
        if balance or not form.subjects or after.takes_subjects:
            found = describe_balance(balance, aware=bool(before.group_heads))
            prefix = f"With {form.describe(before.items)}: " if len(before.forms) > 1 else ""
            left = ["left as it was, because too few people answered these."]
            notes += [prefix + note for note in found or left]
    if before.takes_subjects and not after.takes_subjects:
        notes.append(_NO_SUBJECTS)
    if before.levels:
        usual, *others = before.level_names
        notes.append(f"Those figures are for --level {usual}; {some(others)} were refitted too.")
    return [*notes, *_describe_prior(after, balances), _IN_SAMPLE]


def _describe_prior(model: Model, balances: list[Balance | None]) -> list[str]:
    population = model.population
    if population is None:
        return []
    priors = [found.drawn for found in balances if found and found.drawn is not None]
    if priors:
        drawn = max(priors)
        if not drawn:  # the cohort is large enough to need none
            return []
        return [f"Up to {drawn:,} synthetic people, like the model's own, steadied the balance."]
    groups = " and ".join(sorted({crowd.group for crowd in population.crowds}))
    return [
        "Fitted on these people alone, which can worsen the balance unless they are thousands. "
        f"The model's own people help only with the one column {population.column}, "
        f"holding {groups}."
    ]
