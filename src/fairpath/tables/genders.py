"""The common spellings of a gender, and the columns in which they mean one."""

import re
import unicodedata
from collections.abc import Sequence

from fairpath.tables.races import race_of
from fairpath.tables.table import fold

# As `plain` writes them: English, Spanish, Portuguese, French, Italian, German, Dutch, Polish,
# Russian and Ukrainian.
_WORDS = {
    "female": "cisfemale ciswoman lady gal "
    "female females fem woman women girl girls feminine mujer mujeres femenino femenina "
    "mulher mulheres feminino feminina femme femmes feminin donna donne femmina femminile "
    "weiblich frau frauen vrouw vrouwen vrouwelijk kobieta kobiety женщина женскии жен "
    "жінка жіноча",
    "male": "cismale cisman guy "
    "male males masc man men boy boys masculine hombre hombres varon masculino masculina "
    "homem homens homme hommes masculin uomo uomini maschio maschile mannlich maennlich mann "
    "manner mannen mannelijk mezczyzna mezczyzni мужчина мужскои муж чоловік чоловіча",
    "non-binary": "nonbinary nb enby nobinario nobinaria nobinarie naobinario nonbinaire "
    "nonbinario nichtbinar nonbinair",
}
_GENDER_OF_WORD = {word: gender for gender, words in _WORDS.items() for word in words.split()}
_GENDER_OF_INITIAL = {"f": "female", "w": "female", "ж": "female", "m": "male", "м": "male"}
# Beside these, M may be mujer, mulher, Mädchen or meisje.
_DOUBT_ON_M = re.compile(r"mujer(es)?|mulher(es)?|hombres?|homem|homens|varon|madchen|meisje|h|j")
_HEADER_WORD = re.compile(
    r"gender|sex[oe]?|gener[oe]|genre|sesso|geschlecht|geslacht|p[lł]ec|пол|стать"
)


def plain(label: str) -> str:
    """Only the letters and digits, without case or accents."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", fold(label))))


def is_about_gender(header: str, labels: Sequence[str]) -> bool:
    """The header says so, or the labels do: F and M alone may be a grade and a size."""
    words = re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header))
    if any(_HEADER_WORD.fullmatch(plain(word)) for word in words):
        return True
    genders = [gender for gender in genders_of(labels) if gender]
    spelt_out = any(plain(label) in _GENDER_OF_WORD for label in labels)
    return spelt_out and {"female", "male"} <= set(genders) and 2 * len(genders) > len(labels)


def genders_of(labels: Sequence[str]) -> list[str | None]:
    """The gender that each label of one column stands for, where that is beyond doubt."""
    keys = [plain(label) for label in labels]
    known = dict(_GENDER_OF_INITIAL)
    for key in keys:
        if (gender := _GENDER_OF_WORD.get(key)) is None:
            continue
        known[key] = gender
        if key.startswith(("hom", "kob")):  # H and K are clear only beside their words
            known[key[0]] = gender
    if any(map(_DOUBT_ON_M.fullmatch, keys)):
        del known["m"]
    return [known.get(key) for key in keys]


def group_key(label: str) -> str:
    """What matches a stored group to a table's: `F` in one file is `female` in another."""
    return genders_of([label])[0] or label_key(label)


def label_key(label: str) -> str:
    """The same for a column that is not about gender."""
    return race_of(plain(label)) or fold(label)
