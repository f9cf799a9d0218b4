"""A college's site file: its name, look and words, and the other sites that it works with."""

import math
import re
import tomllib
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict

from fairpath.errors import InputError
from fairpath.web import colours
from fairpath.web.languages.catalogues import catalogue_files
from fairpath.web.logo import read_logo

Wording = str | dict[str, str]  # one text, or one for each language's code
_WORDINGS = ("welcome", "contact")
_MAIL = re.compile(r"[^\s@:/]+@[^\s@:/]+\.[^\s@:/]+")
_ORIGIN = re.compile(r"(?P<origin>http(?P<secure>s)?://[a-z0-9-]+(\.[a-z0-9-]+)*(:\d{1,5})?)/?")
_WEB = re.compile(r"https?://[^\s/?#]+\S*", re.IGNORECASE)


class Branding(BaseModel):
    model_config = ConfigDict(frozen=True)

    name: str = ""
    logo: Path | None = None
    colour: str = ""
    welcome: Wording = ""
    contact: Wording = ""
    contact_link: str = ""
    language: str = "en"
    translations: Path | None = None
    allowed_origins: tuple[str, ...] = ()  # that may frame the app, or call its API
    # Addresses by their links' words, for each language's code. Those under "" are for the rest.
    policies: dict[str, dict[str, str]] = {}
    send_to: str = ""  # a form or a mailbox that takes a student's link


def read_branding(path: Path, translations: Path | None = None) -> Branding:
    """`translations` replaces the folder that the file names."""
    try:
        stated = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check --site.") from None
    except (UnicodeDecodeError, tomllib.TOMLDecodeError) as error:
        raise InputError(
            f'{path} is not TOML in UTF-8: {error}. Write each setting like name = "Our College".'
        ) from None
    checked: dict[str, Any] = {"translations": translations} if translations else {}
    # The languages on offer depend on the translations, so those come first.
    for setting in sorted(stated.keys() - checked.keys(), key=lambda s: (s != "translations", s)):
        try:
            value = _checked(setting, stated[setting], path.parent, checked.get("translations"))
        except InputError as error:
            raise InputError(f"{path}, setting '{setting}': {error.message}") from None
        checked[setting] = value
    return Branding(**checked)


def _checked(setting: str, value: Any, folder: Path, translations: Path | None) -> Any:
    if setting not in Branding.model_fields:
        raise InputError(f"there is no such setting. {_other_settings(setting)}")
    if setting in _WORDINGS and isinstance(value, dict):
        return {_language(code, translations): _text(text) for code, text in value.items()}
    if setting == "allowed_origins":
        return tuple(map(_origin, value if isinstance(value, list) else [value]))
    if setting == "policies":
        return _policies(value, translations)
    text = _text(value)
    match setting:
        case "logo":
            read_logo(folder / text)
            return (folder / text).resolve()
        case "translations":
            catalogue_files(folder / text)
            return (folder / text).resolve()
        case "colour":
            return _colour(text)
        case "contact_link" | "send_to":
            return _link(text)
        case "language":
            return _language(text, translations)
    return text


def _policies(value: Any, translations: Path | None) -> dict[str, dict[str, str]]:
    if not isinstance(value, dict):
        raise InputError('write each one like policies.Privacy = "https://example.edu/privacy".')
    found: dict[str, dict[str, str]] = {}
    for key, own in value.items():
        code, links = (
            (_language(key, translations), own) if isinstance(own, dict) else ("", {key: own})
        )
        checked = {_text(words): _link(_text(address)) for words, address in links.items()}
        found.setdefault(code, {}).update(checked)
    return found


def _other_settings(unknown: str) -> str:
    if close := get_close_matches(unknown.lower(), Branding.model_fields, n=1):
        return f"Did you mean '{close[0]}'?"
    return f"Use one of: {', '.join(Branding.model_fields)}."


def _text(value: Any) -> str:
    if not isinstance(value, str) or not value.strip():
        raise InputError("it must be some text in quotation marks. Write some, or remove it.")
    return value.strip()


def _colour(text: str) -> str:
    if not colours.is_colour(text):
        raise InputError(f"'{text}' is not a colour's code. Write one such as \"#1d4f91\".")
    contrast = colours.contrast(text)
    if contrast < colours.LEAST_CONTRAST:
        raise InputError(
            f"{text} is too light to read: its contrast is {math.floor(contrast * 10) / 10} to 1, "
            f"and text needs {colours.LEAST_CONTRAST}. "
            f'Use a darker colour, such as "{colours.readable_shade(text)}".'
        )
    return text


def _link(text: str) -> str:
    if _WEB.fullmatch(text):
        return text
    if _MAIL.fullmatch(address := text.removeprefix("mailto:")):
        return f"mailto:{address}"
    raise InputError(
        f"'{text}' is not a web or mail address. "
        "Write one such as https://example.edu/advising or advising@example.edu."
    )


def _origin(value: Any) -> str:
    """As a browser spells it: in lower case, and without its scheme's usual port."""
    parts = _ORIGIN.fullmatch(_text(value).lower())
    if not parts:
        raise InputError(
            f"'{value}' is not an origin. Write the start of an address, with no path or *, "
            'such as "https://www.example.edu".'
        )
    return parts["origin"].removesuffix(":443" if parts["secure"] else ":80")


def _language(text: str, translations: Path | None) -> str:
    offered = {"en", *(_code(file.stem) for file in catalogue_files(translations))}
    if _code(text) not in offered:
        raise InputError(
            f"there is no translation into '{text}'. Use one of {', '.join(sorted(offered))}, "
            "or make one with `fairpath translate` and name its folder in 'translations'."
        )
    return _code(text)


def _code(language: str) -> str:
    return language.lower().replace("_", "-")
