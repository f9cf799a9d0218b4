"""From a student's own words, in English or Spanish, to the subjects and majors that they mean."""

import re
import tomllib
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA

from fairpath.advice.starter.subjects import SUBJECTS

_KINDS = "subjects", "majors"
_SEPARATORS = re.compile(r"[;,\n|]|[.!?]\s")
_SENTENCE_ENDS = re.compile(r"[;\n|]|[.!?]\s")
_MOST_KEPT = 8
type OwnPhrases = tuple[tuple[str, str], ...]  # a college's own, each with the major that it names
_WORD = re.compile(r"[^\W_]+(?:['’][^\W_]+)?[+#]*")  # C++ and C# keep their signs
_ACCENTS = re.compile("[\u0300-\u036f'’]")
# A short word is one letter away from many others, as "braces" is from "brakes". These are the
# lengths from which a word is forgiven a letter dropped, added or swapped; a wrong one; and two.
_ONE_SLIP, _WRONG_LETTER, _TWO_SLIPS = 6, 9, 12


class Meaning(NamedTuple):
    subjects: tuple[str, ...] = ()
    majors: tuple[str, ...] = ()  # those that the words name


class Reading(NamedTuple):
    """What was made of some typed text."""

    # A topic is here twice if the words plainly mean it, and once if they only touch on it, as
    # "cooking up beats" does on cooking, or were only partly understood.
    topics: tuple[str, ...] = ()
    named: tuple[tuple[str, ...], ...] = ()  # the majors that each word names
    unknown: tuple[str, ...] = ()  # as typed
    guessed: tuple[tuple[str, str], ...] = ()  # a slip as typed, and the word taken for it
    disliked: tuple[str, ...] = ()  # as typed; they mark nothing


class _Word(NamedTuple):
    typed: str
    plain: str


class _Match(NamedTuple):
    words: list[_Word]
    meaning: Meaning | None  # None for an unknown word
    guessed: tuple[tuple[str, str], ...] = ()


class Lexicon:
    """Case, accents, plurals and small words do not count, and the longest phrase wins."""

    def __init__(self, content: str, own: OwnPhrases = ()) -> None:
        tables = tomllib.loads(content)
        for phrase, major in own:
            tables["majors"].setdefault(major, {}).setdefault("own", []).append(phrase)
        self.grammar = grammar = {
            kind: {plain(word) for word in chain(*languages.values())}
            for kind, languages in tables["grammar"].items()
        }
        self._conjunctions, self._general = grammar["conjunctions"], grammar["general"]
        self._small, self._filler = grammar["small"] | self._conjunctions, grammar["filler"]
        self._negations, self._contrasts = grammar["negations"], grammar["contrasts"]
        self._verdicts = grammar["verdicts"]
        phrases = self._negations | self._contrasts | self._verdicts
        self._turning = {phrase.split()[0] for phrase in phrases}  # any of those begins so

        self._spellings: dict[str, str] = {}  # of every known word, by its plain form
        self.phrases: dict[str, list[str]] = defaultdict(list)  # as written, by language
        found: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        for kind in _KINDS:
            for topic, languages in tables[kind].items():
                for phrase in chain(*languages.values()):
                    found[phrase][kind].append(topic)
                for language, phrases in languages.items():
                    self.phrases[language] += phrases
        self._exact: dict[str, Meaning] = {}
        for phrase, topics in found.items():
            key = self._learn(phrase)
            known = self._exact.get(key, Meaning())
            self._exact[key] = Meaning(
                tuple(dict.fromkeys([*known.subjects, *topics["subjects"]])),
                tuple(dict.fromkeys([*known.majors, *topics["majors"]])),
            )
        for name, label in SUBJECTS.items():  # so that typing a subject is the same as ticking it
            self._exact[self._learn(name)] = self._exact[self._learn(label)] = Meaning((name,))

        # Phrases run together, as in "videogames", and with every word in the singular.
        self._loose = {key.replace(" ", ""): meaning for key, meaning in self._exact.items()}
        self._longest: dict[str, int] = {}  # the most words in a phrase, by its first one
        for key, meaning in self._exact.items():
            first, *_ = words = [self._singular(word) for word in key.split()]
            self._loose[" ".join(words)] = meaning
            self._longest[first] = max(self._longest.get(first, 1), len(words))
        # The words that a slip may stand for, by its first letter and its length.
        self._near: dict[tuple[str, int], list[str]] = defaultdict(list)
        for word in self._spellings:
            for length in range(max(len(word) - 2, _ONE_SLIP), len(word) + 3):
                if abs(length - len(word)) <= _slips(length):
                    self._near[word[0], length].append(word)

    def read(self, piece: str) -> Reading:
        """`piece` is one hobby, or one clause about several."""
        words = _words(piece)
        if meaning := self._meaning(self._content(words)):
            return _hobby([_Match(words, meaning)])
        readings = []
        for clause, negated in self._clauses(words):
            if not negated:
                readings += [_hobby(self._specific(matches)) for matches in self._hobbies(clause)]
            elif len(clause) > 1:
                readings.append(Reading(disliked=(" ".join(word.typed for word in clause),)))
        if any(reading.topics or reading.disliked for reading in readings):
            return readings[0] if len(readings) == 1 else _joined(readings)
        return Reading(unknown=(" ".join(piece.split()),))

    def pieces_with_dislikes(self, text: str) -> Iterator[str]:
        """As `pieces`, but a negation is repeated along its list: "no math, art" means "not art"."""
        for sentence in _SENTENCE_ENDS.split(text):
            is_negated = False
            for piece in pieces(sentence):
                words = {word.plain for word in _words(piece)}
                is_negated &= words.isdisjoint(self.grammar["likings"] | self._contrasts)
                yield f"not {piece}" if is_negated else piece
                if not is_negated and self.read(piece).disliked:
                    *_, (last, is_disowned) = self._clauses(_words(piece))
                    opening = [word.plain for word in last[:2]]
                    is_negated = is_disowned and not self._negations.isdisjoint(
                        [*opening[:1], " ".join(opening)]
                    )

    def _clauses(self, words: list[_Word]) -> Iterator[tuple[list[_Word], bool]]:
        """Each run of words, and whether it is disowned.

        A negation holds up to the next contrast, as in "not math but art". A verdict, such as
        "boring" or "mom wants", holds for the whole of its clause.
        """
        every = [word.plain for word in words]
        if self._turning.isdisjoint(every):
            yield words, False
            return
        start, at, negated = 0, 0, False
        while at < len(words):
            pair = " ".join(every[at : at + 2])
            negates = every[at] in self._negations or pair in self._negations
            if (negates and not negated) or every[at] in self._contrasts:
                yield words[start:at], negated
                start, negated = at + (not negates), negates
            negated |= every[at] in self._verdicts or pair in self._verdicts
            at += 2 if " " in pair and pair in self._negations else 1
        yield words[start:], negated

    def _hobbies(self, clause: list[_Word]) -> Iterator[list[_Match]]:
        """The matches between one conjunction and the next. A phrase may span one."""
        places = [at for at, word in enumerate(clause) if word.plain not in self._small]
        words = [clause[at] for at in places]
        meant = [self._corrected(word.plain) for word in words]
        matches, start = list[_Match](), 0
        while start < len(words):
            between = clause[places[start - 1] : places[start]] if start else []
            if any(word.plain in self._conjunctions for word in between):
                yield matches
                matches = []
            longest = self._longest.get(self._singular(meant[start]), 1)
            for end in range(min(start + longest, len(words)), start, -1):
                if meaning := self._meaning(meant[start:end]):
                    break
            if meaning:
                slips = (at for at in range(start, end) if meant[at] != words[at].plain)
                guessed = tuple((words[at].typed, self._spellings[meant[at]]) for at in slips)
                matches.append(_Match(words[start:end], meaning, guessed))
            elif words[start].plain not in self._filler:
                matches.append(_Match(words[start:end], None))
            start = end
        yield matches

    def _specific(self, matches: list[_Match]) -> list[_Match]:
        """Beside other words, a general one says nothing: "running" is not "running a server"."""
        specific = [
            match
            for match in matches
            if len(match.words) > 1 or match.words[0].plain not in self._general
        ]
        return specific or matches

    def _meaning(self, words: Sequence[str]) -> Meaning | None:
        if meaning := self._exact.get(" ".join(words)):
            return meaning
        if len(words) == 1 and words[0] in self._filler:  # "new" is no singular of "news"
            return None
        return self._loose.get(" ".join(map(self._singular, words)))

    def _singular(self, word: str) -> str:
        if len(word) < len("cats") or word[-1] != "s":
            return word
        forms = word[:-1], word.removesuffix("ies") + "y", word.removesuffix("es")
        return next((one for one in forms if one != word and one in self._spellings), forms[0])

    def _corrected(self, word: str) -> str:
        """The nearest known word that has the same first letter, if this one is a slip for it."""
        if len(word) < _ONE_SLIP or word in self._filler or word in self._spellings:
            return word
        if self._singular(word) in self._spellings or self._meaning([word]):
            return word
        slips, known = _slips(len(word)), self._near.get((word[0], len(word)), ())
        for near, _, _ in process.extract(word, known, scorer=OSA.distance, score_cutoff=slips):
            if len(word) >= _WRONG_LETTER or len(near) != len(word) or sorted(near) == sorted(word):
                return near
        return word

    def _learn(self, phrase: str) -> str:
        """The phrase's key. Its words become known."""
        words = _words(phrase)
        for word in words:
            self._spellings[word.plain] = word.typed.lower()
        return " ".join(self._content(words))

    def _content(self, words: list[_Word]) -> list[str]:
        every = [word.plain for word in words]
        return [word for word in every if word not in self._small] or every


def _hobby(matches: list[_Match]) -> Reading:
    meanings = [match.meaning for match in matches if match.meaning]
    unknown = tuple(match.words[0].typed for match in matches if not match.meaning)
    guessed = tuple(slip for match in matches for slip in match.guessed)
    subjects = [subject for meaning in meanings for subject in meaning.subjects]
    named = tuple(meaning.majors for meaning in meanings if meaning.majors)
    topics = [*subjects, *chain(*named)]
    if not (unknown or guessed):
        topics += [*(subjects if len(set(subjects)) == 1 else ()), *chain(*named)]
    return Reading(tuple(topics), named, unknown, guessed)


def _joined(readings: list[Reading]) -> Reading:
    return Reading._make(tuple(chain(*parts)) for parts in zip(*readings, strict=True))


def _slips(length: int) -> int:
    return 1 if length < _TWO_SLIPS else 2


def _words(text: str) -> list[_Word]:
    return [_Word(word, plain(word)) for word in _WORD.findall(unicodedata.normalize("NFC", text))]


@lru_cache(maxsize=_MOST_KEPT)
def _lexicon(own: OwnPhrases) -> Lexicon:
    return Lexicon(Path(__file__).with_name("lexicon.toml").read_text(encoding="utf-8"), own)


def lexicon(own: OwnPhrases = ()) -> Lexicon:
    return _lexicon(own)


def pieces(text: str) -> list[str]:
    return [piece for part in _SEPARATORS.split(text) if (piece := part.strip())]


def plain(text: str) -> str:
    """Without case, accents or apostrophes."""
    if text.isascii():
        return text.lower().replace("'", "")
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold()))
