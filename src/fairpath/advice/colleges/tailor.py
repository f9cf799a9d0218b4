"""Tailoring a model to a college's majors, without any student's data."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from fairpath.advice.colleges.sheet import read_sheet
from fairpath.advice.model.blend import Blend
from fairpath.advice.model.catalogue import Catalogue, Entry
from fairpath.advice.model.forms import Form, Offsets
from fairpath.advice.model.model import GroupHead, Model, Profiles
from fairpath.advice.model.provenance import Provenance
from fairpath.advice.options import TailorOptions
from fairpath.advice.recommender import Recommender, load
from fairpath.advice.starter.identity import description_of, known_as
from fairpath.advice.training.balancing import draw_people
from fairpath.advice.training.calibration import REBALANCED, balance_for, balances_without_data
from fairpath.core.arrays import Ints
from fairpath.core.gaps import Gap, gap, viewers
from fairpath.core.groups import Grouping
from fairpath.core.head import Head
from fairpath.core.reranking.lifts import PLACES, Lifts
from fairpath.core.threads import repeatable
from fairpath.options import takes
from fairpath.tables.labels import some
from fairpath.tables.reading import read_table
from fairpath.translatable import gettext_noop as _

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
    model = narrowed(original, sheet)
    notes = [*table.notes, *_describe(sheet)]
    if only_renames(original, sheet):
        return Recommender(model, (*notes, "No major was added or removed, so the lists stand."))

    provenance = model.provenance
    if _TAILORED not in provenance.changes:
        provenance = provenance.after(_TAILORED)
    if balances_without_data(model):
        model, expected = rebalanced(model)
        notes += describe_expected(expected)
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


def only_renames(model: Model, sheet: Catalogue) -> bool:
    """Whether each of the model's majors is in the sheet once, on its own."""
    return sorted(entry.based_on for entry in sheet.entries) == sorted(zip(model.majors))


def narrowed(model: Model, sheet: Catalogue) -> Model:
    """Each major keeps the offsets of the first that it is based on."""
    position = {major: index for index, major in enumerate(model.majors)}
    bases = [[position[major] for major in entry.based_on] for entry in sheet.entries]
    before = model.blend.members if model.blend else np.eye(len(model.majors), dtype=bool)
    members = np.array([before[basis].any(axis=0) for basis in bases])
    sources = np.array(list(dict.fromkeys(np.nonzero(members)[1])))  # in the majors' order
    members = members[:, sources]
    one_to_one = np.array_equal(members, np.eye(len(members)))
    firsts = np.array([basis[0] for basis in bases])
    college = sheet if sheet.college_name else model.catalogue
    return replace(
        model,
        majors=tuple(entry.major for entry in sheet.entries),
        head=_classes(model.head, sources),
        group_heads=tuple(
            GroupHead(own.label, _classes(own.head, sources)) for own in model.group_heads
        ),
        shares=model.shares[sources],
        forms=tuple(Form(form.items, _offsets(form.offsets, firsts)) for form in model.forms),
        blend=None if one_to_one else Blend(members),
        catalogue=replace(college, entries=tuple(_traced(one, model) for one in sheet.entries)),
    )


def _classes(head: Head, kept: Ints) -> Head:
    return Head(head.weights[:, kept], head.intercepts[kept])


def _offsets(offsets: Offsets | None, kept: Ints) -> Offsets | None:
    if isinstance(offsets, Lifts):
        return replace(offsets, prices=offsets.prices[:, kept], props=offsets.props[kept])
    return replace(offsets, prices=offsets.prices[..., kept]) if offsets else None


def _traced(entry: Entry, model: Model) -> Entry:
    """`based_on` keeps the original names, however often a model is tailored."""
    names = (name for major in entry.based_on for name in model.catalogue.entry(major).based_on)
    return replace(entry, based_on=tuple(dict.fromkeys(names)))


_FRESH_SEED = 1  # the offsets are fitted on the people of seed 0
_WIDE_GAP = 0.06


@dataclass(frozen=True)
class Expected:
    """The gap at 3 on one form, among synthetic people whom its offsets were not fitted on."""

    questions: int
    by_fit: Gap
    balanced: Gap


class Rebalanced(NamedTuple):
    model: Model
    expected: list[Expected]  # for each form


def rebalanced(model: Model) -> Rebalanced:
    model = replace(model, support_yields=True)
    forms = tuple(Form(form.items, balance_for(model, form.items).offsets) for form in model.forms)
    return Rebalanced(replace(model, forms=forms), [_expected(model, form) for form in forms])


def gap_of(lists: Ints, grouping: Grouping, majors: int) -> Gap:
    seen = viewers(lists, grouping.codes, len(grouping.labels), majors)
    return gap(seen, grouping.sizes(), grouping.names, (0, 1))


def describe_expected(expected: Sequence[Expected]) -> list[str]:
    groups = " and ".join(expected[0].balanced.groups)
    lines = [f"Expected gap at 3 between {groups}, on freshly drawn synthetic people:"]
    lines += [
        f"  form {number}, {form.questions} questions: {form.balanced.value:.3f} "
        f"(by fit alone {form.by_fit.value:.3f}; chance {form.balanced.chance:.3f})"
        for number, form in enumerate(expected, start=1)
    ]
    if max(form.balanced.value for form in expected) > _WIDE_GAP:
        lines.append(
            f"A gap above {_WIDE_GAP} is wide. These majors leave too few good fits to balance "
            "with: add more, or more varied ones."
        )
    return [*lines, "Real students' gap is usually wider. Check it with `fairpath audit`."]


def _expected(model: Model, form: Form) -> Expected:
    assert form.offsets
    with repeatable():
        drawn = draw_people(model, form.items, _FRESH_SEED)
        shortlist, _ = replace(model, forms=(form,)).shortlist(Profiles.plain(drawn.vectors))
        order = form.offsets.order(shortlist, drawn.vectors, PLACES)
    lists, majors = np.take_along_axis(shortlist.majors, order, axis=1), len(model.majors)
    return Expected(
        len(form.items),
        by_fit=gap_of(shortlist.majors[:, :PLACES], drawn.grouping, majors),
        balanced=gap_of(lists, drawn.grouping, majors),
    )
