"""Gathering every text that the student app shows, and writing a catalogue of them."""

from collections.abc import Iterator
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path

from babel.messages import Catalog, Message
from babel.messages.extract import extract
from babel.messages.pofile import write_po
from django.utils.translation.template import templatize

from fairpath.advice.advising.major_info import info_by_major
from fairpath.advice.model.model import Model
from fairpath.advice.recommender import load
from fairpath.advice.starter.texts import fact_texts
from fairpath.tables.ratings import YES_OR_NO
from fairpath.tables.writing import make_folder, replacing
from fairpath.web.languages.catalogues import is_translated, locale_of, read_catalogue

_PACKAGE = Path(__file__).parents[2]
_STUDY_PAGES = "survey"  # they stay in the study's own language
_KEYWORDS = {
    **dict.fromkeys(["_", "gettext", "gettext_lazy", "gettext_noop"]),
    "ngettext": (1, 2),
    "pgettext": ((1, "c"), 2),
    "npgettext": ((1, "c"), 2, 3),
}
_COLUMNS = 100
_OWN = "college"  # the place that a catalogue gives for a college's own texts


@dataclass(frozen=True)
class Written:
    path: Path
    texts: int
    untranslated: int
    own_untranslated: list[str]  # of the college's own texts


def english_texts() -> Catalog:
    texts = Catalog()
    for path in _sources():
        place = path.relative_to(_PACKAGE).as_posix()
        for _line, text, _comments, context in extract("python", _as_python(path), _KEYWORDS):
            texts.add(text, locations=[(place, 0)], context=context)
    for text in [*fact_texts(), *load().model.group_columns, *YES_OR_NO.words]:
        texts.add(text, locations=[("advice/starter", 0)])
    return texts


def write_catalogue(code: str, folder: Path, model: Model | None = None) -> Written:
    """A catalogue that is already there keeps its translations, and the college's own texts."""
    locale = locale_of(code)
    path = folder / f"{code.replace('_', '-')}.po"
    if path.exists():
        catalogue = read_catalogue(path)
    else:
        catalogue = Catalog(locale, header_comment="", project="fairpath", fuzzy=False)
    texts = english_texts()
    # An entry that has no place in our code may be one that the college added by hand.
    own = [at.id for at in catalogue if at.id and not (at.context or _is_in_code(at))]
    for text in [*own, *(_own_texts(model) if model else ())]:
        if text not in texts:
            texts.add(text, locations=[(_OWN, 0)])
    for key in catalogue.obsolete.keys() & {message.id for message in texts}:
        catalogue[key] = catalogue.obsolete.pop(key)
    catalogue.update(texts, no_fuzzy_matching=True, update_creation_date=False)
    content = BytesIO()
    write_po(content, catalogue, width=_COLUMNS, include_lineno=False)
    make_folder(folder)
    with replacing(path) as temporary:
        temporary.write_bytes(content.getvalue())
    left = sum(not is_translated(message) for message in catalogue if message.id)
    is_own = {at.id for at in texts if (_OWN, 0) in at.locations} & {
        *(_own_texts(model) if model else own)
    }
    own_left = [str(at.id) for at in catalogue if at.id in is_own and not is_translated(at)]
    return Written(path, len(catalogue), left, own_left)


def _is_in_code(message: Message) -> bool:
    return any(place.endswith((".py", ".html")) for place, _line in message.locations)


def _own_texts(model: Model) -> Iterator[str]:
    yield from (*model.programmes, *model.instrument.wording.values())
    for info in info_by_major(model).values():
        entry = info.entry
        yield from filter(None, [entry.description, *info.credentials, entry.length, *entry.jobs])
        if any(map(str.isalpha, entry.pay)):
            yield entry.pay


def _sources() -> Iterator[Path]:
    for path in [
        *sorted(_PACKAGE.glob("web/templates/**/*.html")),
        *sorted(_PACKAGE.rglob("*.py")),
    ]:
        is_students = _STUDY_PAGES not in path.relative_to(_PACKAGE).parts
        if is_students and (path.suffix == ".html" or b"gettext" in path.read_bytes()):
            yield path


def _as_python(path: Path) -> BytesIO:
    source = path.read_text(encoding="utf-8")
    if path.suffix == ".html":
        source = "\n".join(line.strip() for line in templatize(source).splitlines())
    return BytesIO(source.encode())
