"""What the script searches: the words that a student may type, and the colleges."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import chain
from typing import Any

from django.utils.translation import get_language

from fairpath.advice.advising.major_info import MajorInfo
from fairpath.advice.advising.marks import lexicon_of
from fairpath.advice.model.model import Model
from fairpath.advice.model.subjects import LOVE
from fairpath.advice.recommender import load
from fairpath.advice.starter.colleges import College, college_by_id, colleges_awarding, directory
from fairpath.advice.starter.lexicon import Lexicon, Reading, plain
from fairpath.advice.starter.outlook import outlook_of
from fairpath.advice.starter.subjects import SUBJECTS
from fairpath.advice.starter.suggestions import STARTER_ALIASES
from fairpath.tables.majors import read_aliases
from fairpath.tables.reading import read_table
from fairpath.web.languages.offered import model_text
from fairpath.web.student.model_data import absent_majors

_GRAMMAR = "small", "filler", "conjunctions", "negations", "verdicts"


def words_data(model: Model, majors: Sequence[MajorInfo]) -> dict[str, Any]:
    """Each phrase with what the lexicon reads in it: the marks that it gives, and its majors.

    Phrases in the page's language come first.
    """
    lexicon = lexicon_of(model)
    known, language = lexicon.phrases, (get_language() or "").partition("-")[0]
    labels = {model_text(label): name for name, label in SUBJECTS.items()}
    phrases = chain(labels, known.get(language, ()), SUBJECTS, SUBJECTS.values(), *known.values())
    meanings: dict[Reading, int] = {}
    words: dict[str, tuple[str, int]] = {}
    for phrase in phrases:
        reading = _reading_of(lexicon, phrase)
        if phrase in labels and (reading.unknown or labels[phrase] not in reading.topics):
            reading = _reading_of(lexicon, labels[phrase])
        if reading.topics:
            words.setdefault(plain(phrase), (phrase, meanings.setdefault(reading, len(meanings))))

    absent = absent_majors(model)
    topics = (*(model.subjects.topics if model.subjects else ()), *absent)
    topic_at = {topic: at for at, topic in enumerate(topics)}
    majors_at = defaultdict(list)
    for at, info in enumerate(majors):
        for name in {*info.based_on, info.main.name if info.main else info.major}:
            majors_at[name].append(at)

    def described(reading: Reading) -> dict[str, Any]:
        times = Counter(reading.topics)
        named = [topic for topic in times if topic not in SUBJECTS]
        about = named or chain(*(_majors_about()[subject] for subject in times))
        # A word lacks nothing if the college has one of the majors that it names.
        lacking = set(chain(*filter(set(absent).issuperset, reading.named)))
        marked = [one for one in times if one in topic_at and (one in lacking or one not in absent)]
        return {
            "marks": [(topic_at[one], min(times[one], LOVE)) for one in marked],
            "majors": list(dict.fromkeys(at for name in about for at in majors_at[name])),
        }

    return {
        "words": list(words.values()),
        "meanings": list(map(described, meanings)),
        "grammar": {kind: sorted(lexicon.grammar[kind]) for kind in _GRAMMAR},
    }


@cache
def _reading_of(lexicon: Lexicon, phrase: str) -> Reading:
    return lexicon.read(phrase)


@cache
def _majors_about() -> dict[str, list[str]]:
    """The starter's majors that each subject is most linked to, the largest first."""
    model = load().model
    assert model.subjects
    by_size = (-model.shares).argsort()
    return {
        name: [model.majors[at] for at in by_size if links[at] == links.max()]
        for name, links in zip(model.subjects.names, model.subjects.links, strict=True)
    }


def other_names(info: MajorInfo) -> str:
    """By which a search also finds a major: its jobs, its aliases and the majors that it is like."""
    aliases = chain(*(_aliases().get(name, ()) for name in info.based_on))
    like = [*info.based_on, *map(model_text, info.based_on)]
    return "|".join(
        dict.fromkeys([*info.jobs, *map(model_text, info.jobs), *info.entry.was, *like, *aliases])
    )


@cache
def _aliases() -> Mapping[str, list[str]]:
    by_major = defaultdict(list)
    for alias, major in read_aliases(read_table(STARTER_ALIASES)).items():
        by_major[major or ""].append(alias)
    return by_major


def colleges_data() -> dict[int, list[Any]]:
    """Every college by its id, for all majors and languages."""
    return {key: _college(college) for key in directory() if (college := college_by_id(key))}


def _college(college: College) -> list[Any]:
    finishing = college.completion_rate
    return [
        college.name,
        college.city,
        college.state,
        " ".join(college.nicknames),
        college.link,
        college.control,
        college.net_price,
        finishing and round(finishing, 2),
    ]


def offerings_data(major: str) -> list[list[Any]]:
    """The colleges that award one of the starter's majors, in every state."""
    outlook, rows = outlook_of(major), []
    for state in outlook.colleges_by_state if outlook else ():
        for offering in colleges_awarding(major, state):
            paid = offering.with_earnings
            pay = [paid.earnings, paid.level, paid.broader, paid.pooled] if paid else []
            rows.append([offering.college.id, offering.degrees, offering.levels, *pay])
    return rows
