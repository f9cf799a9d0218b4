"""Tailoring a model to a college's majors, and balancing its lists for them."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from fairpath.advice.colleges.programmes import narrowed, only_renames, renamed
from fairpath.advice.colleges.sheet import read_sheet
from fairpath.advice.model.catalogue import Catalogue, description_of, known_as
from fairpath.advice.model.model import Model
from fairpath.advice.model.subjects import LOVE, STRONG
from fairpath.advice.options import TailorOptions
from fairpath.advice.provenance import Provenance
from fairpath.advice.recommender import Recommender, load
from fairpath.advice.starter.subjects import SUBJECTS
from fairpath.advice.training.balancing import (
    Sample,
    balanced_on_population,
    balances_without_data,
    draw_people,
)
from fairpath.advice.training.calibration import REBALANCED
from fairpath.core.arrays import Ints
from fairpath.core.gaps import Gap, gap, viewers
from fairpath.core.groups import Grouping
from fairpath.core.interests import Ratings
from fairpath.core.reranking.parity import Parity
from fairpath.core.threads import repeatable, side_by_side
from fairpath.errors import InputError
from fairpath.options import takes
from fairpath.tables.labels import some
from fairpath.tables.reading import read_table
from fairpath.translatable import gettext_noop as _

_FRESH_SEED = 1  # the offsets are fitted on the people of seed 0
_ONE_IN = 5  # of those people, are enough to measure on
_HEADROOM = 0.5  # with few majors, guarding more exposure takes the places that balance needs
_TAILORED = _("The people who run this site chose which majors it suggests.")
_REFITTED = _(
    "Its lists were balanced again for those majors, on synthetic people who answer like the "
    "test takers."
)
_CALIBRATION_LOST = (
    "This replaces the calibration on your students. To keep one, give their answers as --people."
)


@takes(TailorOptions)
def tailor(options: TailorOptions) -> Recommender:
    """A model with only these majors, under their names, with their descriptions and links."""
    original = load(options.model).model
    table = read_table(options.majors, options, name="the majors table")
    sheet, read = read_sheet(table, original)
    notes = [*table.notes, *read, *_describe(sheet)]
    if only_renames(original, sheet) and options.people is None:
        notes.append("No major was added or removed, so the lists stand.")
        return Recommender(renamed(original, sheet), tuple(notes))

    model = narrowed(original, sheet)
    if _TAILORED not in model.provenance.changes:
        model = replace(model, provenance=model.provenance.after(_TAILORED))
    offsets = [one for form in original.forms for one in form.offsets]
    if balances_without_data(model):
        if REBALANCED in model.provenance.changes and options.people is None:
            notes.append(_CALIBRATION_LOST)
        model = _rebalanced(model)
        if options.people is None:
            return Recommender(model, (*notes, *_expected_lists(model)))
    elif options.people is None and offsets:
        raise InputError(
            "This model's lists were balanced for its own majors, and balancing them for these takes "
            "students' answers and groups. Give a table of those as --people, such as the one that "
            "it was trained on."
        )
    elif options.people is None:
        notes.append("This model has no offsets, so its lists go by fit alone, as they did.")
        return Recommender(model, tuple(notes))

    method = "parity" if offsets and isinstance(offsets[0], Parity) else "fair"
    calibrated = Recommender(model).calibrate(
        options.people, likes=options.likes, group=options.group, method=method
    )
    return replace(calibrated, notes=(*notes, *calibrated.notes))


def _describe(sheet: Catalogue) -> Iterator[str]:
    if sheet.college_name:
        yield f"The college is {sheet.college_name}."
    for entry in sheet.entries:
        if entry.subjects:
            yield f"{entry.major} suits: {'; '.join(SUBJECTS[name] for name in entry.subjects)}."
    if bare := [entry.major for entry in sheet.entries if not description_of(entry)]:
        yield f"These rows need a description, or students see only the name: {'; '.join(bare)}."
    if jobless := [entry.major for entry in sheet.entries if not (known_as(entry) or entry.jobs)]:
        yield (
            f"No jobs or national pay are shown for {some(jobless)}. Fill in jobs and pay or, if one "
            "is a major of the starter's under another name, put that major in same_as, as in based_on."
        )


def _rebalanced(model: Model) -> Model:
    # A narrow catalogue leaves many people too few supported majors to balance with.
    terms = tuple(
        replace(one, lifts_unsupported=True, headroom=min(one.headroom, _HEADROOM))
        for one in model.terms
    )
    model = replace(model, terms=terms, provenance=_refitted(model.provenance))
    return replace(model, forms=balanced_on_population(model, model.forms))


def _refitted(provenance: Provenance) -> Provenance:
    return replace(
        provenance,
        balance=tuple(dict.fromkeys((*provenance.balance, _REFITTED))),
        changes=tuple(change for change in provenance.changes if change != REBALANCED),
    )


def _expected_lists(model: Model) -> Iterator[str]:
    """On each form, among synthetic people whom its offsets were not fitted on."""
    drawn = draw_people(model, _FRESH_SEED)
    drawn = drawn.take(np.arange(0, len(drawn.interests), _ONE_IN))

    def on_form(at: int) -> tuple[Ints, str]:
        form = model.forms[at]
        people, own = drawn.asked(form), replace(model, forms=(form,))
        profiles = own.profile(people.interests, marks=people.marks)
        lists = own.rank(profiles, model.places).majors
        by_fit, _ = own.shortlist(profiles, model.terms[-1])
        found, before = (
            gap_of(shown, people.groupings[0], len(model.majors))
            for shown in (lists, by_fit.majors[:, : model.places])
        )
        figures = f"{found.value:.3f} (by fit alone {before.value:.3f}; chance {found.chance:.3f})"
        return np.unique(lists), f"  {form.describe(model.items)}: {figures}"

    with repeatable():
        shown, lines = zip(*side_by_side(on_form, range(len(model.forms))), strict=True)
        ever = np.concatenate([*shown, _shown_to_enthusiasts(model, drawn)])
    if never := np.delete(model.majors, ever).tolist():
        yield (
            f"Nobody would be shown {some(never, len(never))}: other majors fit every student better. "
            "Give each the subjects that set it apart, or merge it with the row that it resembles."
        )
    yield (
        f"Expected gap at {model.places}, the share of places that would have to change for "
        f"{' and '.join(drawn.groupings[0].names)} lists to match, on freshly drawn synthetic people:"
    )
    yield from lines
    yield "Real students' gap is usually wider. Check it with `fairpath audit`."


def _shown_to_enthusiasts(model: Model, drawn: Sample) -> Ints:
    """For each major, someone who loves just its subjects, and names what it draws on."""
    if not (model.subjects and model.takes_subjects and isinstance(drawn.interests, Ratings)):
        return np.empty(0, dtype=int)
    sources = model.blend.drawn_on if model.blend else np.eye(len(model.majors), dtype=bool)
    marks = np.hstack([sources @ (model.subjects.links >= STRONG).T, sources]) * np.int8(LOVE)
    silent = replace(drawn.interests, values=np.full((len(marks), len(model.items)), np.nan))
    return np.unique(model.rank(model.profile(silent, marks=marks), model.places).majors)


def gap_of(lists: Ints, grouping: Grouping, majors: int) -> Gap:
    seen = viewers(lists, grouping.codes, len(grouping.labels), majors)
    return gap(seen, grouping.sizes(), grouping.names, (0, 1))
