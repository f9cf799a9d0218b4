"""The parts that a model file may hold, and their keys, for each format.

Stored files depend on these names. To rename a class, change the table; to rename a field, map its
key in `renamed`. A key that a file lacks takes its field's default.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from fairpath.advice.model.blend import Blend
from fairpath.advice.model.catalogue import Catalogue, Entry
from fairpath.advice.model.forms import Form
from fairpath.advice.model.model import GroupHead, Model
from fairpath.advice.model.provenance import Provenance
from fairpath.core.completing_encoder import CompletingEncoder
from fairpath.core.head import Head
from fairpath.core.linear_encoders import LikesEncoder, RatingsEncoder
from fairpath.core.ncf.encoder import NcfEncoder
from fairpath.core.population import Crowd, Population
from fairpath.core.reranking.leaning import Leaning
from fairpath.core.reranking.lifts import Lifts, Terms
from fairpath.core.reranking.parity import Parity
from fairpath.tables.ratings import Scale

FORMAT = 2


@dataclass(frozen=True)
class Part:
    holder: type[Any]
    keys: str  # separated by spaces
    renamed: Mapping[str, str] = field(
        default_factory=dict
    )  # key → field of `holder`, where they differ

    def fields(self) -> dict[str, str]:
        return {key: self.renamed.get(key, key) for key in self.keys.split()}


_MODEL_KEYS = (
    "method majors items scale fewest_answers encoder directions head shares popularity forms "
    "group_columns group_heads synthetic texts"
)
_ADDED_KEYS = "terms population provenance forms_by_length catalogue blend support_yields"
_PARTS = {
    "model": Part(Model, f"{_MODEL_KEYS} {_ADDED_KEYS}"),
    "blend": Part(Blend, "members"),
    "catalogue": Part(Catalogue, "entries college_id college_name"),
    "entry": Part(Entry, "major based_on description url same_as"),
    "scale": Part(Scale, "low high words"),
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
    "form": Part(Form, "items offsets"),
    "leaning": Part(Leaning, "heads shares axes"),
    "parity": Part(Parity, "leaning prices"),
    "lifts": Part(
        Lifts, "leaning lambda mu typical_fit fit_floor", {"lambda": "prices", "mu": "props"}
    ),
    "terms": Part(Terms, "fit_floor least_support headroom"),
    "population": Part(Population, "column crowds"),
    "crowd": Part(Crowd, "group share correlation cuts"),
    "provenance": Part(Provenance, "name data credit limits balance changes"),
}
_FORMAT_1_PARTS = {
    "Model": Part(Model, _MODEL_KEYS),
    "Scale": _PARTS["scale"],
    "RatingsEncoder": _PARTS["ratings"],
    "LikesEncoder": _PARTS["likes"],
    "NcfEncoder": _PARTS["ncf"],
    "Head": _PARTS["head"],
    "GroupHead": _PARTS["group-head"],
    "Form": _PARTS["form"],
    "Leaning": _PARTS["leaning"],
    "Offsets": _PARTS["parity"],
}
PARTS_BY_FORMAT = {1: _FORMAT_1_PARTS, FORMAT: _PARTS}


def upgraded(model: Model, stored_format: int) -> Model:
    """A model with the meaning that its format gave it."""
    if stored_format == 1:
        # Format 1 called the parity rule `fair`, and recorded no provenance.
        return replace(
            model, method="parity" if model.method == "fair" else model.method, forms_by_length=True
        )
    return model
