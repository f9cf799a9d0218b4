"""The race and ethnicity categories of the EEO-1 report, as hiring systems spell them.

Labels come as `genders.plain` writes them.
"""

import re

_REMARKS = re.compile("(not|non)hispanic(orlatin[oax])?|unitedstatesofamerica")
_SPELLINGS = {
    "hispanic": "hispanic(or)?(latin[oax])?",
    "white": "white",
    "black": "black((or)?africanamerican)?",
    "pacific": "nativehawaiian(or)?(other)?pacificislander",
    "asian": "asian",
    "native": "americanindian(or)?alaskan?native",
    "several": "(two|2)ormoreraces",
}
_WORDS = re.compile(
    "hispanic|latin|white|caucasian|black|african|hawaiian|pacific|asian|american?indian"
    "|amerindian|alaska|nativeamerican|(two|2)(ormore)?races|twoormore|multiracial"
)


def race_of(label: str) -> str | None:
    """The category that a label spells, where that is beyond doubt."""
    words = _REMARKS.sub("", label)
    return next((race for race, form in _SPELLINGS.items() if re.fullmatch(form, words)), None)


def names_a_race(label: str) -> bool:
    return bool(_WORDS.search(label))
