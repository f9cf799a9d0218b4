"""Topics as a sheet for people to mark, and the items that several marked sheets agree on."""

from collections import Counter
from collections.abc import Mapping, Sequence

import polars as pl

from fairpath.advice.training.questions import Vocabulary
from fairpath.advice.training.topics import ITEMS_A_TOPIC
from fairpath.errors import InputError
from fairpath.tables.table import Table, fold

_MARKS = {"x", "yes", "y", "1", "true", "keep", "✓", "✔", "*"}
_BLANKS = {"", "no", "n", "0", "false", "-"}


def marking_sheet(topics: Sequence[Sequence[str]], texts: Mapping[str, str]) -> pl.DataFrame:
    rows = [
        (number, item, texts.get(item, item), None)
        for number, topic in enumerate(topics, 1)
        for item in topic[:ITEMS_A_TOPIC]
    ]
    return pl.DataFrame(
        rows,
        {"topic": pl.Int64, "item": pl.String, "text": pl.String, "keep": pl.String},
        orient="row",
    )


def agreed_items(sheets: Sequence[Table], vocabulary: Vocabulary, agree: int | None) -> list[str]:
    """The items marked on at least `agree` sheets, by default all: most marked first, then in the
    sheets' order.
    """
    agree = len(sheets) if agree is None else agree
    if not 1 <= agree <= len(sheets):
        raise InputError(f"--agree must be from 1 to the number of sheets, {len(sheets)}.")
    votes = Counter(item for sheet in sheets for item in _marked(sheet, vocabulary))
    if not (items := [item for item, count in votes.most_common() if count >= agree]):
        raise InputError(
            f"No item is marked on {agree} of the sheets. Lower --agree, or mark more."
        )
    return items


def _marked(sheet: Table, vocabulary: Vocabulary) -> list[str]:
    marks = [fold(mark or "") for mark in sheet.text("keep")]
    for at, mark in enumerate(marks):
        if mark not in _MARKS | _BLANKS:
            raise InputError(
                f"{sheet.name}, row {sheet.row(at)}: '{mark}' is unclear. "
                "Write x to keep an item, or nothing."
            )
    if _MARKS.isdisjoint(marks):
        raise InputError(
            f"{sheet.name} has no marks. Write x in the keep column beside each item to keep."
        )
    return list(
        dict.fromkeys(
            item
            for item, mark in zip(vocabulary.column(sheet), marks, strict=True)
            if mark in _MARKS
        )
    )
