"""The parts that a model file may hold in each format, and how older ones become today's.

Stored files depend on these names. To rename a class, change the table; to rename a field, map its
key in `renamed`. A key that a file lacks takes its field's default.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from fairpath.advice.instrument import Instrument, Theme
from fairpath.advice.model.blend import BORROWED_SHARE, Blend, Blended
from fairpath.advice.model.catalogue import Catalogue, Entry
from fairpath.advice.model.forms import Form, Offsets
from fairpath.advice.model.model import GroupHead, Level, Model
from fairpath.advice.model.subjects import Subjects
from fairpath.advice.model.support import Support
from fairpath.advice.provenance import Provenance
from fairpath.advice.starter.activities import FIRST_WORDING, recognised
from fairpath.core.arrays import Floats, Ints, Mask
from fairpath.core.completing_encoder import CompletingEncoder
from fairpath.core.head import Head
from fairpath.core.linear_encoders import LikesEncoder, RatingsEncoder
from fairpath.core.ncf.encoder import NcfEncoder
from fairpath.core.population import Crowd, Population
from fairpath.core.reranking.leaning import Leaning
from fairpath.core.reranking.lifts import Lifts, Terms
from fairpath.core.reranking.parity import Parity
from fairpath.tables.ratings import Scale
from fairpath.translatable import gettext_noop as _

FORMAT = 3


@dataclass(frozen=True)
class Part:
    make: Callable[..., Any]  # in today's format, the class that holds it
    keys: str  # separated by spaces
    renamed: Mapping[str, str] = field(default_factory=dict)  # key → field, where they differ

    def fields(self) -> dict[str, str]:
        return {key: self.renamed.get(key, key) for key in self.keys.split()}


@dataclass(frozen=True, eq=False)
class FormByLength(Form):
    """Format 1 chose a person's form by how many questions they answered, and not by which."""

    def distance(self, answered: Mask) -> Ints:
        return np.abs(answered.sum(axis=-1) - len(self.items))


@dataclass(frozen=True, eq=False)
class TwinBlend(Blend):
    """In format 2, twins shared a source, and each person's best-suited twin took its full fit."""

    def of(self, source_fits: Floats) -> Blended:
        everyone = np.arange(len(source_fits))
        sources = self._choices[np.arange(len(self.members)), self._best_choices(source_fits)]
        fits = np.take_along_axis(source_fits, sources, axis=1)
        is_borrowed = np.zeros(fits.shape, dtype=bool)
        left = source_fits.copy()
        for majors in self._twins_in_turn(source_fits, fits).T:
            choices = self._choices[majors]
            taken = choices[everyone, np.take_along_axis(left, choices, axis=1).argmax(axis=1)]
            fits[everyone, majors], sources[everyone, majors] = left[everyone, taken], taken
            is_borrowed[everyone, majors] = left[everyone, taken] < source_fits[everyone, taken]
            left[everyone, taken] *= BORROWED_SHARE
        return Blended(fits, sources, is_borrowed)

    def _best_choices(self, source_fits: Floats) -> Ints:
        best = np.zeros((len(source_fits), len(self.members)), dtype=np.int64)
        several = self.members.sum(axis=1) > 1
        best[:, several] = source_fits[:, self._choices[several]].argmax(axis=2)
        return best

    def _twins_in_turn(self, source_fits: Floats, fits: Floats) -> Ints:
        twins = np.flatnonzero(self.members[:, self.members.sum(axis=0) > 1].any(axis=1))
        # In proportion to the cosine between the person's fits and the major's set of sources.
        likeness = np.empty((len(fits), len(twins)))
        for column, own in enumerate(self.members[twins]):
            likeness[:, column] = source_fits[:, own].sum(axis=1, dtype=float) / np.sqrt(own.sum())
        return twins[np.lexsort((-likeness, -fits[:, twins]), axis=1)]

    @cached_property
    def _choices(self) -> Ints:
        """Each major's sources, repeated to one width."""
        width = self.members.sum(axis=1).max()
        return np.array([np.resize(np.flatnonzero(own), width) for own in self.members])


def _twin_blend(members: Mask) -> TwinBlend:
    return TwinBlend(members, np.zeros_like(members))


_PARTS = {
    "model": Part(
        Model,
        "method majors instrument encoder directions head shares popularity forms terms "
        "group_columns group_heads synthetic population provenance catalogue blend subjects "
        "support level levels undecided",
    ),
    "instrument": Part(Instrument, "items scale fewest_answers texts name themes"),
    "theme": Part(Theme, "name meaning"),
    "scale": Part(Scale, "low high words"),
    "subjects": Part(
        Subjects,
        "names labels sources head named_weight strongest_link_weights few_marks "
        "focused_floor links item_subjects item_links",
    ),
    "support": Part(Support, "weights centres middle least"),
    "level": Part(Level, "name majors shares forms"),
    "blend": Part(Blend, "members borrowed"),
    "twin-blend": Part(TwinBlend, "members borrowed"),
    "catalogue": Part(Catalogue, "entries college_id college_name"),
    "entry": Part(
        Entry, "major based_on description url same_as subjects credential length jobs pay was"
    ),
    "ratings": Part(RatingsEncoder, "centres basis averaged"),
    "completed-ratings": Part(CompletingEncoder, "centres covariance"),
    "likes": Part(LikesEncoder, "rarity basis"),
    "ncf": Part(
        NcfEncoder,
        "person_weights item_hidden output_weights output_bias reference_items "
        "negatives like_above",
    ),
    "head": Part(Head, "weights intercepts"),
    "group-head": Part(GroupHead, "label head"),
    "form": Part(Form, "items offsets subjects"),
    "form-by-length": Part(FormByLength, "items offsets"),
    "leaning": Part(Leaning, "heads shares axes"),
    "parity": Part(Parity, "leaning prices"),
    "lifts": Part(Lifts, "leaning prices bonuses typical_fit terms"),
    "terms": Part(
        Terms, "keep places fit_floor reach log_merit headroom lifts_unsupported batches"
    ),
    "population": Part(Population, "column crowds"),
    "crowd": Part(Crowd, "group share correlation cuts"),
    "provenance": Part(Provenance, "name data credit limits balance changes"),
}


def _form_2(items: Ints, offsets: Offsets | None) -> Form:
    return Form(items, (offsets,) if offsets else ())


def _lifts_2(fit_floor: float, **same: Any) -> Lifts:
    return Lifts(**same, terms=Terms(fit_floor=fit_floor))


def _model_2(
    items: tuple[str, ...],
    scale: Scale | None,
    fewest_answers: int,
    texts: tuple[str, ...] = (),
    terms: Mapping[str, float] | None = None,
    forms_by_length: bool = False,
    support_yields: bool = False,
    **same: Any,
) -> Model:
    """Format 2 stored neither the activities' words nor the support, and had one set of terms."""
    instrument = recognised(Instrument(items, scale, fewest_answers, texts), FIRST_WORDING)
    model = Model(instrument=instrument, **same)
    if forms_by_length:
        forms = (FormByLength(form.items, form.offsets) for form in model.forms)
        model = replace(model, forms=tuple(forms))
    if not terms:
        return model
    least, encoder, support = terms["least_support"], model.encoder, None
    if least and scale and isinstance(encoder, CompletingEncoder):
        support = Support(model.head.weights, encoder.centres, scale.middle, least)
    only = Terms(
        fit_floor=terms["fit_floor"], headroom=terms["headroom"], lifts_unsupported=support_yields
    )
    return replace(model, terms=(only,), support=support)


def _model_1(method: str, **same: Any) -> Model:
    """Format 1 called the parity rule `fair`."""
    return _model_2(method="parity" if method == "fair" else method, forms_by_length=True, **same)


_MODEL_1_KEYS = (
    "method majors items scale fewest_answers encoder directions head shares popularity forms "
    "group_columns group_heads synthetic texts"
)
_PARTS_2 = _PARTS | {
    "model": Part(
        _model_2,
        f"{_MODEL_1_KEYS} terms population provenance forms_by_length catalogue blend "
        "support_yields",
    ),
    "blend": Part(_twin_blend, "members"),
    "form": Part(_form_2, "items offsets"),
    "lifts": Part(
        _lifts_2, "leaning lambda mu typical_fit fit_floor", {"lambda": "prices", "mu": "bonuses"}
    ),
    "terms": Part(dict, "fit_floor least_support headroom"),
}
_PARTS_1 = {
    "Model": Part(_model_1, _MODEL_1_KEYS),
    "Scale": _PARTS["scale"],
    "RatingsEncoder": _PARTS["ratings"],
    "LikesEncoder": _PARTS["likes"],
    "NcfEncoder": _PARTS["ncf"],
    "Head": _PARTS["head"],
    "GroupHead": _PARTS["group-head"],
    "Form": _PARTS_2["form"],
    "Leaning": _PARTS["leaning"],
    "Offsets": _PARTS["parity"],
}
PARTS_BY_FORMAT = {1: _PARTS_1, 2: _PARTS_2, FORMAT: _PARTS}

# Stored models of format 2 say these of themselves, so the translations keep them.
EARLIER_SENTENCES = (
    _("Its lists were balanced for other majors, and may not be balanced for these."),
    _(
        "A language model labelled which activities suit each major, "
        "and merged people's spellings of majors."
    ),
    _(
        "Your first suggestion follows your interests alone, "
        "so first places differ between women and men."
    ),
)
