"""A site's logo: a picture and nothing more."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from xml.etree import ElementTree

from fairpath.errors import InputError

_MOST_BYTES = 500_000
_SIGNATURES = {
    "image/png": rb"\x89PNG\r\n\x1a\n",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8[79]a",
    "image/webp": rb"RIFF....WEBP",
}
_SVG = "{http://www.w3.org/2000/svg}svg"
_ACTIVE_ELEMENTS = {"script", "foreignobject", "iframe", "embed", "object", "set", "animate"}
_OWN_PART = re.compile(r"#|data:image/(png|jpeg|gif|webp)[;,]")
_LOADS_MORE = re.compile(r"@import|<\?xml-stylesheet|url\((?![\s'\"]*(#|data:))", re.IGNORECASE)


@dataclass(frozen=True)
class Logo:
    content: bytes
    media_type: str


def read_logo(path: Path) -> Logo:
    """Its kind is told from its content, never from its name."""
    try:
        with path.open("rb") as file:
            content = file.read(_MOST_BYTES + 1)
    except OSError as error:
        raise InputError(
            f"cannot read {path}: {error.strerror}. "
            "Give the picture's path from the site file's folder, or remove the setting."
        ) from None
    if len(content) > _MOST_BYTES:
        raise InputError(f"{path} is over {_MOST_BYTES // 1000} KB. Save a smaller copy.")
    for media_type, signature in _SIGNATURES.items():
        if re.match(signature, content, re.DOTALL):
            return Logo(content, media_type)
    _check_drawing(content, path)
    return Logo(content, "image/svg+xml")


@cache
def logo_name(path: Path) -> str:
    """On the site. A file server tells a picture's kind by its ending."""
    return "logo." + read_logo(path).media_type.removeprefix("image/").removesuffix("+xml")


def _check_drawing(content: bytes, path: Path) -> None:
    try:
        text = content.decode("utf-8-sig")
        root = ElementTree.fromstring(text)
    except UnicodeDecodeError, ElementTree.ParseError:
        root = None
    if root is None or root.tag != _SVG:
        raise InputError(f"{path} is not a PNG, JPEG, GIF, WebP or SVG picture. Save it as a PNG.")
    if _LOADS_MORE.search(text) or any(_is_active(element) for element in root.iter()):
        raise InputError(
            f"{path} holds a script, an animation or a link to another file. Save it as a PNG."
        )


def _is_active(element: ElementTree.Element) -> bool:
    return _local(element.tag) in _ACTIVE_ELEMENTS or any(
        _local(name).startswith("on") or (_local(name) == "href" and not _OWN_PART.match(value))
        for name, value in element.attrib.items()
    )


def _local(name: str) -> str:
    return name.rpartition("}")[2].lower()
