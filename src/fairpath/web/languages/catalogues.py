"""Reading and checking .po files."""

import re
from pathlib import Path

from babel import Locale, UnknownLocaleError
from babel.messages import Catalog, Message
from babel.messages.pofile import PoFileError, read_po

from fairpath.advice.starter.activities import ACTIVITIES, FIRST_WORDING
from fairpath.errors import InputError

SHIPPED = Path(__file__).parents[1] / "locale"
# What a page fills in or reads as markup. A stray %, < or " would break the page.
_PLACEHOLDER = re.compile(r'%(?:\(\w+\)\w|%)?|\{\w*\}|<[^<>]*>|[<"]')


def locale_of(code: str) -> Locale:
    try:
        return Locale.parse(code.replace("_", "-"), sep="-")
    except ValueError, UnknownLocaleError:
        raise InputError(
            f"'{code}' is not a language's code. Use one such as fr, vi or pt-BR."
        ) from None


def catalogue_files(own_folder: Path | None) -> list[Path]:
    """The shipped files, then a site's own, whose texts win."""
    own = sorted(own_folder.glob("*.po")) if own_folder else []
    if own_folder and not own:
        raise InputError(
            f"There is no .po file in {own_folder}. "
            f"Start one with `fairpath translate fr -o {own_folder}`."
        )
    return [*sorted(SHIPPED.glob("*.po")), *own]


def read_catalogue(path: Path) -> Catalog:
    """The file's name is its language."""
    try:
        with path.open("rb") as file:
            catalogue = read_po(file, locale=locale_of(path.stem), abort_invalid=True)
    except InputError as error:
        raise InputError(f"Rename {path}: {error.message}") from None
    except (OSError, PoFileError, ValueError, LookupError) as error:
        raise InputError(f"Cannot read {path} as a .po file in UTF-8: {error}") from None
    # A translation of an activity's first wording still asks the same thing.
    for item, text in ACTIVITIES.items():
        first = catalogue.get(FIRST_WORDING[item])
        if first and text not in catalogue:
            catalogue.add(text, first.string, first.locations, first.flags)
    return catalogue


def forms(text: str | tuple[str, ...] | list[str] | None) -> tuple[str, ...]:
    """A message's one text, or its singular and plurals."""
    return (text,) if isinstance(text, str) else tuple(text or ("",))


def is_translated(message: Message) -> bool:
    return all(forms(message.string)) and not message.fuzzy


def check_placeholders(catalogue: Catalog, path: Path) -> None:
    for message in catalogue:
        if message.id and is_translated(message) and (wrong := _wrong_placeholders(message)):
            raise InputError(
                f"{path}, line {message.lineno}: the translation differs from the English in "
                f"{' and '.join(sorted(wrong))}. Keep each placeholder and tag as it is, "
                "add none, and use curly quotation marks."
            )


def _wrong_placeholders(message: Message) -> set[str]:
    """A plural form may leave out what the English singular does."""
    english = [set(_PLACEHOLDER.findall(text)) for text in forms(message.id)]
    needed, allowed = set.intersection(*english) - {'"'}, set.union(*english)
    wrong: set[str] = set()
    for text in forms(message.string):
        used = set(_PLACEHOLDER.findall(text))
        wrong |= (needed - used) | (used - allowed)
    return wrong
