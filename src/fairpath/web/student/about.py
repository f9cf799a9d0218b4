"""What the pages may truthfully say about a model."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Literal

from fairpath.advice.advising.major_info import MajorInfo
from fairpath.advice.advising.reasons import is_explainable
from fairpath.advice.model.model import Model
from fairpath.advice.starter.facts import model_card
from fairpath.core.reranking.lifts import Lifts
from fairpath.core.reranking.shortlist import FIT_FLOOR


@dataclass(frozen=True)
class About:
    rule: Literal["lifts", "parity"] | None
    keep: int  # places that go by fit alone
    fit_floor: float
    lifts_unsupported: bool  # a major that no interest leads to may be moved up
    projected: bool
    explains: bool
    has_facts: bool
    has_descriptions: bool
    tailored: bool  # to one college's majors, so no other college is shown
    has_own_pay: bool
    takes_subjects: bool
    our_descriptions: Literal["all", "some", "none"]
    card: dict[str, Any] | None  # the published figures, while they describe this very model
    longest_bar: float  # the largest share in the card's chart


def about(model: Model, majors: Collection[MajorInfo]) -> About:
    offsets = next(reversed(model.question_forms[-1].offsets), None)
    rule: Literal["lifts", "parity"] | None = None
    if offsets:
        rule = "lifts" if isinstance(offsets, Lifts) else "parity"
    tailored = bool(model.catalogue.entries or model.catalogue.college_id)
    is_starter = model.provenance.name == "starter" and not model.provenance.changes
    card = model_card() if is_starter and not tailored else None
    ours = [info.has_our_description for info in majors if info.description]
    charted = card["lopsided"] if card else []
    return About(
        rule=rule,
        keep=model.terms[-1].keep,
        fit_floor=offsets.terms.fit_floor if isinstance(offsets, Lifts) else FIT_FLOOR,
        lifts_unsupported=model.terms[-1].lifts_unsupported or not model.subjects,
        projected=len(model.directions) > 0,
        explains=is_explainable(model),
        has_facts=any(info.has_facts for info in majors),
        has_descriptions=bool(ours),
        tailored=tailored,
        has_own_pay=any(info.at_college for info in majors),
        takes_subjects=model.takes_subjects,
        our_descriptions=("all" if all(ours) else "some") if any(ours) else "none",
        card=card,
        longest_bar=max(
            (share for row in charted for share in row["female"] + row["male"]), default=1
        ),
    )
