"""Finding a college by its name or federal id, and a model's major by any of its names."""

import difflib
import re
from collections.abc import Sequence

from fairpath.advice.starter.colleges import College, Listing, college_by_id, directory
from fairpath.advice.starter.suggestions import suggest_major
from fairpath.errors import InputError
from fairpath.tables.table import fold, shorten

_MOST_CANDIDATES = 30
_LEAST_LIKENESS = 0.75  # of a misspelt name
_FILLERS = {"the", "of", "at", "and", "in"}


class MajorNames:
    def __init__(self, majors: Sequence[str]) -> None:
        self._by_name = {fold(major): major for major in majors}

    def find(self, name: str) -> str | None:
        """The major of that name or alias."""
        return self._by_name.get(fold(name)) or self._by_name.get(fold(suggest_major(name) or ""))

    def nearest(self, name: str) -> list[str]:
        """Those that it may be a misspelling of."""
        alike = [key for key in self._by_name if key[:1] == fold(name)[:1]]
        return [self._by_name[key] for key in difflib.get_close_matches(fold(name), alike)]


def find_college(wanted: str | int) -> College:
    typed = str(wanted).strip()
    college = college_by_id(int(typed) if typed.isdecimal() else _only_match(typed).id)
    if college is None:
        raise InputError(
            f"No college that awarded degrees in 2024 has the federal id {typed}. "
            "Give --college its name, or leave --college out and edit the full list."
        )
    return college


def _only_match(name: str) -> Listing:
    words = _words(name)
    named = {listing: _words(listing.name) for listing in directory().values()}
    exact = [listing for listing, own in named.items() if own == words]
    phrase = f" {' '.join(words)} "
    with_phrase = [listing for listing, own in named.items() if phrase in f" {' '.join(own)} "]
    with_words = [
        listing
        for listing, own in named.items()
        if words and set(words) <= {*own, *_words(f"{listing.city} {listing.state}")}
    ]
    matches = exact or with_phrase or with_words
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise InputError(
            f"{len(matches):,} colleges match {shorten(name)}. "
            f"Give --college one's id, or more of its name:{_candidates(matches)}"
        )
    spellings = {" ".join(own) for own in named.values()}
    near = difflib.get_close_matches(" ".join(words), spellings, cutoff=_LEAST_LIKENESS)
    alike = [listing for listing, own in named.items() if " ".join(own) in near]
    raise InputError(
        f"No US college that awarded degrees in 2024 is called {shorten(name)}. Give --college its "
        "full name or federal id, or leave --college out and edit the full list."
        + (f" The nearest names are:{_candidates(alike)}" if alike else "")
    )


def _candidates(listings: Sequence[Listing]) -> str:
    in_order = sorted(listings, key=lambda listing: (listing.name, listing.state))
    lines = [f"{one.id}  {one.name} ({one.city}, {one.state})" for one in in_order]
    if len(lines) > _MOST_CANDIDATES:
        lines[_MOST_CANDIDATES:] = [f"and {len(lines) - _MOST_CANDIDATES:,} more"]
    return "".join(f"\n  {line}" for line in lines)


def _words(name: str) -> list[str]:
    words = re.findall(r"\w+", fold(name).replace("'", ""))
    return [word for word in words if word not in _FILLERS]
