// The list of all majors, and its search.
import { best } from "./model.js";
import { address, all, carry, fill, lexicon, on, one, parameters, remember, student, suggestions } from "./page.js";
import { holds, plain } from "./words.js";

const [GUESS, ROOT_LETTERS, WORDS_GUESSED_FROM] = [1, 5, 3];
const box = one("#search");
const rows = all(".index li").map((row) => ({
  row,
  major: Number(row.dataset.major),
  names: [row.dataset.name ?? "", one("a", row).textContent].map(plain),
  others: (row.dataset.others ?? "").split("|").map(plain),
  description: plain(one("p", row)?.textContent ?? ""),
}));
const name = parameters().get("name") ?? "";
const asked = rows.find(({ row }) => row.dataset.name === name);
if (asked) location.replace(address(one("a", asked.row).dataset.to ?? ""));
const ranks = new Map((await suggestions()).map(({ major, fitRank }) => [major, fitRank]));
let byFit = ranks.size > 0;

/** How surely a row is what was typed: 0 if not at all. @param {string} typed */
async function matcher(typed) {
  const words = await lexicon();
  const meant = words.find(typed)?.majors ?? [];
  const guesses = meant.length ? [] : words.guess(typed).slice(0, WORDS_GUESSED_FROM);
  const guessed = guesses.flatMap((word) => word.majors);
  const roots = typed.replace(/\S+/g, (word) => word.slice(0, ROOT_LETTERS));
  return (/** @type {typeof rows[0]} */ { major, names, others, description }) => {
    if (names.includes(typed)) return 5;
    if (meant.includes(major)) return 4 - meant.indexOf(major) / meant.length;
    // A short word that we know is whole, so "AI" does not find "Aircraft".
    const isWhole = meant.length && typed.length < ROOT_LETTERS;
    /** @param {string} text */
    const has = (text) => (isWhole ? text.split(" ").includes(typed) : holds(text, typed));
    if (names.some(has)) return 3;
    if (others.some(has)) return 2 + 1 / (2 + others.findIndex(has)); // its main jobs come first
    if (guessed.includes(major)) return GUESS - guessed.indexOf(major) / (2 * guessed.length);
    return has(description) || (!meant.length && names.some((name) => holds(name, roots))) ? GUESS / 2 : 0;
  };
}

async function draw() {
  const search = box.value;
  remember({ q: search });
  const match = plain(search) ? await matcher(plain(search)) : null;
  if (box.value !== search) return;
  const ordered = byFit ? best(rows, ({ major }) => -(ranks.get(major) ?? Infinity)) : rows;
  const found = match ? best(ordered.filter(match), match) : ordered;
  for (const entry of rows) {
    const isAside = student.aside.has(entry.major);
    const isGuess = match && match(entry) <= GUESS;
    fill(entry.row, { isAside, isGuess, rank: !isAside && ranks.get(entry.major) });
  }
  one(".index").replaceChildren(...found.map(({ row }) => row));
  fill(one("#status"), {
    search,
    total: match && found.length,
    none: !found.length,
    byFit: byFit && !match,
    byName: !byFit && ranks.size && !match,
  });
  carry();
}
on("input", "#search", draw);
on("click", ".sort", async () => {
  byFit = !byFit;
  await draw();
  all(".sort")
    .find((button) => button.checkVisibility())
    ?.focus();
});
box.value = parameters().get("q") ?? name;
if (!asked) await draw();
