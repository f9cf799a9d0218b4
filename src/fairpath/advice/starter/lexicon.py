"""From a student's own words, in English or Spanish, to the subjects and majors that they mean."""

import re
import tomllib
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain
from operator import add
from pathlib import Path

from rapidfuzz import process
from rapidfuzz.distance import OSA

from fairpath.advice.starter.subjects import SUBJECTS

_KINDS = "subjects", "majors"
_SEPARATORS = re.compile(r"[;,\n|]|[.!?]\s")
_WORD = re.compile(r"[^\W_]+(?:['’][^\W_]+)?[+#]*")  # C++ and C# keep their signs
_ACCENTS = re.compile("[\u0300-\u036f'’]")
# A short word is one letter away from many others, as "braces" is from "brakes". These are the
# lengths from which a word is forgiven a letter dropped, added or swapped; a wrong one; and two.
_ONE_SLIP, _WRONG_LETTER, _TWO_SLIPS = 6, 9, 12


@dataclass(frozen=True)
class Meaning:
    subjects: tuple[str, ...] = ()
    majors: tuple[str, ...] = ()  # those that the words name


@dataclass(frozen=True)
class Reading:
    """What was made of some typed text."""

    # A topic is here twice if the words plainly mean it, and once if they only touch on it, as
    # "cooking up beats" does on cooking, or were only partly understood.
    topics: tuple[str, ...] = ()
    named: tuple[tuple[str, ...], ...] = ()  # the majors that each word names
    unknown: tuple[str, ...] = ()  # as typed
    guessed: tuple[tuple[str, str], ...] = ()  # a slip as typed, and the word taken for it
    disliked: tuple[str, ...] = ()  # as typed; they mark nothing

    def __add__(self, other: Reading) -> Reading:
        return Reading(*map(add, vars(self).values(), vars(other).values(), strict=True))


@dataclass(frozen=True)
class _Match:
    typed: list[str]
    meaning: Meaning | None  # None for an unknown word
    guessed: tuple[tuple[str, str], ...] = ()


class Lexicon:
    """Case, accents, plurals and small words do not count, and the longest phrase wins."""

    def __init__(self, content: str) -> None:
        tables = tomllib.loads(content)
        grammar = {
            kind: {plain(word) for word in chain(*languages.values())}
            for kind, languages in tables["grammar"].items()
        }
        self._conjunctions, self._general = grammar["conjunctions"], grammar["general"]
        self._small, self._filler = grammar["small"] | self._conjunctions, grammar["filler"]
        self._negations, self._contrasts = grammar["negations"], grammar["contrasts"]
        self._spellings: dict[str, str] = {}
        found: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        for kind in _KINDS:
            for topic, languages in tables[kind].items():
                for phrase in chain(*languages.values()):
                    found[self._learn(phrase)][kind].append(topic)
        self._exact = {
            key: Meaning(*(tuple(dict.fromkeys(topics[kind])) for kind in _KINDS))
            for key, topics in found.items()
        }
        for name, label in SUBJECTS.items():  # so that typing a subject is the same as ticking it
            self._exact[self._learn(name)] = self._exact[self._learn(label)] = Meaning((name,))
        run_together = {key.replace(" ", ""): one for key, one in self._exact.items()}
        singular = {self._singular(key.split()): one for key, one in self._exact.items()}
        self._loose = run_together | singular
        self._longest = max(key.count(" ") for key in self._exact) + 1
        self._by_initial: dict[str, list[str]] = defaultdict(list)
        for word in self._spellings:
            self._by_initial[word[0]].append(word)

    def read(self, piece: str) -> Reading:
        """`piece` is one hobby, or one clause about several."""
        typed = _WORD.findall(unicodedata.normalize("NFC", piece))
        if meaning := self._meaning(self._content(piece)):
            return self._hobby([_Match(typed, meaning)])
        reading = Reading()
        for clause, negated in self._clauses(typed):
            if not negated:
                reading = sum(map(self._hobby, self._hobbies(clause)), reading)
            elif len(clause) > 1:
                reading += Reading(disliked=(" ".join(clause),))
        if reading.topics or reading.disliked:
            return reading
        return Reading(unknown=(" ".join(piece.split()),))

    def _clauses(self, typed: list[str]) -> Iterator[tuple[list[str], bool]]:
        """A negation holds up to the next contrast, as in "not math but art"."""
        clause, negated = list[str](), False
        for word in typed:
            negates, contrasts = plain(word) in self._negations, plain(word) in self._contrasts
            if (negates and not negated) or contrasts:
                yield clause, negated
                clause, negated = [], negates
            if not contrasts:
                clause.append(word)
        yield clause, negated

    def _hobbies(self, clause: list[str]) -> Iterator[list[_Match]]:
        """The matches between one conjunction and the next. A phrase may span one."""
        places = [at for at, word in enumerate(clause) if plain(word) not in self._small]
        typed = [clause[at] for at in places]
        as_typed = [plain(word) for word in typed]
        words = [self._corrected(word) for word in as_typed]
        matches, start = list[_Match](), 0
        while start < len(words):
            before = clause[places[start - 1] : places[start]] if start else []
            if not self._conjunctions.isdisjoint(map(plain, before)):
                yield matches
                matches = []
            for end in range(min(start + self._longest, len(words)), start, -1):
                if meaning := self._meaning(words[start:end]):
                    break
            slips = [at for at in range(start, end) if words[at] != as_typed[at]]
            guessed = tuple((typed[at], self._spellings[words[at]]) for at in slips)
            if meaning or as_typed[start] not in self._filler:
                matches.append(_Match(typed[start:end], meaning, guessed if meaning else ()))
            start = end
        yield matches

    def _hobby(self, matches: list[_Match]) -> Reading:
        """Beside other words, a general one says nothing: "running" is not "running a server"."""
        if len(matches) > 1:
            specific = [one for one in matches if plain(" ".join(one.typed)) not in self._general]
            matches = specific or matches
        meanings = [match.meaning for match in matches if match.meaning]
        unknown = tuple(match.typed[0] for match in matches if not match.meaning)
        guessed = tuple(slip for match in matches for slip in match.guessed)
        subjects = [subject for meaning in meanings for subject in meaning.subjects]
        named = tuple(meaning.majors for meaning in meanings if meaning.majors)
        topics = [*subjects, *chain(*named)]
        if not (unknown or guessed):
            topics += [*(subjects if len(set(subjects)) == 1 else ()), *chain(*named)]
        return Reading(tuple(topics), named, unknown, guessed)

    def _meaning(self, words: Sequence[str]) -> Meaning | None:
        if meaning := self._exact.get(" ".join(words)):
            return meaning
        if len(words) == 1 and words[0] in self._filler:  # "new" is no singular of "news"
            return None
        return self._loose.get(self._singular(words))

    def _singular(self, words: Sequence[str]) -> str:
        def of(word: str) -> str:
            if len(word) < len("cats") or not word.endswith("s"):
                return word
            forms = word[:-1], word.removesuffix("ies") + "y", word.removesuffix("es")
            return next((one for one in forms if one != word and one in self._spellings), forms[0])

        return " ".join(map(of, words))

    def _corrected(self, word: str) -> str:
        """The nearest known word that has the same first letter, if this one is a slip for it."""
        if len(word) < _ONE_SLIP or word in self._filler or word in self._spellings:
            return word
        if self._singular([word]) in self._spellings or self._meaning([word]):
            return word
        slips, known = 1 + (len(word) >= _TWO_SLIPS), self._by_initial.get(word[0], ())
        for near, _, _ in process.extract(word, known, scorer=OSA.distance, score_cutoff=slips):
            if len(word) >= _WRONG_LETTER or len(near) != len(word) or sorted(near) == sorted(word):
                return near
        return word

    def _learn(self, phrase: str) -> str:
        """The phrase's key. Its words become known."""
        self._spellings |= {plain(word): word.lower() for word in _WORD.findall(phrase)}
        return " ".join(self._content(phrase))

    def _content(self, phrase: str) -> list[str]:
        words = _WORD.findall(plain(phrase))
        return [word for word in words if word not in self._small] or words


@cache
def lexicon() -> Lexicon:
    return Lexicon(Path(__file__).with_name("lexicon.toml").read_text(encoding="utf-8"))


def pieces(text: str) -> list[str]:
    return [piece for part in _SEPARATORS.split(text) if (piece := part.strip())]


def plain(text: str) -> str:
    """Without case, accents or apostrophes."""
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold()))
