"""Free-text majors made tidy: spellings merged, aliases applied, non-answers dropped."""

from collections.abc import Mapping

import polars as pl

from fairpath.data.labels import Labels, counted, some, tidy_labels
from fairpath.data.table import Table, fold
from fairpath.errors import InputError

_NON_ANSWERS = frozenset(
    {"n/a", "na", "n.a", "n a", "nan", "null", "nil", "none", "no", "no major", "nothing", "not applicable"}
    | {"undecided", "undeclared", "unknown", "unsure", "not sure", "not yet", "don't know", "dont know", "idk", "tbd"}
    | {"did not attend", "didn't attend", "prefer not to say", ""}
)


def read_aliases(table: Table) -> dict[str, str | None]:
    """Map each folded `alias` to its `major`. An empty major means that the alias names none."""
    aliases: dict[str, str | None] = {}
    for index, (alias, major) in enumerate(zip(table.text("alias"), table.text("major"), strict=True)):
        if alias is None:
            raise InputError(f"{table.name}, row {table.row(index)}: the alias is empty. Fill it in or remove the row.")
        if fold(aliases.setdefault(fold(alias), major) or "") != fold(major or ""):
            raise InputError(
                f"{table.name}, row {table.row(index)}: '{alias}' already stands for another major. Keep one."
            )
    # A major spelled like an alias's target takes the target's spelling.
    return {fold(major): major for major in aliases.values() if major} | aliases


def tidy_majors(typed: pl.Series, aliases: Mapping[str, str | None]) -> Labels:
    def rename(text: str) -> str | None:
        key = fold(text)
        if key in aliases:
            return aliases[key]
        return None if key.strip("#.?!-–_/ ") in _NON_ANSWERS else text

    return tidy_labels(typed, rename)


def describe_tidying(majors: Labels) -> list[str]:
    merged = [f"'{text}' → {name}" for text, name in majors.spellings.items() if name and name != text]
    dropped = [f"'{text}'" for text, name in majors.spellings.items() if name is None]
    notes = []
    if merged:
        notes.append(f"Merged {counted(len(merged), 'spelling')} of majors: {some(merged)}.")
    if dropped:
        notes.append(f"Read as no major: {some(dropped)}.")
    return notes
