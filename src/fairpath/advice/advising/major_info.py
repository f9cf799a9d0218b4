"""What a site knows about each of its majors: its own words, and the facts that are true of it."""

import re
from dataclasses import dataclass, replace

from fairpath.advice.advising.return_link import MAJOR_WIDTH, hashed
from fairpath.advice.model.catalogue import Entry, description_of, known_as
from fairpath.advice.model.model import Model
from fairpath.advice.starter.colleges import (
    College,
    Programme,
    college_by_id,
    own_name,
    programmes_called,
)
from fairpath.advice.starter.facts import Facts, all_facts
from fairpath.advice.starter.lexicon import plain
from fairpath.advice.starter.outlook import AWARDS, LEVEL_NAMES, Level, Outlook, outlook_of
from fairpath.tables.table import fold

_LONGEST_SLUG = 40


@dataclass(frozen=True)
class AtCollege:
    """A programme of the site's college whose graduates' earnings are published."""

    college: str
    programme: Programme


@dataclass(frozen=True)
class Basis:
    """One of the starter's majors."""

    name: str
    facts: Facts
    outlook: Outlook


@dataclass(frozen=True, eq=False)
class MajorInfo:
    major: str
    description: str
    url: str
    based_on: tuple[str, ...]
    main: Basis | None  # the starter's major that it is, if any
    at_college: AtCollege | None
    entry: Entry  # what the college says of it

    @property
    def credentials(self) -> list[str]:
        return [part.strip() for part in self.entry.credential.split(";") if part.strip()]

    @property
    def jobs(self) -> list[str]:
        """The college's own, or else the national ones."""
        national = self.main.outlook.occupations if self.main else ()
        return list(self.entry.jobs) or [job.title for job in national]

    @property
    def pay_in_words(self) -> str:
        """The figure that its card in the app has, with whose it is."""
        if self.entry.pay:
            return f"{self.entry.pay}, as the college gives it"
        national = self.main.outlook.graduates if self.main else None
        paid = self.at_college.programme if self.at_college else national
        if paid is None:
            jobs = self.main.outlook.occupations if self.main else ()
            return next((f"${job.pay:,} a year for {job.title}" for job in jobs if job.pay), "")
        whose = self.at_college.college if self.at_college else "across the US"
        wider = ", in a wider field" * paid.broader
        return f"${paid.earnings:,} a year, 4 years on ({LEVEL_NAMES[paid.level]}{wider}; {whose})"

    @property
    def slug(self) -> str:
        """A name may hold any character, and two may differ only in those that a path cannot."""
        words = re.sub("[^a-z0-9]+", "-", plain(self.major))[:_LONGEST_SLUG].strip("-")
        return f"{words or 'major'}-{hashed(self.major, MAJOR_WIDTH)}"

    @property
    def page(self) -> str:
        return f"majors/{self.slug}/"

    @property
    def has_our_description(self) -> bool:
        return self.main is not None and self.description == self.main.facts.description

    @property
    def has_facts(self) -> bool:
        return bool(self.main or self.at_college)


def info_by_major(model: Model) -> dict[str, MajorInfo]:
    """With the pay and jobs of the model's level."""
    catalogue = model.catalogue
    college = college_by_id(catalogue.college_id) if catalogue.college_id else None
    return {
        major: _info(catalogue.entry(major), college, model.level) for major in model.programmes
    }


def _info(entry: Entry, college: College | None, level: str) -> MajorInfo:
    name = known_as(entry)
    outlook = outlook_of(name, level) if name else None
    main = Basis(name, all_facts()[name], outlook) if name and outlook else None
    at_college = None
    if college:
        programmes = _programmes(entry.major, name, college)
        paid = [programme for programme in programmes if programme.earnings]
        at_college = AtCollege(college.name, paid[0]) if paid else None
        if main:
            main = _paid_at({one.level for one in programmes or college.programmes}, main)
    based_on = entry.based_on or (entry.major,)
    return MajorInfo(
        entry.major, description_of(entry), entry.url, based_on, main, at_college, entry
    )


def _programmes(major: str, known_name: str | None, college: College) -> list[Programme]:
    """The college's programmes that are this major, the largest first."""
    if known_name is None:
        return programmes_called(major, college)
    counted = [one for one in college.programmes if one.major == known_name and not own_name(one)]
    return [one for one in counted if fold(one.title) == fold(major)] or counted


def _paid_at(levels: set[Level], basis: Basis) -> Basis:
    """The jobs of the college's study level, and no national pay of an award that it lacks."""
    facts = basis.facts
    if "bachelor" not in levels:
        facts = replace(facts, early_earnings=None, earnings=None)
    outlook = basis.outlook
    if not levels.intersection(AWARDS[outlook.level]):
        other = outlook_of(basis.name, "bachelor" if "bachelor" in levels else "short")
        outlook = replace(other or outlook, degrees=outlook.degrees)
    if outlook.graduates and outlook.graduates.level not in levels:
        outlook = replace(outlook, graduates=None, graduates_note=None)
    return Basis(basis.name, facts, outlook)
