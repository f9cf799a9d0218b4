"""Return links as students paste them into a form, a message or a spreadsheet."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import unquote

import numpy as np

from fairpath.advice.advising.adviser import Adviser
from fairpath.advice.advising.marks import Marked, with_unserved
from fairpath.advice.advising.reasons import topic_texts
from fairpath.advice.advising.return_link import (
    AskingOrder,
    DamagedLinkError,
    Link,
    LinkError,
    OtherQuestionsError,
    asking_orders,
    decode,
)
from fairpath.advice.model.model import Model
from fairpath.advice.model.subjects import CURIOUS, LOVE
from fairpath.core.interests import Interests, Ratings
from fairpath.errors import InputError
from fairpath.tables.table import Table

_BEFORE_THE_CODE = re.compile(r"(?:^|[?&;#])\s*a\s*=")
_WORDS = re.compile(r"[\w\s-]*", re.ASCII)
_UNSEEN = re.compile("[\u00ad\u200b-\u200f\u2060\ufeff]")  # mail programs break lines with these
_OPENING_MARKS = re.compile(r"^\W+")
_MOST_PIECES = 12  # into which spaces and line breaks may have cut a code

_NO_LINK = "gave no link"
_NO_ANSWERS = "gave text with no answers in it; ask for the link on the results page"
_DAMAGED = "gave a damaged link; ask for it again"
_OTHER_QUESTIONS = "gave a link to other questions; use the --model that their app serves"


@dataclass(frozen=True, eq=False)
class PastedLinks:
    """Each list has an entry for every row."""

    interests: Interests  # nothing is answered where the link did not open
    marked: Marked
    links: list[Link | None]
    faults: dict[int, str]  # by position, what is wrong with the cell


def read_links(model: Model, table: Table, column: str) -> PastedLinks:
    adviser = Adviser(model)
    orders = asking_orders(adviser)
    position = {item: at for at, item in enumerate(model.items)}
    values = np.full((len(table), len(model.items)), np.nan)
    links: list[Link | None] = [None] * len(table)
    faults = {}
    for at, cell in enumerate(table.text(table.find(column, option="--links"))):
        try:
            link = links[at] = open_pasted(orders, cell or "")
        except LinkError as error:
            faults[at] = f"row {table.row(at)} {_fault(cell, error)}"
        else:
            values[at, [position[item] for item in link.answers]] = list(link.answers.values())
    if len(faults) == len(table):
        raise InputError(
            f"{table.name}: no link in column {column!r} opens. For one, {faults[0]}. "
            "Check that --links names the column of return links."
        )
    ratings = Ratings(model.items, values, (adviser.scale.low, adviser.scale.high))
    return PastedLinks(
        ratings if model.scale else ratings.liked(), _marked(model, links), links, faults
    )


def _marked(model: Model, links: Sequence[Link | None]) -> Marked:
    given = [link.marks if link else {} for link in links]
    if not (model.subjects and any(given)):
        return Marked()
    topics = model.subjects.topics
    labels = dict(zip(topics, topic_texts(model), strict=True))

    def listed(marks: dict[str, int], wanted: int) -> str:
        return "; ".join(labels[topic] for topic, mark in marks.items() if mark == wanted)

    rows = np.array([[marks.get(topic, 0) for topic in topics] for marks in given], dtype=np.int8)
    typed = [(listed(marks, LOVE), listed(marks, CURIOUS)) for marks in given]
    return with_unserved(model, Marked(rows, typed=typed))


def open_pasted(orders: Sequence[AskingOrder], cell: str) -> Link:
    """The link in a cell, whatever surrounds it. Raises LinkError.

    A space may end the code or may have strayed into it, so each reading is tried, and the code's
    own check tells which is whole.
    """
    # A mail filter wraps the address in its own, with ? and = escaped.
    text = _OPENING_MARKS.sub("", _UNSEEN.sub("", unquote(cell)))
    after = _BEFORE_THE_CODE.split(text)[-1].replace("\xa0", " ")
    pieces = _WORDS.findall(after)[0].split()[:_MOST_PIECES]
    for count in range(1, len(pieces) + 1):
        try:
            return decode(orders, "".join(pieces[:count]).rstrip("-_"))
        except DamagedLinkError:
            continue
    raise DamagedLinkError


def _fault(cell: str | None, error: LinkError) -> str:
    if cell is None:
        return _NO_LINK
    if isinstance(error, OtherQuestionsError):
        return _OTHER_QUESTIONS
    return _DAMAGED if _BEFORE_THE_CODE.search(unquote(cell)) or cell.isalnum() else _NO_ANSWERS
