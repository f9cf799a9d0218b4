"""Fitting a method's stages to a cohort."""

from dataclasses import replace
from itertools import compress

import numpy as np

from fairpath.advice.methods import Method, Rule, method_named
from fairpath.advice.model.forms import Form
from fairpath.advice.model.model import Encoder, GroupHead, Model, encode
from fairpath.advice.model.provenance import Provenance
from fairpath.advice.options import Settings
from fairpath.advice.training.balancing import Balance, balance, comparable
from fairpath.advice.training.cohort import Cohort
from fairpath.advice.training.questions import Questions
from fairpath.core.arrays import Floats, Ints
from fairpath.core.coarse import coarse_directions, coarse_shares
from fairpath.core.head import Head, fit_head
from fairpath.core.interests import Interests, Ratings
from fairpath.core.linear_encoders import fit_linear
from fairpath.core.projection import group_directions, project
from fairpath.core.threads import repeatable
from fairpath.errors import InputError
from fairpath.options import Progress, silent
from fairpath.tables.labels import counted, some
from fairpath.tables.ratings import YES_OR_NO, Scale
from fairpath.translatable import gettext_noop

FEWEST_FANS = 5  # the vector of an item with one fan would be that person's own
FEWEST_FOR_STAGE = 30  # people in a group, for it to shape the projection or have its own head
MOST_MAJORS = 5_000
_PAPER_L2 = 1e-4
_OWN_DATA = gettext_noop("The people who run this site trained it on their own data.")


class Trainer:
    """Fits any number of methods to one cohort, fitting the stages that they share once."""

    def __init__(
        self,
        cohort: Cohort,
        settings: Settings,
        progress: Progress = silent,
        questions: Questions | None = None,
    ) -> None:
        self.settings, self.progress = settings, progress
        self.notes: list[str] = []
        self.questions = questions
        self.cohort = self._without_uninformed(self._narrowed(cohort, questions))
        self.majors, self.labels = self._common_majors()
        self.notes.insert(0, _describe_people(self.labels, self.cohort))
        self._encoded: dict[str, tuple[Encoder, Floats]] = {}
        self._heads: dict[tuple[str, bool], tuple[Floats, Head]] = {}
        self._by_rule: dict[Rule, Balance] = {}  # every method with a rule has the same shared head
        self.balances: dict[str, Balance] = {}  # by method

    def fit(self, name: str) -> Model:
        method = method_named(name)
        with repeatable():
            model = self._unbalanced(name, method)
            if method.rule is None:
                return model
            if method.rule not in self._by_rule:
                self.progress("Balancing the lists")
                _, vectors = self.encoded(method)
                groupings = self.cohort.groupings
                self._by_rule[method.rule] = balance(model, vectors, groupings, method.rule)
        found = self.balances[name] = self._by_rule[method.rule]
        return replace(model, forms=(replace(model.forms[0], offsets=found.offsets),))

    def _unbalanced(self, name: str, method: Method) -> Model:
        interests, groupings = self.cohort.interests, self.cohort.groupings
        encoder, _ = self.encoded(method)
        directions, head = self._shared_head(method)
        texts = tuple(self.questions[item] for item in interests.items) if self.questions else ()
        return Model(
            method=name,
            majors=self.majors,
            items=interests.items,
            scale=_scale_of(self.cohort),
            fewest_answers=_fewest_answers(interests),
            encoder=encoder,
            directions=directions,
            head=head,
            shares=coarse_shares(np.bincount(self.labels[self.labels >= 0])),
            popularity=self.settings.popularity if method.encoder == "linear" else 1.0,
            forms=(Form(np.arange(len(interests.items)), None),),
            group_columns=groupings[-1].by if groupings and method.needs_groups else (),
            group_heads=self._group_heads(method) if method.group_heads else (),
            synthetic=self.cohort.synthetic,
            texts=texts,
            provenance=Provenance(data=(_OWN_DATA,)),
        )

    def _narrowed(self, cohort: Cohort, questions: Questions | None = None) -> Cohort:
        """Without rare items and, given a questionnaire, with exactly what it would be told."""
        offered = cohort.interests.about(list(questions)) if questions else cohort.interests
        is_common = offered.per_item() >= FEWEST_FANS
        if not is_common.any():
            raise InputError(
                f"No item is liked or rated by {FEWEST_FANS} people or more. Train on more people."
            )
        if dropped := int((~is_common).sum()):
            note = f"Dropped {counted(dropped, 'item')} known to fewer than {FEWEST_FANS} people"
            which = f": {some(offered.keep(~is_common).items)}" if questions else ""
            self.notes.append(f"{note}{which}.")
            offered = offered.keep(is_common)
        if questions:
            return replace(cohort, interests=cohort.interests.asked(offered.items))
        return replace(cohort, interests=offered)

    def _without_uninformed(self, cohort: Cohort) -> Cohort:
        informed = cohort.interests.per_person() >= _fewest_answers(cohort.interests)
        if informed.all():
            return cohort
        self.notes.append(
            f"Left out {counted(int((~informed).sum()), 'person', 'people')} with too few known "
            "interests."
        )
        # An item may have owed its five fans to these people.
        return self._narrowed(cohort.take(np.flatnonzero(informed)))

    def _common_majors(self) -> tuple[tuple[str, ...], Ints]:
        cohort, least = self.cohort, self.settings.min_major
        counts = np.bincount(
            cohort.major_codes[cohort.major_codes >= 0], minlength=len(cohort.majors)
        )
        common = counts >= least
        if common.sum() < 2:
            raise InputError(
                "Training needs two majors that are each held by "
                f"{counted(least, 'person', 'people')} with known interests, and found "
                f"{common.sum()}. Check --major, add people, or lower --min-major."
            )
        if common.sum() > MOST_MAJORS:
            raise InputError(
                f"There are {common.sum():,} majors, and the limit is {MOST_MAJORS:,}. Check "
                "--major, merge spellings with --aliases, or raise --min-major."
            )
        if rare := list(compress(cohort.majors, (counts > 0) & ~common)):
            lost = counted(int(counts[~common].sum()), "person", "people")
            self.notes.append(
                f"Set aside {lost} in {counted(len(rare), 'major')} held by fewer than {least} "
                f"people: {some(rare)}. Merge spellings with --aliases, or lower --min-major."
            )
        new_code = np.append(np.where(common, np.cumsum(common) - 1, -1), -1)
        return tuple(compress(cohort.majors, common)), new_code[cohort.major_codes]

    def encoded(self, method: Method) -> tuple[Encoder, Floats]:
        """The method's encoder, and the vectors of the people in `self.cohort`."""
        if method.encoder not in self._encoded:
            self.progress("Encoding interests")
            interests = self.cohort.interests
            encoder: Encoder = None
            if method.encoder == "linear":
                encoder = fit_linear(interests, self.settings.seed)
            elif method.encoder == "ncf":
                from fairpath.core.ncf.training import (
                    fit_ncf,  # brings in Numba, which is slow to import
                )

                encoder = fit_ncf(
                    interests,
                    negatives=self.settings.negatives,
                    seed=self.settings.seed,
                    on_epoch=lambda epoch: self.progress(f"Training the NCF: epoch {epoch}"),
                )
            self._encoded[method.encoder] = encoder, encode(encoder, interests)
        return self._encoded[method.encoder]

    def _shared_head(self, method: Method) -> tuple[Floats, Head]:
        if (stages := (method.encoder, method.project)) not in self._heads:
            self.progress("Fitting majors")
            vectors = self.encoded(method)[1]
            groupings = (
                comparable(self.cohort.groupings, FEWEST_FOR_STAGE) if method.project else []
            )
            if method.project and not groupings:
                self.notes.append(
                    f"NOT projected: that takes two groups of at least {FEWEST_FOR_STAGE} people."
                )
            directions = group_directions(vectors, groupings)
            if not method.follows_paper:
                directions = coarse_directions(directions, len(vectors))
            head = self._fit_head(method, project(vectors, directions), self.labels)
            if method.follows_paper:
                head = replace(head, intercepts=np.zeros_like(head.intercepts))
            self._heads[stages] = directions, head
        return self._heads[stages]

    def _group_heads(self, method: Method) -> tuple[GroupHead, ...]:
        finest = self.cohort.groupings[-1]
        large = replace(finest, codes=np.where(self.labels >= 0, finest.codes, -1)).at_least(
            FEWEST_FOR_STAGE
        )
        if small := [name for name in finest.names if name not in large.names]:
            self.notes.append(
                f"Too small for a head of their own, so given the debiased list: {some(small)}."
            )
        vectors = self.encoded(method)[1]
        return tuple(
            GroupHead(
                label,
                self._fit_head(method, vectors, np.where(large.codes == group, self.labels, -1)),
            )
            for group, label in enumerate(large.labels)
        )

    def _fit_head(self, method: Method, vectors: Floats, labels: Ints) -> Head:
        known = labels >= 0
        return fit_head(
            vectors[known],
            labels[known],
            len(self.majors),
            l2=_PAPER_L2 if method.follows_paper else None,
        )


def _describe_people(labels: Ints, cohort: Cohort) -> str:
    """Only people whose major is kept teach the model which major fits whom."""
    learned = f"Learned from {counted(int((labels >= 0).sum()), 'person', 'people')}."
    without = int((cohort.major_codes < 0).sum())
    rare = int((labels < 0).sum()) - without
    others = [
        f"{count:,} with {what}"
        for count, what in ((rare, "a rare major"), (without, "no major"))
        if count
    ]
    return (
        f"{learned} Another {' and '.join(others)} gave only their interests."
        if others
        else learned
    )


def _scale_of(cohort: Cohort) -> Scale | None:
    ratings = cohort.interests
    if not isinstance(ratings, Ratings):
        return None
    if ratings.scale == (0, 1) and not (np.nan_to_num(ratings.values) % 1).any():
        return YES_OR_NO
    return Scale(*ratings.scale, cohort.scale_words)


def _fewest_answers(interests: Interests) -> int:
    """One like; or half of the questions, counting as many as people typically answered."""
    if not isinstance(interests, Ratings):
        return 1
    answers = interests.per_person()
    return int(np.ceil(np.median(answers[answers > 0]) / 2))
