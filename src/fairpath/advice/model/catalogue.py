"""What a college says about a model's majors, and which of the starter's facts are true of them."""

from collections import Counter
from dataclasses import dataclass
from functools import cache, cached_property

from fairpath.advice.starter.facts import all_facts
from fairpath.advice.starter.suggestions import subject_words


@dataclass(frozen=True)
class Entry:
    major: str  # as in the model's majors
    based_on: tuple[str, ...] = ()  # the majors whose interests it shares, the main one first
    description: str = ""  # plain text
    url: str = ""  # an http, https or mailto address
    same_as: str = ""  # the starter's major that it is, under another name
    subjects: tuple[str, ...] = ()  # those that it suits, the main one first
    # These four are shown as the college wrote them.
    credential: str = ""
    length: str = ""
    jobs: tuple[str, ...] = ()
    pay: str = ""
    was: tuple[str, ...] = ()  # its earlier names


@dataclass(frozen=True)
class Catalogue:
    """Empty for a model that was never tailored."""

    entries: tuple[Entry, ...] = ()
    college_id: int | None = None  # the federal (IPEDS) unit id
    college_name: str = ""

    def entry(self, major: str) -> Entry:
        """A major without an entry is based on the major of its own name."""
        return self._by_major.get(major) or Entry(major, (major,))

    @cached_property
    def own_names(self) -> dict[str, str]:
        """The college's name for each major that one of its own is, or is mainly based on."""
        based = {entry.based_on[0]: entry.major for entry in self.entries[::-1] if entry.based_on}
        same = {name: entry.major for entry in self.entries[::-1] if (name := known_as(entry))}
        return based | same

    @cached_property
    def other_names(self) -> dict[str, tuple[str, ...]]:
        """By which a saved link still finds a major after its name has changed."""
        owners = {entry.major: entry.major for entry in self.entries}
        alike: Counter[str] = Counter()
        for entry in self.entries:
            # What a row is based on outlasts its name. Rows that are alike in that are numbered.
            key = "; ".join((*entry.based_on, *entry.subjects))
            if key != entry.major:
                alike[key] += 1
                key += f" {alike[key]}" if key in owners else ""
            for name in (*entry.was, key):
                owners.setdefault(name, entry.major)
        found: dict[str, tuple[str, ...]] = {}
        for name, major in owners.items():
            found[major] = (*found[major], name) if major in found else ()
        return found

    @cached_property
    def _by_major(self) -> dict[str, Entry]:
        return {entry.major: entry for entry in self.entries}


def known_as(entry: Entry) -> str | None:
    """Neither `based_on` nor an alias is enough: they only say whose interests it shares."""
    return _by_subject().get(subject_words(entry.same_as or entry.major))


def description_of(entry: Entry) -> str:
    """The college's own words, or else ours about this very major."""
    major = known_as(entry)
    return entry.description or (all_facts()[major].description if major else "")


@cache
def _by_subject() -> dict[str, str]:
    return {subject_words(major): major for major in all_facts()}
