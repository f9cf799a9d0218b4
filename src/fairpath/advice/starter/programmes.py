"""What a college's programme is, beyond the major whose interests it shares."""

import re
from collections import Counter
from dataclasses import replace

from fairpath.advice.starter.colleges import College, Programme, majors_by_code
from fairpath.advice.starter.suggestions import subject_words

_FIELD = len("51.06")  # of a code
# Codes that train a profession's assistants and have no major of their own. They draw on its
# interests, and lead to other jobs.
_SUPPORTING = ("13.15", "25.03", "51.0603", "51.0802", "51.0816")
_TITLE_ENDING = re.compile(r"/(Technician|Aide).*|, Other$")


def own_name(programme: Programme) -> str | None:
    """A name from its title, if its major's name would mislead."""
    return _TITLE_ENDING.sub("", programme.title) if programme.cip.startswith(_SUPPORTING) else None


def major_of_its_field(programme: Programme) -> str | None:
    """The major that most programmes of its federal field count as, if there is one."""
    field = programme.cip[:_FIELD]
    majors = [major for code, major in majors_by_code().items() if code.startswith(field)]
    major, count = Counter(majors).most_common(1)[0]
    return major if 2 * count > len(majors) else None


def programmes_called(name: str, college: College) -> list[Programme]:
    """Those of the one title that begins with the name, at its start or after a slash."""
    wanted = subject_words(name)

    def begins_so(title: str) -> bool:
        parts = title.split("/")
        endings = (subject_words(" ".join(parts[start:])) for start in range(len(parts)))
        return any(f"{ending} ".startswith(f"{wanted} ") for ending in endings)

    exact = [one for one in college.programmes if subject_words(one.title) == wanted]
    found = exact or [one for one in college.programmes if begins_so(one.title)]
    if len({one.title for one in found}) > 1:
        return []
    return [replace(one, broader=one.broader or _is_outnumbered(one, college)) for one in found]


def _is_outnumbered(programme: Programme, college: College) -> bool:
    """Pay is published for a whole field, which may be mostly other programmes."""
    in_field = sum(
        other.degrees
        for other in college.programmes
        if other.level == programme.level and other.cip[:_FIELD] == programme.cip[:_FIELD]
    )
    return 2 * programme.degrees < in_field
