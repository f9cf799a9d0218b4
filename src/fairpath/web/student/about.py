"""What the pages may truthfully say about a model."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Literal

from fairpath.advice.advising.reasons import is_explainable
from fairpath.advice.model.model import Model
from fairpath.advice.starter.facts import model_card
from fairpath.core.reranking.lifts import Lifts
from fairpath.core.reranking.shortlist import FIT_FLOOR
from fairpath.web.student.subjects import Subject


@dataclass(frozen=True)
class About:
    rule: Literal["lifts", "parity"] | None
    fit_floor: float
    projected: bool
    explains: bool
    has_facts: bool
    tailored: bool  # to one college's majors, so no other college is shown
    has_own_pay: bool
    our_descriptions: Literal["all", "some", "none"]
    card: dict[str, Any] | None  # the published figures, while they describe this very model
    longest_bar: float  # the largest share in the card's chart


def about(model: Model, subjects: Collection[Subject]) -> About:
    offsets = model.forms[-1].offsets
    rule: Literal["lifts", "parity"] | None = None
    if offsets:
        rule = "lifts" if isinstance(offsets, Lifts) else "parity"
    tailored = bool(model.catalogue.entries or model.catalogue.college_id)
    is_starter = model.provenance.name == "starter" and not model.provenance.changes
    card = model_card() if is_starter and not tailored else None
    ours = [subject.has_our_description for subject in subjects if subject.description]
    charted = card["lopsided"] if card else []
    return About(
        rule=rule,
        fit_floor=offsets.fit_floor if isinstance(offsets, Lifts) else FIT_FLOOR,
        projected=len(model.directions) > 0,
        explains=is_explainable(model),
        has_facts=any(subject.has_facts for subject in subjects),
        tailored=tailored,
        has_own_pay=any(subject.at_college for subject in subjects),
        our_descriptions=("all" if all(ours) else "some") if any(ours) else "none",
        card=card,
        longest_bar=max(
            (share for row in charted for share in row["female"] + row["male"]), default=1
        ),
    )
