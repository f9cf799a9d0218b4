// Looking up typed text among phrases whose meanings Python has worked out. It takes only what the
// lexicon plainly knows, and a test holds that equal to advice/starter/lexicon.py. The rest is guessed at.
import { best } from "./model.js";

const SHORTEST_SLIP = 5; // a shorter word is one letter away from too many others

/** Without case, accents or punctuation. @param {string} text */
export function plain(text) {
  const decomposed = text.toLowerCase().normalize("NFKD");
  const bare = decomposed.replace(/\p{M}|['’]/gu, "");
  return bare.replace(/[^\p{L}\p{N}+#]+/gu, " ").trim();
}

/** Whether each typed word begins a word of the text. @type {(text: string, typed: string) => boolean} */
export const holds = (text, typed) => typed.split(" ").every((word) => ` ${text}`.includes(` ${word}`));

/** By one letter after the first: added, dropped, changed or swapped. @type {(typed: string, word: string) => boolean} */
function differsByASlip(typed, word) {
  const at = [...typed].findIndex((letter, at) => letter !== word[at]);
  const [rest, wanted] = [typed.slice(at + 1), word.slice(at)];
  const mended = [rest, wanted[0] + typed[at] + rest, wanted[0] + rest, rest[0] + typed[at] + rest.slice(1)];
  return at > 0 && mended.includes(wanted);
}

export class Lexicon {
  /** @param {Words} data */
  constructor({ words, meanings, grammar }) {
    this.small = new Set([...grammar.small, ...grammar.conjunctions]);
    this.filler = new Set(grammar.filler);
    this.conjunction = RegExp(`\\s(?:${grammar.conjunctions.join("|")})\\s`, "i");
    this.disowned = RegExp(`.* (${grammar.verdicts.join("|")}) .*| (${grammar.negations.join("|")}) .*`);
    this.words = words.map(([phrase, at]) => ({ phrase, content: this.content(phrase), ...meanings[at] }));
    this.vocabulary = new Set(this.words.flatMap(({ content }) => content));
    this.exact = Map.groupBy(this.words, ({ content }) => content.join(" "));
    this.loose = Map.groupBy(this.words, ({ content }) => content.map(this.singular).join(" "));
  }

  /** @param {string} text */
  content(text) {
    const every = plain(text).split(" ");
    return every.some((word) => !this.small.has(word)) ? every.filter((word) => !this.small.has(word)) : every;
  }

  /** @param {string} word */
  isTelling = (word) => !this.small.has(word) && !this.filler.has(word);

  /** @type {(word: string) => string} */
  singular = (word) => {
    if (!/...s$/.test(word)) return word;
    const forms = [word.slice(0, -1), word.replace(/ies$/, "y"), word.replace(/es$/, "")];
    return forms.find((form) => form !== word && this.vocabulary.has(form)) ?? forms[0];
  };

  /** The phrase that the whole text is. @type {(text: string) => Word | undefined} */
  find(text) {
    const content = this.content(text);
    const exact = this.exact.get(content.join(" "));
    if (exact || this.filler.has(content.join(" "))) return exact?.[0]; // "new" is no singular of "news"
    const alike = this.loose.get(content.map(this.singular).join(" "));
    return alike?.every(({ marks }) => marks === alike[0].marks) ? alike[0] : undefined;
  }

  /** Every part of the text. A negation may hold for a whole list, so nothing after one is plain. @param {string} text */
  read(text) {
    let isDoubted = false;
    const clauses = text.split(/[;,|]|[.!?]\s/).filter((clause) => clause.trim());
    return clauses.flatMap((clause) => {
      const isDisowned = !this.find(clause) && this.disowned.test(` ${plain(clause)} `);
      isDoubted ||= isDisowned;
      return isDoubted ? [{ text: clause.trim(), isDisowned }] : this.hobbies(clause.trim());
    });
  }

  /** Split at conjunctions, though a phrase may span one. @type {(clause: string) => Part[]} */
  hobbies(clause) {
    const pieces = clause.split(this.conjunction);
    const parts = [];
    while (pieces.length) {
      const last = pieces.findLastIndex((_, at) => !at || this.find(pieces.slice(0, at + 1).join(" ")));
      const text = pieces.splice(0, last + 1).join(" ");
      parts.push({ text, word: this.find(text) });
    }
    // Several unknown words may say anything of their neighbours, as in "math and art are the worst".
    return parts.some(({ text, word }) => !word && this.content(text).length > 1) ? [{ text: clause }] : parts;
  }

  /** The words that a typed one may stand for. @param {string} typed */
  meant(typed) {
    const isSlip = typed.length >= SHORTEST_SLIP && !this.vocabulary.has(typed) && this.isTelling(typed);
    const near = isSlip
      ? [...this.vocabulary].filter((word) => word[0] === typed[0] && differsByASlip(typed, word))
      : [];
    return [typed, this.singular(typed), ...near];
  }

  /** The phrases that text may mean, the likeliest first. What it disowns suggests nothing. @param {string} text */
  guess(text) {
    const known = this.find(text);
    const isDisowned = !known && this.disowned.test(` ${plain(text)} `);
    const typed = this.content(isDisowned ? ` ${plain(text)} `.replace(this.disowned, "") : text);
    const telling = typed.filter((word) => word && this.isTelling(word)).map((word) => this.meant(word));
    if (isDisowned && !telling.length) return [];
    const [start, every] = [typed.join(" "), new Set([...typed, ...telling.flat()])];
    /** @param {Word} word */
    const likeness = (word) => {
      const key = word.content.join(" ");
      /** @param {string[]} forms */
      const has = (forms) => word.content.some((own) => own.startsWith(forms[0]) || forms.includes(own));
      if (word === known) return 4;
      if (key.startsWith(start)) return 3 + 1 / key.length;
      if (telling.length && telling.every(has)) return 2 + 1 / key.length;
      return word.content.every((own) => every.has(own)) ? 2 - 1 / key.length : 0;
    };
    return start ? best(this.words.filter(likeness), likeness) : [];
  }

  /** What is left of the text once a guess is taken. @type {(text: string, word: Word) => string} */
  without(text, { content }) {
    /** @param {string} typed */
    const isTaken = (typed) => content.some((own) => own.startsWith(typed) || this.meant(typed).includes(own));
    const left = text.split(/[\s/]+/).filter((typed) => !plain(typed).split(" ").every(isTaken));
    return left.map(plain).some(this.isTelling) ? left.join(" ") : "";
  }
}
