// Reads the lexicon's data and typed texts, and writes what the app's script makes of each.
import { readFileSync } from "node:fs";
import { Lexicon } from "../../src/fairpath/web/static/app/words.js";

const { words, texts } = JSON.parse(readFileSync(0, "utf8"));
const lexicon = new Lexicon(words);

function read(text) {
  const parts = lexicon.read(text);
  const left = parts.filter(({ word }) => !word).map((part) => part.text);
  const guesses = left.flatMap((part) => lexicon.guess(part).slice(0, 3)).map(({ phrase }) => phrase);
  return { marks: parts.flatMap(({ word }) => word?.marks ?? []), left, guesses };
}
console.log(JSON.stringify(texts.map(read)));
