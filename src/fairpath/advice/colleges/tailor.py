"""Tailoring a model to a college's majors, without any student's data."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from fairpath.advice.colleges.sheet import read_sheet
from fairpath.advice.model.blend import Blend
from fairpath.advice.model.catalogue import Catalogue, Entry, description_of, known_as
from fairpath.advice.model.model import Model
from fairpath.advice.options import TailorOptions
from fairpath.advice.provenance import Provenance
from fairpath.advice.recommender import Recommender, load
from fairpath.advice.training.balancing import (
    balanced_on_population,
    balances_without_data,
    draw_people,
)
from fairpath.advice.training.calibration import REBALANCED
from fairpath.core.arrays import Ints
from fairpath.core.gaps import Gap, gap, viewers
from fairpath.core.groups import Grouping
from fairpath.core.threads import repeatable
from fairpath.options import takes
from fairpath.tables.labels import some
from fairpath.tables.reading import read_table
from fairpath.translatable import gettext_noop as _

_FRESH_SEED = 1  # the offsets are fitted on the people of seed 0
_ONE_IN = 3  # of those people, are enough to measure on
_TAILORED = _("The people who run this site chose which majors it suggests.")
_REFITTED = _(
    "Its lists were balanced again for those majors, on synthetic people who answer like the "
    "test takers."
)
_OUTDATED = _("Its lists were balanced for other majors, and may not be balanced for these.")
_CALIBRATION_LOST = (
    "This replaces the calibration on your students. Run `fairpath calibrate` again."
)
_NOT_REFITTED = (
    "The balance no longer holds: the offsets were fitted for other majors, and refitting this "
    "model's takes students' answers. Run `fairpath calibrate` on the result before you use it."
)


@takes(TailorOptions)
def tailor(options: TailorOptions) -> Recommender:
    """A model with only these majors, under their names, with their descriptions and links."""
    original = load(options.model).model
    table = read_table(options.majors, options, name="the majors table")
    sheet = read_sheet(table, original)
    model = _narrowed(original, sheet)
    notes = [*table.notes, *_describe(sheet)]
    if _only_renames(original, sheet):
        return Recommender(model, (*notes, "No major was added or removed, so the lists stand."))

    provenance = model.provenance
    if _TAILORED not in provenance.changes:
        provenance = provenance.after(_TAILORED)
    if balances_without_data(model):
        model = _rebalanced(model)
        notes += _expected_balance(model)
        if REBALANCED in provenance.changes:
            notes.append(_CALIBRATION_LOST)
        provenance = _refitted(provenance)
    elif any(form.offsets for form in model.forms):
        notes.append(_NOT_REFITTED)
        provenance = replace(provenance, balance=(_OUTDATED,))
    else:
        notes.append("This model has no offsets, so its lists go by fit alone, as they did.")
    return Recommender(replace(model, provenance=provenance), tuple(notes))


def _refitted(provenance: Provenance) -> Provenance:
    return replace(
        provenance,
        balance=tuple(dict.fromkeys((*provenance.balance, _REFITTED))),
        changes=tuple(change for change in provenance.changes if change != REBALANCED),
    )


def _describe(sheet: Catalogue) -> Iterator[str]:
    if sheet.college_name:
        yield f"The college is {sheet.college_name}."
    if bare := [entry.major for entry in sheet.entries if not description_of(entry)]:
        yield f"These rows need a description, or students see only the name: {'; '.join(bare)}."
    if unknown := [entry.major for entry in sheet.entries if not known_as(entry)]:
        yield (
            f"No jobs or national pay are shown for {some(unknown)}. If one is a major of the "
            "starter's under another name, put that major in the column same_as."
        )
    by_basis: dict[frozenset[str], list[str]] = {}
    for entry in sheet.entries:
        by_basis.setdefault(frozenset(entry.based_on), []).append(entry.major)
    for first, *others in by_basis.values():
        if others:
            yield (
                f"No answer can tell {some(others)} from {first}, which is higher in the table "
                "and so always goes first. To set one apart, add a major to its based_on."
            )


def _only_renames(model: Model, sheet: Catalogue) -> bool:
    """Whether each of the model's majors is in the sheet once, on its own."""
    return sorted(entry.based_on for entry in sheet.entries) == sorted(zip(model.programmes))


def _narrowed(model: Model, sheet: Catalogue) -> Model:
    """Each major keeps the offsets of the first that it is based on."""
    position = {major: index for index, major in enumerate(model.majors)}
    ranked = [entry for entry in sheet.entries if entry.based_on != (model.undecided,)]
    if _only_renames(model, sheet):  # ties go to the earlier major, so the order must stay
        ranked.sort(key=lambda entry: position[entry.based_on[0]])
    bases = [[position[major] for major in entry.based_on] for entry in ranked]
    before = model.blend.members if model.blend else np.eye(len(model.majors), dtype=bool)
    members = np.array([before[basis].any(axis=0) for basis in bases])
    sources = np.array(list(dict.fromkeys(np.nonzero(members)[1])))  # in the majors' order
    members = members[:, sources]
    one_to_one = np.array_equal(members, np.eye(len(members)))
    firsts = np.array([basis[0] for basis in bases])
    college = sheet if sheet.college_name else model.catalogue
    return replace(
        model.for_sources(sources),
        majors=tuple(entry.major for entry in ranked),
        forms=tuple(form.for_majors(firsts) for form in model.forms),
        blend=None if one_to_one else Blend(members),
        catalogue=replace(college, entries=tuple(_traced(one, model) for one in sheet.entries)),
        undecided=next((one.major for one in sheet.entries if one not in ranked), ""),
    )


def _traced(entry: Entry, model: Model) -> Entry:
    """`based_on` keeps the original names, however often a model is tailored."""
    names = (name for major in entry.based_on for name in model.catalogue.entry(major).based_on)
    return replace(entry, based_on=tuple(dict.fromkeys(names)))


def _rebalanced(model: Model) -> Model:
    # A narrow catalogue leaves many people too few supported majors to balance with.
    terms = tuple(replace(one, lifts_unsupported=True) for one in model.terms)
    model = replace(model, terms=terms)
    return replace(model, forms=balanced_on_population(model, model.forms))


def _expected_balance(model: Model) -> list[str]:
    """On each form, among synthetic people whom its offsets were not fitted on."""
    drawn, lines = draw_people(model, _FRESH_SEED), []
    drawn = drawn.take(np.arange(0, len(drawn.interests), _ONE_IN))
    for form in model.forms:
        people, on_form = drawn.asked(form), replace(model, forms=(form,))
        with repeatable():
            profiles = on_form.profile(people.interests, marks=people.marks)
            lists = on_form.rank(profiles, model.places).majors
            by_fit, _ = on_form.shortlist(profiles, model.terms[-1])
        found, before = (
            gap_of(shown, people.groupings[0], len(model.majors))
            for shown in (lists, by_fit.majors[:, : model.places])
        )
        lines.append(
            f"  {form.describe(model.items)}: {found.value:.3f} "
            f"(by fit alone {before.value:.3f}; chance {found.chance:.3f})"
        )
    groups = " and ".join(drawn.groupings[0].names)
    return [
        f"Expected gap at {model.places}, the share of places that would have to change for {groups} "
        "lists to match, on freshly drawn synthetic people:",
        *lines,
        "Real students' gap is usually wider. Check it with `fairpath audit`.",
    ]


def gap_of(lists: Ints, grouping: Grouping, majors: int) -> Gap:
    seen = viewers(lists, grouping.codes, len(grouping.labels), majors)
    return gap(seen, grouping.sizes(), grouping.names, (0, 1))
