"""From a college's table to a model of just its programmes, before it is balanced."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fairpath.advice.colleges.finding import MajorNames
from fairpath.advice.model.blend import Blend
from fairpath.advice.model.catalogue import Catalogue, Entry
from fairpath.advice.model.model import Model
from fairpath.advice.model.subjects import MAIN, STRONG
from fairpath.advice.recommender import load
from fairpath.advice.starter.lexicon import lexicon
from fairpath.advice.starter.linking import Linking
from fairpath.core.arrays import Floats, Mask
from fairpath.core.head import Head
from fairpath.tables.table import fold

_NEIGHBOURS = 3  # majors, from which a programme of the college's own takes its activities


def only_renames(model: Model, sheet: Catalogue) -> bool:
    """Whether each of the model's majors is in the sheet once, on its own."""
    described = sorted((entry.based_on, entry.subjects) for entry in sheet.entries)
    return described == sorted(
        ((at,), model.catalogue.entry(at).subjects) for at in model.programmes
    )


def renamed(model: Model, sheet: Catalogue) -> Model:
    """The majors keep their order, since ties go to the earlier one."""
    names = {entry.based_on[0]: entry.major for entry in sheet.entries}
    majors = tuple(names[major] for major in model.majors)
    return replace(_with_sheet(model, model, sheet), majors=majors, levels=())


def narrowed(original: Model, sheet: Catalogue) -> Model:
    """Its forms have no offsets yet."""
    ranked = [entry for entry in sheet.entries if entry.based_on != (original.undecided,)]
    same = same_majors(ranked, original.majors)
    model, own_sources = _with_own_subjects(original, ranked, same)

    sources = np.zeros((len(original.majors), len(model.shares)), dtype=bool)
    before = original.blend.drawn_on if original.blend else np.eye(len(sources), dtype=bool)
    sources[:, : before.shape[1]] = before
    sources_of = dict(zip(original.majors, sources, strict=True))
    one_hot = np.eye(len(model.shares), dtype=bool)
    sources_of |= {same[row]: one_hot[at] for row, at in own_sources.items() if row in same}

    def drawn_on(row: int, entry: Entry) -> Mask:
        if row in own_sources:
            return np.asarray(one_hot[own_sources[row]])
        majors = [*entry.based_on, *filter(None, [same.get(row)])]
        return np.asarray(np.any([sources_of[major] for major in majors], axis=0))

    wanted = np.array([drawn_on(row, entry) for row, entry in enumerate(ranked)])
    if original.takes_subjects:
        for row, entry in enumerate(ranked):
            for major in (
                [] if row in own_sources else _in_its_name(entry, sources_of, wanted.any(axis=0))
            ):
                wanted[row] |= sources_of[major]
    # A source is first for the row that is that major, then for one based on nothing else.
    claims = wanted * (1 + (wanted.sum(axis=1, keepdims=True) == 1))
    for row, major in same.items():
        claims[row] += 2 * (wanted[row] & sources_of[major])
    owned = wanted & (np.arange(len(ranked))[:, None] == claims.argmax(axis=0))
    kept = np.nonzero(owned)[1]  # in the majors' order
    blend = Blend(owned[:, kept], (wanted & ~owned)[:, kept])
    is_plain = np.array_equal(blend.drawn_on, np.eye(len(ranked)))
    return replace(
        _with_sheet(model.for_sources(kept), original, sheet),
        majors=tuple(entry.major for entry in ranked),
        forms=tuple(replace(form, offsets=()) for form in model.forms),
        blend=None if is_plain else blend,
    )


def _in_its_name(entry: Entry, sources_of: dict[str, Mask], taken: Mask) -> list[str]:
    """Majors that its name speaks of, and that no row stands for: Baking, in Culinary Arts and Baking."""
    found = []
    for named in lexicon().read(entry.major).named if entry.major not in sources_of else ():
        majors = [major for major in named if major in sources_of]
        if not any((sources_of[major] & taken).any() for major in majors):
            found += majors[:1]
    return found


def same_majors(entries: Sequence[Entry], majors: Sequence[str]) -> dict[int, str]:
    """By row, the major that it is: by its name, or else by `same_as` or an alias. Each has one."""
    names, exact = MajorNames(majors), {fold(major): major for major in majors}
    rows: dict[str, int] = {}
    by_name = [exact.get(fold(entry.major)) for entry in entries]
    by_alias = [names.find(entry.same_as or entry.major) for entry in entries]
    for row, major in [*enumerate(by_name), *enumerate(by_alias)]:
        if major and row not in rows.values():
            rows.setdefault(major, row)
    return {row: major for major, row in rows.items()}


def _with_sheet(model: Model, original: Model, sheet: Catalogue) -> Model:
    def traced(entry: Entry) -> Entry:
        """`based_on` keeps the first names, however often a model is tailored."""
        names = (
            name for major in entry.based_on for name in original.catalogue.entry(major).based_on
        )
        return replace(entry, based_on=tuple(dict.fromkeys(names)))

    college = sheet if sheet.college_name else original.catalogue
    undecided = (entry.major for entry in sheet.entries if entry.based_on == (original.undecided,))
    return replace(
        model,
        catalogue=replace(college, entries=tuple(map(traced, sheet.entries))),
        undecided=next(undecided, ""),
    )


def _with_own_subjects(
    model: Model, entries: Sequence[Entry], same: dict[int, str]
) -> tuple[Model, dict[int, int]]:
    """A further source for each row that names its subjects, and its position by row."""
    rows = [row for row, entry in enumerate(entries) if entry.subjects]
    if not rows:
        return model, {}
    starter = load().model if model.catalogue.entries else model
    subjects, known = model.subjects, starter.subjects
    assert subjects and known
    links = np.zeros((len(subjects.names), len(rows)), dtype=subjects.links.dtype)
    for column, row in enumerate(rows):
        main, *others = (subjects.names.index(name) for name in entries[row].subjects)
        links[others, column], links[main, column] = STRONG, MAIN

    # Nobody's answers to the activities are known, so those of the most similar majors serve.
    likeness = (known.links / np.linalg.norm(known.links, axis=0)).T @ links
    mixing = likeness * (likeness >= np.sort(likeness, axis=0)[-_NEIGHBOURS])
    mixing /= mixing.sum(axis=0)
    rated = Head(starter.head.weights @ mixing, starter.head.intercepts @ mixing)
    shares = np.exp(np.log(starter.shares) @ mixing)

    linking = Linking()
    centres = linking.weights(known.links, known.links)[:, :1] - known.head.weights[:, :1]
    weights = linking.weights(links, known.links) - centres
    # Typed words find a source by the starter's name for it.
    names = [same[row] if same.get(row) in subjects.sources else entries[row].major for row in rows]
    subjects = replace(
        subjects,
        sources=(*subjects.sources, *names),
        head=_joined(subjects.head, Head(weights, linking.intercepts(weights, shares))),
        links=np.hstack([subjects.links, links]),
        item_links=np.hstack(
            [subjects.item_links, links[subjects.item_subjects] * (rated.weights > 0)]
        ),
    )
    positions = {row: len(model.shares) + column for column, row in enumerate(rows)}
    every_share: Floats = np.append(model.shares, shares)
    return replace(
        model, head=_joined(model.head, rated), shares=every_share, subjects=subjects
    ), positions


def _joined(first: Head, second: Head) -> Head:
    weights = np.hstack([first.weights, second.weights])
    return Head(weights, np.append(first.intercepts, second.intercepts))
