// Looking up typed text among phrases whose meanings Python has worked out.
import { best } from "./model.js";
import { load } from "./page.js";

/** Without case, accents or punctuation. @param {string} text */
export function plain(text) {
  const bare = text
    .toLowerCase()
    .normalize("NFKD")
    .replace(/\p{M}|['’]/gu, "");
  return bare.replace(/[^\p{L}\p{N}+#]+/gu, " ").trim();
}

/** Whether each typed word begins a word of the text. @type {(text: string, typed: string) => boolean} */
export const holds = (text, typed) => typed.split(" ").every((word) => ` ${text}`.includes(` ${word}`));

/** @type {Promise<Word[]> | undefined} */
let loading;

/** @returns {Promise<Word[]>} */
async function loadWords() {
  /** @type {{words: [string, number][], meanings: Meaning[]}} */
  const { words, meanings } = await load("words.json").catch((error) => {
    loading = undefined; // the next letter tries again
    throw error;
  });
  return words.map(([phrase, at]) => ({ phrase, key: plain(phrase), ...meanings[at] }));
}

/** The phrases that plain text may mean, the likeliest first. @param {string} typed */
export async function lookUp(typed) {
  loading ??= loadWords();
  const [padded, stem] = [` ${typed} `, typed.replace(/(?<=...)e?s$/, "")];
  /** @param {Word} word */
  const likeness = ({ key }) => {
    if (key === typed) return 5;
    if (key === stem || `${key}s` === typed) return 4;
    if (key.startsWith(typed)) return 3 + 1 / key.length;
    if (holds(key, typed)) return 2 + 1 / key.length;
    return padded.includes(` ${key} `) || padded.includes(` ${key}s `) ? 2 - 1 / key.length : 0;
  };
  return best(
    (await loading).filter((word) => typed && likeness(word)),
    likeness,
  );
}
