"""Explaining each of a report's terms where it first appears."""

import re
from collections.abc import Mapping

from fairpath.report.document import Chart, Finding, Grid, Part

# Those that the reports on a classifier share.
CLASSIFIER_TERMS = {
    "Truly negative": "People whose recorded outcome is negative. Selecting one is an error.",
    "Truly positive": "People whose recorded outcome is positive. Passing one over is an error.",
    "True positive rate": "Of the truly positive, the share who were selected.",
    "False positive rate": "Of the truly negative, the share who were wrongly selected.",
    "False negative rate": "Of the truly positive, the share who were passed over.",
    "Precision": "Of the selected, the share who are truly positive.",
    "Accuracy": "The share of decisions that match the recorded outcome.",
    "Impact ratio": (
        "One group's chance of the good outcome divided by another's: 1 is equal treatment."
    ),
    "80% rule": "A screening test: no group's chance should be under 80% of the highest.",
}


class Glossary:
    def __init__(self, terms: Mapping[str, str]) -> None:
        self._unexplained = dict(terms)

    def new_in(self, part: Part) -> dict[str, str]:
        """The meanings of the terms that this part is the first to use."""
        text = _words_of(part)
        used = [
            term
            for term in self._unexplained
            if re.search(rf"(?<!\w){re.escape(term)}", text, re.IGNORECASE)
        ]
        return {term: self._unexplained.pop(term) for term in used}


def _words_of(part: Part) -> str:
    if isinstance(part, Grid):
        row_names = (row[0] for row in part.rows)
        return " ".join([part.title, *part.header, *row_names, part.note])
    if isinstance(part, Chart):
        return f"{part.title} {part.description}"
    return part.in_full if isinstance(part, Finding) else part
