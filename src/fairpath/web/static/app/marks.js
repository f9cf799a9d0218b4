// Marking interests: by a tile, by a chip, or in one's own words.
import { CURIOUS, LOVE } from "./model.js";
import { all, arrange, copyOf, fill, lexicon, model, on, one, student } from "./page.js";

const MOST_GUESSES = 6;
const subjects = all(".tile").length; // the topics after these are majors
const box = one("#own-words");
/** The topics that words have marked, and of those the ones that they only touched on. */
const [typed, touchedOn] = [new Set(), new Set()];
/** @param {number} topic */
export const nameOf = (topic) => model.interestTexts[model.items.length + topic];
/** @param {Element} element */
const topicOf = (element) => Number(element.closest("[data-topic]")?.getAttribute("data-topic"));
const changed = () => dispatchEvent(new Event("marked"));

/** The first step has chips only for what was typed, since its tiles must not move. @param {HTMLElement} view */
export function drawMarks(view) {
  const list = one(".marks", view);
  const topics = [...student.marks.keys()].filter(
    (topic) => view.dataset.view || typed.has(topic) || topic >= subjects,
  );
  const chips = topics.map((topic) => one(`[data-topic="${topic}"]`, list) ?? copyOf("chip", { text: nameOf(topic) }));
  for (const [at, chip] of chips.entries()) chip.dataset.topic = String(topics[at]);
  arrange(list, chips);
  for (const element of all("[data-topic]", view)) {
    const mark = student.marks.get(topicOf(element)) ?? 0;
    if (element.dataset.mark === String(mark)) continue;
    fill(element, { love: mark === LOVE, curious: mark === CURIOUS }).dataset.mark = String(mark);
  }
  fill(view, { touchedOn: [...touchedOn].map(nameOf).join(", "), uncountedWords: box.value });
}

/** @type {(topic: number, mark: number) => void} */
function setMark(topic, mark) {
  touchedOn.delete(topic);
  if (mark) student.marks.set(topic, mark);
  else student.marks.delete(topic);
  changed();
}
on("click", ".tile", (tile) => {
  const mark = touchedOn.has(topicOf(tile)) ? 0 : student.marks.get(topicOf(tile));
  setMark(topicOf(tile), mark ? mark - 1 : LOVE); // love, curious, neither
});
on("click", ".chip .toggle", (chip) =>
  setMark(topicOf(chip), student.marks.get(topicOf(chip)) === LOVE ? CURIOUS : LOVE),
);
on("click", ".chip .remove", (chip) => {
  /** @type {HTMLElement} */ (chip.closest(".marks")).focus({ preventScroll: true });
  setMark(topicOf(chip), 0);
});

/** Marks the parts that are plain, and leaves the others in the box. @param {Part[]} parts */
async function take(parts) {
  const marks = parts.flatMap(({ word }) => word?.marks ?? []);
  for (const [topic, mark] of marks) {
    const total = Math.min(LOVE, (student.marks.get(topic) ?? 0) + mark);
    student.marks.set(topic, total);
    typed.add(topic);
    if (total === LOVE) touchedOn.delete(topic);
    else touchedOn.add(topic);
  }
  box.value = parts.flatMap(({ text, word }) => (word || !text ? [] : text)).join(", ");
  changed();
  await drawGuesses(true);
  fill(one("#typing"), { added: [...new Set(marks.map(([topic]) => nameOf(topic)))].join(" · ") });
}

/** For the part being typed, and each that is not plain. Once the text is given, it says why they are left. */
async function drawGuesses(isGiven = false) {
  const words = await lexicon();
  const parts = words.read(box.value);
  const open = parts.filter((part) => !part.word || part === parts.at(-1));
  const guesses = open.map(({ text }) => words.guess(text).slice(0, Math.ceil(MOST_GUESSES / open.length)));
  const rows = open.flatMap((part, at) =>
    guesses[at].map((word) => {
      const row = copyOf("word", {
        phrase: word.phrase,
        meaning: word.marks.map(([topic]) => nameOf(topic)).join(" · "),
      });
      const rest = { text: words.without(part.text, word) };
      row.addEventListener("click", () => {
        box.focus();
        take(parts.flatMap((other) => (other === part ? [{ text: "", word }, rest] : other)));
      });
      return row;
    }),
  );
  one("#words").replaceChildren(...rows);
  const left = Object.groupBy(isGiven ? open : [], ({ isDisowned }, at) =>
    isDisowned ? "disowned" : guesses[at].length ? "unsure" : "unknown",
  );
  const [disowned, unsure, unknown] = [left.disowned, left.unsure, left.unknown].map((own) =>
    own?.map(({ text }) => text).join(", "),
  );
  fill(one("#typing"), { disowned, unsure, unknown, isLost: disowned || unknown, added: "" });
}

export const hasTyped = () => Boolean(box?.value.trim());
export const takeTyped = async () => take((await lexicon()).read(box.value));
on("input", "#own-words", () => {
  changed();
  drawGuesses();
});
on("submit", "#typing", (_, event) => {
  event.preventDefault();
  takeTyped();
});
