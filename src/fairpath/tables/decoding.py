"""Text files as UTF-8, which is what Polars parses."""

import codecs
from typing import NamedTuple

from fairpath.errors import InputError


class Text(NamedTuple):
    utf8: bytes
    was: str  # the file's encoding


def decode(content: bytes, name: str, stated: str | None) -> Text:
    encoding = stated or _as_excel_saves(content)
    remedy = 'Save it as "CSV UTF-8", or name its encoding, as in --encoding windows-1251.'
    try:
        text = content.decode(encoding)
    except LookupError:
        raise InputError(f"--encoding {stated!r} is unknown. Give one like windows-1251.") from None
    except UnicodeError as error:
        raise InputError(f"{name} is not text in {encoding} ({error}). {remedy}") from None
    if "\0" in text:
        raise InputError(f"{name} is not text in {encoding}. {remedy}")
    utf8 = content if encoding == "utf-8" else text.encode()
    return Text(utf8.removeprefix(codecs.BOM_UTF8), encoding.lower())


def _as_excel_saves(content: bytes) -> str:
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    try:
        content.decode()
    except UnicodeDecodeError:
        return "windows-1252"
    return "utf-8"
