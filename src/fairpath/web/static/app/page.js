// What every page does. The student lives in the address, after its #, which no server is sent.
// All words come from the templates: the script only fills them in, and shows or hides them.
import { decode, encode, LinkError, newcomer } from "./link.js";
import { advise, best, CURIOUS, hasEnoughAnswers, LOVE } from "./model.js";
import { Lexicon } from "./words.js";

/** @type {(selector: string, within?: ParentNode) => HTMLInputElement[]} */
export const all = (selector, within = document) => /** @type {any} */ ([...within.querySelectorAll(selector)]);
/** @type {(selector: string, within?: ParentNode) => HTMLInputElement} */
export const one = (selector, within = document) => /** @type {any} */ (within.querySelector(selector));

/** @type {{folders: Record<string, string>, origins: string[], publicUrl: string | null}} */
export const site = JSON.parse(one("#site").textContent);
export const root = new URL("../../", import.meta.url);
const language = document.documentElement.lang;
const home = new URL(site.folders[language], root);
export const here = () => location.pathname.slice(home.pathname.length).replace("index.html", "");
/** Older links have their parameters before the #. */
export const parameters = () => new URLSearchParams(`${location.hash.slice(1)}&${location.search.slice(1)}`);

/**
 * Each value is the text of its `data-fill` slots, and shows or hides its `data-if` elements.
 * @type {<T extends ParentNode>(within: T, values: Record<string, unknown>) => T}
 */
export function fill(within, values) {
  for (const element of all("[data-fill], [data-if], [data-unless]", within)) {
    const { fill: slot = "", if: shown = "", unless: hidden = "" } = element.dataset;
    const text = String(values[slot] ?? "");
    if (slot in values && element.textContent !== text) element.textContent = text;
    if (shown in values) element.toggleAttribute("hidden", !values[shown]);
    if (hidden in values) element.toggleAttribute("hidden", Boolean(values[hidden]));
  }
  return within;
}

/** Moves only what has to move, since layout is most of a change's cost. @type {(parent: Element, parts: Element[]) => void} */
export function arrange(parent, parts) {
  for (const old of [...parent.children]) if (!parts.includes(old)) old.remove();
  for (const [at, part] of parts.entries()) {
    if (parent.children[at] !== part) parent.insertBefore(part, parent.children[at] ?? null);
  }
}

/** @type {(html: string) => HTMLElement} */
export const parsed = (html) =>
  /** @type {any} */ (Object.assign(document.createElement("template"), { innerHTML: html }).content.firstElementChild);
/** @type {(template: string, values: Record<string, unknown>) => HTMLElement} */
export const copyOf = (template, values) => fill(parsed(one(`template#${template}`).innerHTML), values);

/** @type {(type: string, selector: string, act: (target: HTMLInputElement, event: any) => unknown) => void} */
export function on(type, selector, act) {
  document.addEventListener(type, (event) => {
    const target = /** @type {any} */ (event.target).closest?.(selector);
    if (target) act(target, event);
  });
}

/** @type {(path: string, base?: URL, options?: RequestInit) => Promise<any>} */
export async function load(path, base = home, options = {}) {
  const response = await fetch(new URL(path, base), options);
  if (!response.ok) throw new Error(`${path}: ${response.status}`);
  return response.json();
}

/** @type {Promise<Lexicon> | undefined} */
let loading;
export function lexicon() {
  loading ??= load("words.json").then((words) => new Lexicon(words));
  loading.catch(() => (loading = undefined)); // the next letter tries again
  return loading;
}

// One student's history entries share a visit. Any other entry, or a pasted link, is someone else's.
export const visit = history.state ?? Math.random();
let isLeaving = false;
addEventListener("popstate", (event) => {
  if (history.state === visit) return;
  event.stopImmediatePropagation();
  isLeaving = true;
  location.reload();
});

on("click", ".print", () => print());
on("click", "a[href^='#']", (link, event) => {
  event.preventDefault(); // it would replace the student's code
  one(link.getAttribute("href") ?? "").focus();
  one(link.getAttribute("href") ?? "").scrollIntoView();
});

/** The student's code, and the state that they last looked for colleges in. */
export const carried = { a: parameters().get("a") ?? "", in: parameters().get("in") ?? "" };

/** @type {(page: string, others?: Record<string, unknown>, base?: URL) => string} */
export function address(page, others = {}, base = home) {
  const given = Object.entries({ ...others, ...carried }).filter(([, value]) => value);
  const hash = new URLSearchParams(given.map(([name, value]) => [name, String(value)]));
  return new URL(page, base).href + (given.length ? `#${hash}` : "");
}

/** This very page. @param {string} lang */
const inLanguage = (lang) =>
  address(here(), { ...Object.fromEntries(parameters()), lang }, new URL(site.folders[lang], root));

/** Makes every link within the app carry the student. */
export function carry() {
  for (const link of all("a[data-to]")) link.setAttribute("href", address(link.dataset.to ?? ""));
  for (const link of all("a[hreflang]")) link.setAttribute("href", inLanguage(link.lang));
}
// The steps change the address's depth without loading a page, which would break relative links.
for (const link of all("link[rel=icon], footer a, .start-over")) {
  link.setAttribute("href", new URL(link.getAttribute("href") ?? "", location.href).href);
}
carry();

// A file server sends no frame-ancestors header, so the page looks for itself.
const framers = location.ancestorOrigins ?? [URL.parse(document.referrer)?.origin ?? ""];
if (self !== top && ![...framers].every((origin) => site.origins.includes(origin))) throw new LinkError("framed");

/**
 * Goes to the link's language, or else stays in the folder's, or else goes to the browser's.
 * @param {string} inCode
 */
async function chooseLanguage(inCode) {
  const offered = Object.keys(site.folders);
  const asked = navigator.languages.flatMap((tag) => [
    tag.toLowerCase(),
    offered.find((code) => code.split("-")[0] === tag.split("-")[0]),
  ]);
  const wishes = [parameters().get("lang"), inCode, site.folders[language] && language, ...asked];
  const lang = wishes.find((code) => offered.includes(code ?? "")) ?? language;
  if (lang === language) return;
  location.replace(inLanguage(lang));
  await new Promise(() => {}); // the other page takes over
}

// A code that has lost its "a=" must not pass for a first visit.
if (!carried.a && /\b[23][0-9a-f]{4}\w+z\w*z\w{4}/.test(location.search + location.hash)) {
  throw new LinkError("damaged");
}
if (!carried.a) await chooseLanguage(""); // so that a newcomer loads only one language's model
/** @type {Model} */
export const model = await load("model.json");
export const student = carried.a ? decode(model, carried.a) : newcomer(model);
await chooseLanguage(student.language);
student.language = language;

/**
 * Puts the student in the address and in every link. `others` says what this page is showing.
 * @param {Record<string, unknown>} others
 */
export function remember(others = {}) {
  const isNew = !student.answers.size && !student.marks.size && !carried.a && !parameters().has("lang");
  if (!isNew || student.level !== model.levels[0]) carried.a = encode(model, student);
  if (!isLeaving) history.replaceState(visit, "", address(here(), others));
  const [marked, answered] = [student.marks.size, student.answers.size];
  fill(document, { answered, hasTold: marked || answered, hasBegun: marked || hasEnoughAnswers(model, student) });
  carry();
}

/** @returns {Promise<Suggestion[]>} */
export async function suggestions(level = student.level) {
  if (model.weights) return advise(model, model.weights, { ...student, level });
  if (!hasEnoughAnswers(model, student)) return [];
  const answers = Object.fromEntries([...student.answers].map(([at, answer]) => [model.items[at], answer]));
  const body = JSON.stringify({ answers, k: model.majors.length });
  /** @type {{recommendations: any[]}} */
  const { recommendations } = await load("api/recommend", root, { method: "POST", body });
  const byFit = best(recommendations, ({ score }) => score);
  return recommendations.map((entry) => ({
    major: model.majors.indexOf(entry.major),
    role: entry.role,
    fitRank: byFit.indexOf(entry) + 1,
    fit: entry.score,
    reasons: () => entry.reasons.map((/** @type {any} */ told) => ({ ...told, id: model.items.indexOf(told.item) })),
    against: () => [],
    isBacked: () => entry.reasons.length > 0,
  }));
}

/** @type {(list: Element, interests: Interest[]) => void} */
export function listReasons(list, interests) {
  const told = interests.map(({ id, answer }) => [id, answer]).join();
  if (list.getAttribute("data-told") === told) return;
  list.setAttribute("data-told", told);
  const rows = interests.map(({ id, answer, isMark, namesAMajor }) =>
    copyOf("reason", {
      text: model.interestTexts[id],
      namesAMajor,
      answer: isMark ? "" : model.choiceTexts[model.choices.indexOf(answer)],
      love: isMark && answer === LOVE,
      curious: isMark && answer === CURIOUS,
    }),
  );
  list.replaceChildren(...rows);
}
