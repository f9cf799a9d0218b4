"""What people typed that they love or are curious about, as marks on a model's topics."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import chain, product

import numpy as np

from fairpath.advice.model.model import Model
from fairpath.advice.model.subjects import CURIOUS, LOVE, MAIN
from fairpath.advice.starter.lexicon import Lexicon, lexicon, pieces
from fairpath.core.arrays import Ints
from fairpath.tables.labels import some
from fairpath.tables.table import shorten

_PARTS_OF_A_NAME = re.compile(r" and | & |[,/()]")


@dataclass(frozen=True)
class Guess:
    typed: str
    read_as: str


@dataclass(frozen=True)
class Words:
    """What a person should know about how their words were read."""

    unknown: tuple[str, ...] = ()
    guessed: tuple[Guess, ...] = ()
    disliked: tuple[str, ...] = ()  # a dislike, or someone else's wish; they mark nothing
    not_offered: tuple[str, ...] = ()  # majors that they named, and that this list cannot hold
    unserved: tuple[str, ...] = ()  # subjects that they love, and that no major here is about

    @staticmethod
    def joined(several: Iterable[Words]) -> Words:
        by_field = zip(*(vars(words).values() for words in several), strict=True)
        return Words(*(tuple({one: None for part in parts for one in part}) for parts in by_field))

    def sentences(self) -> list[str]:
        guesses = (f"{shorten(one.typed)} as {shorten(one.read_as)}" for one in self.guessed)
        listed = {
            "Not known, so not counted:": [shorten(word) for word in self.unknown],
            "Read": list(guesses),
            "Left out, as not something that you want:": [
                shorten(words) for words in self.disliked
            ],
            "Your words also point to majors that this list does not offer:": self.not_offered,
            "No major here is mainly about:": self.unserved,
        }
        return [f"{opening} {some(names)}." for opening, names in listed.items() if names]


@dataclass(frozen=True, eq=False)
class Marked:
    marks: Ints | None = None  # (people, topics); None if nobody was asked
    words: dict[int, Words] = field(default_factory=dict)  # by person, if there is anything to say
    typed: Sequence[tuple[str | None, str | None]] = ()  # what each loves and is curious about


def lexicon_of(model: Model) -> Lexicon:
    """It also knows a college's own names and jobs."""
    if not (model.subjects and model.catalogue.entries):
        return lexicon()
    own: list[tuple[str, str]] = []
    for at, major in enumerate(model.majors):
        entry, sources = model.catalogue.entry(major), [at]
        if blend := model.blend:
            sources = np.flatnonzero(
                blend.members[at] if blend.members[at].any() else blend.borrowed[at]
            ).tolist()
        names = [model.subjects.sources[source] for source in sources]
        phrases = [*entry.jobs, *([] if major in names else [major])]
        if entry.subjects:  # nothing else leads to it, so parts of its name do too
            opening = " ".join(major.split()[:2])
            phrases += [*_PARTS_OF_A_NAME.split(major), opening, f"{opening}s"]
        own += product(dict.fromkeys(filter(str.strip, phrases)), names)
    return lexicon(tuple(own))


def unserved_subjects(model: Model) -> Ints:
    """The positions of those that none of a college's majors is about."""
    if not (model.subjects and model.catalogue.entries):
        return np.empty(0, dtype=int)
    return np.flatnonzero(model.subjects.links.max(axis=1) < MAIN)


def with_unserved(model: Model, marked: Marked) -> Marked:
    """Tells each person which of the subjects that they love the college does not teach."""
    unserved = unserved_subjects(model)
    if marked.marks is None or model.subjects is None or not len(unserved):
        return marked
    loved, words = marked.marks[:, unserved] == LOVE, dict(marked.words)
    for person in np.flatnonzero(loved.any(axis=1)).tolist():
        labels = tuple(model.subjects.labels[at] for at in unserved[loved[person]])
        words[person] = replace(words.get(person, Words()), unserved=labels)
    return replace(marked, words=words)


def read_marks(
    model: Model,
    loves: Sequence[str | None],
    curious: Sequence[str | None],
    levels: Sequence[str] = (),
) -> Marked:
    """One text of each kind for each person, and their level if it is not the model's own.

    A subject that their words only touch on counts half, until other words that they love touch
    on it too.
    """
    assert model.subjects
    known = lexicon_of(model)
    position = {topic: at for at, topic in enumerate(model.subjects.topics)}
    offered = {level.name: {model.majors[at] for at in level.majors} for level in model.levels}
    offered[model.level] = {*model.subjects.sources, *model.majors}

    @cache  # for this call only, so that a server keeps nothing that a student typed
    def read(piece: str, level: str) -> tuple[list[int], Words | None]:
        reading = known.read(piece)
        topics = [position[topic] for topic in reading.topics if topic in position]
        absent = tuple(chain(*filter(offered[level].isdisjoint, reading.named)))
        if not (reading.unknown or reading.guessed or reading.disliked or absent):
            return topics, None
        guessed = tuple(Guess(*slip) for slip in reading.guessed)
        return topics, Words(reading.unknown, guessed, reading.disliked, absent)

    remarks: dict[int, list[Words]] = defaultdict(list)

    def cells(texts: Sequence[str | None]) -> Ints:
        """The flat positions in the marks that the texts point to, with repeats."""
        topics, ends = list[int](), [0]
        for person, text in enumerate(texts):
            level = levels[person] if levels else model.level
            found = [read(piece, level) for piece in pieces(text)] if text else []
            if text and any(words and words.disliked for _, words in found):
                found = [read(piece, level) for piece in known.pieces_with_dislikes(text)]
            for own, words in found:
                topics += own
                if words is not None:
                    remarks[person].append(words)
            ends.append(len(topics))
        people = np.repeat(np.arange(len(texts)), np.diff(ends))
        return people * len(position) + np.array(topics, dtype=np.int64)

    marks = np.zeros((len(loves), len(position)), dtype=np.int8)
    touched, times = np.unique(cells(loves), return_counts=True)
    marks.flat[cells(curious)] = CURIOUS
    marks.flat[touched] = times.clip(max=LOVE)
    said = {at: Words.joined(own) if len(own) > 1 else own[0] for at, own in remarks.items()}
    return with_unserved(model, Marked(marks, said, list(zip(loves, curious, strict=True))))
