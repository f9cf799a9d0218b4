"""A fitted model, and how it takes people from interests to a ranked list."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from fairpath.advice.instrument import Instrument
from fairpath.advice.model.blend import Blend
from fairpath.advice.model.catalogue import Catalogue
from fairpath.advice.model.forms import Form, nearest_forms
from fairpath.advice.model.subjects import LOVE, Subjects
from fairpath.advice.model.support import Support
from fairpath.advice.provenance import Provenance
from fairpath.core.arrays import Floats, Ints, Mask
from fairpath.core.completing_encoder import CompletingEncoder
from fairpath.core.groups import Grouping
from fairpath.core.head import Head, softmax
from fairpath.core.interests import Interests, Ratings
from fairpath.core.linear_encoders import LikesEncoder, RatingsEncoder
from fairpath.core.ncf.encoder import NcfEncoder
from fairpath.core.population import Population
from fairpath.core.projection import project
from fairpath.core.reranking.lifts import Terms, too_few_supported
from fairpath.core.reranking.shortlist import Shortlist, best_fits
from fairpath.core.threads import blocks, side_by_side
from fairpath.errors import InputError
from fairpath.tables.genders import group_key
from fairpath.tables.ratings import Scale

type Encoder = RatingsEncoder | CompletingEncoder | LikesEncoder | NcfEncoder | None
SHARED_HEAD = -1
ANY_LEVEL = "any"
_CACHED_FITS = 300_000
_SMALLEST_BATCH = 16


@dataclass(frozen=True, eq=False)
class GroupHead:
    label: tuple[str, ...]
    head: Head


@dataclass(frozen=True, eq=False)
class Level:
    """The majors on offer to people who want one length of study, balanced among themselves."""

    name: str
    majors: Ints  # positions in the model's majors
    shares: Floats  # of those majors, at this level
    forms: tuple[Form, ...]


@dataclass(frozen=True, eq=False)
class Profiles:
    """People as a model sees them."""

    vectors: Floats  # (people, dimensions), before any projection
    forms: Ints  # (people,) positions in the model's forms
    heads: Ints  # (people,) positions in the model's group heads, or SHARED_HEAD
    # These two are for a model with subjects.
    enjoyed: Ints | None = None  # (people, items) 1 if enjoyed, and LOVE for the top answer
    marks: Ints | None = None  # (people, topics), if anyone marked any

    @staticmethod
    def plain(vectors: Floats) -> Profiles:
        """On the first form and the shared head."""
        people = len(vectors)
        return Profiles(vectors, np.zeros(people, dtype=int), np.full(people, SHARED_HEAD))

    def __len__(self) -> int:
        return len(self.vectors)

    def take(self, people: Ints | slice) -> Profiles:
        enjoyed = None if self.enjoyed is None else self.enjoyed[people]
        marks = None if self.marks is None else self.marks[people]
        return Profiles(
            self.vectors[people], self.forms[people], self.heads[people], enjoyed, marks
        )


@dataclass(frozen=True, eq=False)
class Ranking:
    majors: Ints  # (people, k) positions in the model's majors
    scores: Floats  # (people, k) fits, scaled to sum to 1 over all majors
    fit_ranks: Ints  # (people, k) the rank by fit alone, from 1
    places: int  # how many of the first were balanced as one list

    @staticmethod
    def of(shortlist: Shortlist, totals: Floats, order: Ints, places: int) -> Ranking:
        """`order` holds positions in the shortlist."""
        rows = np.arange(len(order))[:, None]
        scores = shortlist.fits[rows, order] / totals[:, None]
        return Ranking(shortlist.majors[rows, order], scores, order + 1, places)


@dataclass(frozen=True, eq=False)
class Model:
    method: str
    majors: tuple[str, ...]
    instrument: Instrument
    encoder: Encoder
    directions: Floats  # (directions, dimensions) projected out for the shared head; may be empty
    head: Head
    shares: Floats  # (sources,) the prior under which the head gives its chances
    popularity: float
    forms: tuple[Form, ...]
    terms: tuple[Terms, ...] = (Terms(),)  # for each length of list that it balances, rising
    group_columns: tuple[str, ...] = ()
    group_heads: tuple[GroupHead, ...] = ()
    synthetic: bool = False
    population: Population | None = None
    provenance: Provenance = field(default_factory=Provenance)
    catalogue: Catalogue = field(default_factory=Catalogue)
    # Without one, the majors are themselves the sources: the classes of the heads and shares.
    blend: Blend | None = None
    subjects: Subjects | None = None
    support: Support | None = None
    level: str = ANY_LEVEL
    levels: tuple[Level, ...] = ()  # narrower than its own; the first is the default
    undecided: str = ""  # a programme for people who have no interest yet; it is never ranked

    @property
    def items(self) -> tuple[str, ...]:
        return self.instrument.items

    @property
    def scale(self) -> Scale | None:
        return self.instrument.scale

    @property
    def programmes(self) -> tuple[str, ...]:
        """All that it offers, ranked or not."""
        return (*self.majors, self.undecided) if self.undecided else self.majors

    @property
    def places(self) -> int:
        """The length of its usual list."""
        return self.terms[-1].places

    @property
    def question_forms(self) -> list[Form]:
        """Those without subjects, from the short one to the whole questionnaire."""
        return [form for form in self.forms if not form.subjects]

    @property
    def takes_subjects(self) -> bool:
        return any(form.subjects for form in self.forms)

    @property
    def level_names(self) -> list[str]:
        """The default comes first."""
        return [*(level.name for level in self.levels), self.level]

    def at_level(self, name: str | None = None) -> Model:
        """The model with just that level's majors; without a name, its default level's."""
        name = self.level_names[0] if name is None else name
        if name not in self.level_names:
            offered = " or ".join(self.level_names)
            raise InputError(f"With this model, --level must be {offered}, not '{name}'.")
        if name == self.level:
            return replace(self, levels=()) if self.levels else self
        level = self.levels[self.level_names.index(name)]
        model = self.for_sources(level.majors)
        intercepts = model.head.intercepts + np.log(level.shares / model.shares)
        return replace(
            model,
            majors=tuple(self.majors[at] for at in level.majors),
            head=Head(model.head.weights, intercepts),
            shares=level.shares,
            forms=level.forms,
            level=name,
        )

    def for_sources(self, kept: Ints) -> Model:
        """Its heads narrowed to these classes. The caller gives it majors and forms to match."""
        return replace(
            self,
            head=self.head.for_classes(kept),
            group_heads=tuple(
                GroupHead(own.label, own.head.for_classes(kept)) for own in self.group_heads
            ),
            shares=self.shares[kept],
            subjects=self.subjects and self.subjects.for_sources(kept),
            support=self.support and self.support.for_sources(kept),
            levels=(),
        )

    def for_lists_of(self, k: int) -> Model:
        """The model with only the terms that balance a list of `k`, however deep it then ranks."""
        if len(self.terms) == 1:
            return self
        rule = slice(self._terms_for(k), self._terms_for(k) + 1)
        forms = tuple(replace(form, offsets=form.offsets[rule]) for form in self.forms)
        return replace(self, terms=self.terms[rule], forms=forms, levels=())

    def _terms_for(self, k: int) -> int:
        """The position of the longest terms that a list of `k` holds, or else of the shortest."""
        return sum(terms.places <= k for terms in self.terms[1:])

    def view(self, interests: Interests) -> Interests:
        """Interests about this model's items and, if it asks questions, as answers."""
        return interests.asked(self.items) if self.scale else interests.about(self.items)

    def can_rank(self, interests: Interests, marks: Ints | None = None) -> Mask:
        enough = interests.per_person() >= self.instrument.fewest_answers
        return enough if marks is None else enough | marks.any(axis=1)

    def counted(self, interests: Interests, marks: Ints | None) -> Interests:
        """The answers as they count beside marks. Too few for a list of their own count as none."""
        if marks is None:
            return interests
        assert self.subjects and isinstance(self.encoder, CompletingEncoder)
        assert isinstance(interests, Ratings)
        ratings = self.subjects.counted_once(interests, self.encoder.centres, marks)
        ratings.values[~self.can_rank(interests)] = np.nan
        return ratings

    def profile(
        self, interests: Interests, grouping: Grouping | None = None, marks: Ints | None = None
    ) -> Profiles:
        """`interests` are about the model's items. Only group heads look at `grouping`."""
        interests = self.counted(interests, marks)
        forms, enjoyed = np.zeros(len(interests), dtype=int), None
        if isinstance(interests, Ratings) and len(self.forms) > 1:
            marked = np.zeros(len(interests), bool) if marks is None else marks.any(axis=1)
            forms = nearest_forms(self.forms, ~np.isnan(interests.values), marked)
        if isinstance(interests, Ratings) and self.subjects:
            is_top = interests.values == interests.scale[1]
            enjoyed = np.where(is_top, LOVE, 1).astype(np.int8)
            enjoyed[~self.enjoyed(interests)] = 0
        heads = np.full(len(interests), SHARED_HEAD)
        if self.group_heads and grouping:
            heads = self._heads_of(grouping)
        return Profiles(encode(self.encoder, interests), forms, heads, enjoyed, marks)

    def enjoyed(self, ratings: Ratings) -> Mask:
        """The answers above both the scale's middle and the usual answer."""
        assert self.scale and isinstance(self.encoder, RatingsEncoder | CompletingEncoder)
        return (ratings.values > self.scale.middle) & (self.encoder.weigh(ratings) > 0)

    def _heads_of(self, grouping: Grouping) -> Ints:
        own = {
            tuple(map(group_key, entry.label)): index
            for index, entry in enumerate(self.group_heads)
        }
        by_group = [own.get(tuple(map(group_key, label)), SHARED_HEAD) for label in grouping.labels]
        return np.array([*by_group, SHARED_HEAD])[grouping.codes]

    def source_head_at(self, index: int) -> Head:
        """The head as it acts on unprojected vectors."""
        return self._projecting_head if index == SHARED_HEAD else self.group_heads[index].head

    def base_logits(self, head: Head, profiles: Profiles) -> Floats:
        """The part of each source's logit that no one answer gives; it broadcasts over people."""
        if not self.subjects:
            return head.intercepts[None, :]
        assert profiles.enjoyed is not None
        # What the questions leave unsaid counts only for people who were asked them.
        by_form = [
            (head.intercepts if len(form.items) else np.log(self.shares))
            + form.subjects * self.subjects.head.intercepts
            for form in self.forms
        ]
        # Else dislikes alone, or being common, would put a major above one that they would enjoy.
        links = self.subjects.strongest_link(profiles.enjoyed, profiles.marks)
        return np.array(by_form)[profiles.forms] + self.subjects.strongest_link_weights[links]

    def fits(self, profiles: Profiles) -> Floats:
        """(people, majors)"""
        fits = self._source_fits(profiles)
        return self.blend.of(fits).fits if self.blend else fits

    def sources_behind(self, profiles: Profiles, majors: Ints) -> Ints:
        """The source that gave its fit to each of the majors in each person's row."""
        if self.blend is None:
            return majors
        sources = self.blend.of(self._source_fits(profiles)).sources
        return np.take_along_axis(sources, majors, axis=1)

    def _source_fits(self, profiles: Profiles) -> Floats:
        """`p(source | x) · share^(popularity − 1)`, (people, sources).

        Worked out in double precision and then rounded, so that the size of a batch cannot tip a
        close call.
        """
        fits = np.empty((len(profiles), len(self.shares)), dtype=np.float32)
        for index in set(profiles.heads.tolist()):
            people, head = np.flatnonzero(profiles.heads == index), self.source_head_at(index)
            own = profiles.take(people) if len(people) < len(profiles) else profiles
            logits = own.vectors @ head.weights + self.base_logits(head, own)
            if self.subjects and own.marks is not None:
                logits += own.marks @ self.subjects.topic_head.weights
            fits[people] = softmax(logits.astype(np.float32)) * self._popularity_weights
        return fits

    def shortlist(
        self, profiles: Profiles, terms: Terms, depth: int = 0
    ) -> tuple[Shortlist, Floats]:
        """Each person's best fits, as far as lifts reach or to `depth`, and the sum of them all."""
        depth = max(depth, terms.reach)

        def best_of(people: slice) -> tuple[Shortlist, Floats]:
            return self._shortlist_batch(profiles.take(people), terms, depth)

        if len(runs := self.batches(len(profiles))) == 1:
            return self._shortlist_batch(profiles, terms, depth)
        batches, totals = zip(*side_by_side(best_of, runs), strict=True)
        majors = np.vstack([batch.majors for batch in batches])
        fits = np.vstack([batch.fits for batch in batches])
        supported = None
        if batches[0].supported is not None:
            supported = np.vstack([batch.supported for batch in batches])
        return Shortlist(majors, fits, supported), np.concatenate(totals)

    def _shortlist_batch(
        self, profiles: Profiles, terms: Terms, depth: int
    ) -> tuple[Shortlist, Floats]:
        fits = self._source_fits(profiles)
        blended = self.blend.of(fits) if self.blend else None
        fits = blended.fits if blended else fits
        best, totals = best_fits(fits, depth), fits.sum(axis=1, dtype=np.float64)
        by_source = self._supported_sources(profiles)
        if by_source is None and blended is None:
            return best, totals

        sources, liftable = best.majors, np.ones(best.majors.shape, dtype=bool)
        if blended:
            sources = np.take_along_axis(blended.sources, best.majors, axis=1)
            # An interest supports only a source's own major, so a borrower is never lifted.
            liftable = ~np.take_along_axis(blended.is_borrowed, best.majors, axis=1)
        if by_source is not None:
            supported = np.take_along_axis(by_source, sources, axis=1)
            if terms.lifts_unsupported:
                so_far = replace(best, supported=supported & liftable)
                supported |= too_few_supported(so_far, terms)[:, None]
            liftable &= supported
        if self.subjects:
            floors = self.subjects.focused_floor * self.subjects.focused(profiles.marks)
            liftable &= best.fits >= (floors * best.last_fits(terms.places))[:, None]
        return replace(best, supported=liftable), totals

    def _supported_sources(self, profiles: Profiles) -> Mask | None:
        """Those that an interest of each person's leads to, if the model can tell."""
        if self.subjects:
            assert profiles.enjoyed is not None
            return self.subjects.supported(profiles.enjoyed, profiles.marks)
        if self.support:
            return self.support.supported(profiles.vectors, self.forms, profiles.forms)
        return None

    def leaning_features(self, profiles: Profiles, form: Form) -> Floats:
        """What a form's offsets infer a person's leaning from: all that the form asks."""
        if not form.subjects:
            return profiles.vectors
        assert self.subjects and profiles.marks is not None
        marks = profiles.marks[:, : len(self.subjects.names)].astype(np.float64)
        return np.hstack([profiles.vectors, marks]) if len(form.items) else marks

    def rank(self, profiles: Profiles, k: int) -> Ranking:
        rule = self._terms_for(k)
        k, terms = min(k, len(self.majors)), self.terms[rule]
        shortlist, totals = self.shortlist(profiles, terms, k)
        order = np.tile(np.arange(k), (len(profiles), 1))
        for index in set(profiles.forms.tolist()):
            form = self.forms[index]
            people = np.flatnonzero((profiles.forms == index) & (profiles.heads == SHARED_HEAD))
            if form.offsets and len(people):
                rows = people if len(people) < len(profiles) else slice(None)  # saves the copies
                features = self.leaning_features(profiles.take(rows), form)
                order[rows] = form.offsets[rule].order(shortlist.take(rows), features, k)
        return Ranking.of(shortlist, totals, order, terms.places)

    def batches(self, people: int) -> list[slice]:
        """Runs of people whose fits for every major stay in the processor's cache."""
        return blocks(people, max(_CACHED_FITS // len(self.majors), _SMALLEST_BATCH))

    @cached_property
    def _projecting_head(self) -> Head:
        # (x P) W = x (P W), so projecting the weights once saves projecting every person.
        return Head(project(self.head.weights.T, self.directions).T, self.head.intercepts)

    @cached_property
    def _popularity_weights(self) -> Floats:
        return (self.shares ** (self.popularity - 1)).astype(np.float32)


def encode(encoder: Encoder, interests: Interests) -> Floats:
    if encoder is None:
        return np.zeros((len(interests), 0))
    # An encoder is only ever given the kind of interests that it was fitted on.
    return encoder.encode(interests)  # type: ignore[arg-type]
