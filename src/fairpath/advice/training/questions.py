"""A questionnaire as a plain table of `item, text` that anyone can edit."""

from collections.abc import Iterable

from fairpath.errors import InputError
from fairpath.tables.table import Table, fold, shorten

MOST_QUESTIONS = 150
type Questions = dict[str, str]  # each item's text, in asking order


class Vocabulary:
    """The items on offer, found whatever their case."""

    def __init__(self, items: Iterable[str]) -> None:
        self._items = {fold(item): item for item in items}

    def get(self, name: str | None) -> str | None:
        return self._items.get(fold(name or ""))

    def find(self, name: str | None, where: str) -> str:
        if (item := self.get(name)) is None:
            raise InputError(
                f"{where}: {shorten(name or '')} is not an item in the data. "
                "Correct it or remove it."
            )
        return item

    def column(self, table: Table) -> list[str]:
        return [
            self.find(name, f"{table.name}, row {table.row(at)}")
            for at, name in enumerate(table.text("item"))
        ]


def read_questions(table: Table, vocabulary: Vocabulary) -> Questions:
    if not 1 <= len(table) <= MOST_QUESTIONS:
        raise InputError(
            f"{table.name} has {len(table):,} questions. "
            f"A questionnaire takes 1 to {MOST_QUESTIONS}."
        )
    items, questions = vocabulary.column(table), {}
    for at, (item, text) in enumerate(
        zip(items, table.text("text") if table.has("text") else items, strict=True)
    ):
        if item in questions:
            raise InputError(
                f"{table.name}, rows {table.row(items.index(item))} and {table.row(at)}: "
                f"'{item}' is there twice."
            )
        questions[item] = text or item
    return questions


def read_texts(table: Table, column: str | None, vocabulary: Vocabulary) -> dict[str, str]:
    """Item texts from a catalogue, which may hold items that nobody likes."""
    column = column or next(filter(table.has, ("text", "title", "name")), "text")
    pairs = zip(table.text("item"), table.text(table.find(column, option="--text")), strict=True)
    texts = {item: text for name, text in pairs if text and (item := vocabulary.get(name))}
    if not texts:
        raise InputError(
            f"{table.name} names none of the items in the data. Check its item column."
        )
    return texts
