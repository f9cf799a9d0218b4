"""Every rate and fairness criterion, as data. The audit, `mitigate`, the scorer and `proxies` all
read these tables, so a new rate is one entry.

This module imports no numerical library, so that `--help` can list the criteria.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from fairpath.errors import InputError

NO, YES, MISSING = ANSWERS = range(3)


class Cell(NamedTuple):
    """Of a confusion matrix that has a row and a column for missing answers."""

    decision: int
    truth: int


type Cells = tuple[Cell, ...]

TP, FP, FN, TN = Cell(YES, YES), Cell(YES, NO), Cell(NO, YES), Cell(NO, NO)
SELECTED, REJECTED, UNDECIDED = (
    tuple(Cell(decision, truth) for truth in ANSWERS) for decision in (YES, NO, MISSING)
)


class Base(NamedTuple):
    """The people whom a rate is a share of."""

    cells: Cells
    name: str
    test: str  # completes "nobody in this group"


_EVERYONE = Base(SELECTED + REJECTED, "everyone", "has a decision")
_KNOWN = Base((TP, TN, FP, FN), "those with an outcome", "has a known outcome")
_POSITIVE = Base((TP, FN), "the truly positive", "is truly positive")
_NEGATIVE = Base((FP, TN), "the truly negative", "is truly negative")
_SELECTED = Base((TP, FP), "the selected", "with a known outcome was selected")
_REJECTED = Base((TN, FN), "the rejected", "with a known outcome was rejected")


@dataclass(frozen=True)
class Rate:
    title: str
    cells: Cells
    base: Base
    event: str  # what happened to the people in `cells`

    @property
    def needs_truth(self) -> bool:
        return self.base != _EVERYONE

    @property
    def why_undefined(self) -> str:
        return f"nobody in this group {self.base.test}"


SELECTION = "selection_rate"
RATES = {
    SELECTION: Rate("Selected", SELECTED, _EVERYONE, "selected"),
    "true_positive_rate": Rate("True positive rate", (TP,), _POSITIVE, "selected"),
    "false_negative_rate": Rate("False negative rate", (FN,), _POSITIVE, "passed over"),
    "false_positive_rate": Rate("False positive rate", (FP,), _NEGATIVE, "wrongly selected"),
    "true_negative_rate": Rate("True negative rate", (TN,), _NEGATIVE, "rejected"),
    "precision": Rate("Precision", (TP,), _SELECTED, "truly positive"),
    "negative_predictive_value": Rate(
        "Negative predictive value", (TN,), _REJECTED, "truly negative"
    ),
    "accuracy": Rate("Accuracy", (TP, TN), _KNOWN, "decided rightly"),
    "base_rate": Rate("Truly positive", (TP, FN), _KNOWN, "truly positive"),
}


@dataclass(frozen=True, kw_only=True)
class Definition:
    """A criterion asks that its `rates` be alike in every group, by the measure `kind`."""

    title: str
    rates: tuple[str, ...]
    kind: Literal["difference", "ratio", "log ratio"] = "difference"
    asks: str
    use_when: str
    beware: str

    @property
    def needs_truth(self) -> bool:
        return any(RATES[rate].needs_truth for rate in self.rates)

    @property
    def is_mendable(self) -> bool:
        """Thresholds can give a rate any value, unless they also change whom it is a share of."""
        return not any(RATES[rate].base in (_SELECTED, _REJECTED) for rate in self.rates)


CRITERIA = {
    "independence": Definition(
        title="Independence (demographic parity)",
        rates=(SELECTION,),
        asks="Is each group selected equally often?",
        use_when="Groups have an equal claim, or the recorded outcomes may themselves be biased",
        beware="It ignores real differences in need or qualification",
    ),
    "four_fifths": Definition(
        title="The 80% rule (parity ratio)",
        rates=(SELECTION,),
        kind="ratio",
        asks="Is the lowest rate at least four fifths of the highest?",
        use_when="Screening hiring and similar decisions for adverse impact",
        beware="It is a screening flag, not a legal conclusion, and needs to be told if being "
        "selected is a harm",
    ),
    "differential_fairness": Definition(
        title="Differential fairness",
        rates=(SELECTION,),
        kind="log ratio",
        asks="Is either outcome much likelier for one group than another?",
        use_when="There are many intersecting groups",
        beware="It is strict where an outcome is rare",
    ),
    "separation": Definition(
        title="Separation (equalised odds)",
        rates=("true_positive_rate", "false_positive_rate"),
        asks="Are both kinds of error equally common in each group?",
        use_when="The outcomes are trustworthy and both errors do harm",
        beware="It inherits any bias in the outcomes",
    ),
    "equal_opportunity": Definition(
        title="Equal opportunity",
        rates=("true_positive_rate",),
        asks="Are the truly positive selected equally often?",
        use_when="Being passed over is the main harm",
        beware="It ignores wrongful selection",
    ),
    "predictive_equality": Definition(
        title="Predictive equality",
        rates=("false_positive_rate",),
        asks="Are the truly negative wrongly selected equally often?",
        use_when="Being selected is a harm, such as being flagged as a risk",
        beware="It ignores missed cases",
    ),
    "predictive_parity": Definition(
        title="Predictive parity",
        rates=("precision",),
        asks="Does a selection mean the same in each group?",
        use_when="People act on the decision as evidence",
        beware="Where base rates differ, an imperfect system cannot meet both this and separation",
    ),
}
MENDABLE = tuple(name for name, criterion in CRITERIA.items() if criterion.is_mendable)


def judged_rates(*, with_truth: bool) -> list[str]:
    """The rates that some criterion compares."""
    rates = dict.fromkeys(rate for criterion in CRITERIA.values() for rate in criterion.rates)
    return [rate for rate in rates if with_truth or not RATES[rate].needs_truth]


def hyphenated(criterion: str) -> str:
    """As the command line spells it."""
    return criterion.replace("_", "-")


def key_of(criterion: str) -> str:
    """As `CRITERIA` spells it."""
    return criterion.replace("-", "_")


def criterion_named(stated: str, choices: Iterable[str], called: str) -> str:
    """The key of a criterion that is spelled with hyphens or underscores. `called` is its option."""
    name, known = key_of(str(stated)), list(choices)
    if name not in known:
        listed = ", ".join(map(hyphenated, known))
        raise InputError(f"{called} must be one of {listed}, not '{stated}'.")
    return name
