// The student's steps: subjects, questions, results and comparison. They are one document, so Back
// and Forward among them keep every answer.
import { generate } from "../vendor/lean-qr.js";
import { drawMarks, hasTyped, nameOf, takeTyped } from "./marks.js";
import { best, hasEnoughAnswers, LOVE, sum } from "./model.js";
import * as page from "./page.js";

const { all, arrange, copyOf, fill, model, on, one, parameters, student } = page;
const [MOST_SHOWN, MOST_COMPARED, MOST_NAMED] = [10, 4, 3];
/** @type {Parts} */
const cards = await page.load("cards.json");
/** @type {Parts | undefined} */
let columns;
/** @type {Record<string, () => unknown>} */
const views = { "": drawStart, "questions/": drawQuestions, "results/": drawResults, "compare/": drawComparison };
/** The majors that the results last showed, the one just put aside, and those to compare. */
let [shown, justAside, compared] = [new Set(), -1, new Set()];

async function draw() {
  for (const view of all("[data-view]")) view.hidden = view.dataset.view !== page.here();
  for (const choice of all(".levels input")) choice.checked = choice.value === student.level;
  const kept = { page: parameters().get("page"), more: parameters().get("more") };
  page.remember(kept); // first, so that no failure below can lose an answer
  await views[page.here()]();
}

async function arrive(moved = true) {
  [shown, justAside, compared] = [new Set(), -1, new Set()];
  await draw();
  const heading = one("[data-view]:not([hidden]) h1");
  document.title = `${(one(":scope > :not([hidden])", heading) ?? heading).textContent} · ${document.title.split(" · ").at(-1)}`;
  if (moved) heading.focus({ preventScroll: true });
}

/** @type {(view: string, others?: Record<string, unknown>) => void} */
function go(view, others) {
  history.pushState(page.visit, "", page.address(view, others));
  arrive().then(() => scrollTo(0, 0));
}
addEventListener("popstate", () => arrive());
on("click", "a[data-to]", async ({ dataset: { to = "", resume } }, event) => {
  if (!(to in views) || event.ctrlKey || event.metaKey || event.shiftKey || !one("#content").checkVisibility()) return;
  event.preventDefault();
  if (!page.here() && hasTyped()) {
    await takeTyped();
    if (to === "results/" && !student.marks.size && hasTyped()) return one("#own-words").focus();
  }
  const blank = student.order.items.findIndex((item) => !student.answers.has(item));
  const unfinished = student.order.pages.findIndex(({ to }) => blank < to);
  go(to, resume === undefined ? {} : { page: unfinished + 1 });
});

/** @param {Suggestion[]} list */
const wanted = (list) => list.filter(({ major }) => !student.aside.has(major));

async function drawStart() {
  if (!model.topicHashes.length) return;
  drawMarks(one('[data-view=""]'));
  const names = wanted(await page.suggestions()).map(({ major }) => model.names[major]);
  fill(one(".tray"), { preview: names.slice(0, model.keep).join(" · "), canGo: names.length || hasTyped() });
}
addEventListener("marked", draw);
on("click", "[data-level]", ({ value }) => {
  student.level = value;
  draw();
});
on("click", "#switch", () => one('[data-view="results/"] h1').focus({ preventScroll: true })); // it is about to go

// Questions

function sheet() {
  const { pages, items } = student.order;
  const number = pages[Number(parameters().get("page")) - 1] ? Number(parameters().get("page")) : 1;
  return { number, ...pages[number - 1], items: items.slice(pages[number - 1].from, pages[number - 1].to) };
}

function drawQuestions() {
  const { number, from, to, total, items } = sheet();
  const questions = items.map((item) => {
    const question = copyOf("question", { text: model.interestTexts[item] });
    for (const radio of all("input", question)) {
      radio.name = String(item);
      radio.checked = radio.value === String(model.choices.indexOf(student.answers.get(item) ?? NaN));
    }
    return question;
  });
  // A new element, since its animation holds off the second half of a double tap.
  const form = copyOf("sheet", { isLast: to === total, hasBack: number > 1, blanks: false });
  one(".questions", form).append(...questions);
  one("#asking").replaceChildren(form);
  fill(one("#progress"), { first: from + 1, last: to, total });
  Object.assign(one("#progress progress"), { max: total, value: from });
  page.remember({ page: number });
}

on("change", ".sheet input", ({ name, value }) => {
  if (value) student.answers.set(Number(name), model.choices[Number(value)]);
  else student.answers.delete(Number(name));
  page.remember({ page: sheet().number });
});
on("click", ".sheet .back", () => go("questions/", { page: sheet().number - 1 }));
on("submit", ".sheet", (form, event) => {
  event.preventDefault();
  const { number, to, total } = sheet();
  const blank = one(".question:not(:has(:checked)) input", form);
  if (blank && !form.classList.contains("checked")) {
    fill(form, { blanks: true }).classList.add("checked");
    blank.focus();
  } else if (to === total) go("results/");
  else go("questions/", { page: number + 1 });
});

// Results

/** @type {(parts: Parts, suggestion: Suggestion) => HTMLElement} */
function partFor({ html, levels }, { major, role, reasons, isBacked }) {
  const key = levels[student.level][major];
  // A card that stays is kept, since laying cards out is most of what a change costs.
  const part = one(`[data-view]:not([hidden]) [data-key="${key}"]`) ?? page.parsed(html[key]);
  const told = reasons();
  page.listReasons(one(".reasons", part), told);
  Object.assign(part.dataset, { key, major, role });
  const why = one("#texts").dataset;
  const isClose = isBacked() || !model.explains;
  const unbacked = role === "lifted" ? why.moved : told.length && why.partial;
  const isNew = shown.size && !shown.has(major);
  for (const link of all("a[data-to]", part)) link.setAttribute("href", page.address(link.dataset.to ?? ""));
  const noReason = told.length ? "" : why.none;
  return fill(part, { why: isClose ? why[role] : unbacked || "", reasons: told.length, noReason, isNew });
}

/** @param {number} major */
function asideRow(major) {
  const row = copyOf("aside", { name: model.names[major] });
  row.dataset.major = String(major);
  return row;
}

async function drawResults() {
  const list = await page.suggestions();
  const visible = wanted(list).slice(0, parameters().has("more") ? MOST_SHOWN : model.places);
  /** @type {Record<string, HTMLElement[]>} */
  const groups = { best: [], wider: [], later: [] };
  for (const entry of list) {
    const at = visible.indexOf(entry);
    if (at < 0 && entry.major !== justAside) continue;
    const widens = entry.role === "lifted" && model.keep > 1;
    const isLater = groups.later.length || at >= model.places || (groups.wider.length && !widens);
    const group = isLater ? "later" : widens ? "wider" : "best";
    groups[group].push(at < 0 ? asideRow(entry.major) : partFor(cards, entry));
  }
  for (const [name, parts] of Object.entries(groups)) {
    arrange(one(`#${name} .majors`), parts);
    one(`#${name}`).hidden = !parts.length;
  }
  shown = new Set(visible.map(({ major }) => major));
  one("#put-aside").replaceChildren(...[...student.aside].map(asideRow));
  if (model.topicHashes.length) drawMarks(one('[data-view="results/"]'));
  drawUnmet();
  const hasAnswers = hasEnoughAnswers(model, student);
  fill(one('[data-view="results/"]'), {
    hasList: list.length,
    summary: visible.map(({ major }) => model.names[major]).join(", "),
    allAside: list.length && !visible.length,
    hasMarks: student.marks.size,
    hasClose: visible.some(({ isBacked }) => isBacked()),
    hasAside: student.aside.size,
    hasMore: wanted(list).length > visible.length && !parameters().has("more"),
    changed: student.fromAnotherModel,
    renamed: student.renamed?.map((major) => model.names[major]).join(", "),
    saysLittle: hasAnswers && !student.marks.size && areAlike([...student.answers.values()]),
    uncounted: list.length && student.answers.size && !hasAnswers,
    unasked: model.items.length - student.answers.size,
    hasThemes: hasAnswers,
    copied: false,
    selected: false,
  });
  drawThemes();
  drawReturnLink();
}

/** The majors that the student's marks point to, and that the college or this length of study lacks. */
function drawUnmet() {
  const absent = [...student.marks.keys()].filter((topic) => topic >= model.firstAbsent);
  const loved = [...student.marks.keys()].filter((topic) => student.marks.get(topic) === LOVE);
  const leads = best(loved, (topic) => topic).flatMap((topic) => model.elsewhere[student.level][topic] ?? []);
  const level = leads[0]?.level;
  const majors = new Set(leads.flatMap((lead) => (lead.level === level ? lead.topics : [])));
  one("#switch").value = level;
  fill(one("#unmet"), {
    absent: absent.map(nameOf).join(", "),
    unserved: loved
      .filter((topic) => model.unserved.includes(topic))
      .map(nameOf)
      .join("; "),
    elsewhere: [...majors].slice(0, MOST_NAMED).map(nameOf).join(", "),
    length: one(`.levels [value="${level}"] + span`)?.textContent,
  });
}

/** One odd rating among many says little; one yes among noes says something. @param {number[]} answers */
function areAlike(answers) {
  const counts = model.choices.map((choice) => answers.filter((answer) => answer === choice).length);
  return answers.length - Math.max(...counts) <= Number(answers.length > 10 && counts.length > 2);
}

function drawThemes() {
  const rows = all("[data-items]").map((row) => {
    const items = (row.dataset.items ?? "").split(",").map(Number);
    const given = items.flatMap((item) => student.answers.get(item) ?? []);
    const mean = given.length ? sum(given) / given.length : 0;
    one(".two", row).setAttribute("width", `${(100 * mean) / Math.max(...model.choices)}%`);
    return { row: fill(row, { mean: mean ? mean.toFixed(1) : "" }), mean };
  });
  const sorted = best(rows, ({ mean }) => mean).map(({ row }) => row);
  if (rows.length) arrange(one(".bars"), sorted);
}

function returnLink() {
  const root = (page.site.publicUrl ?? page.root.href).replace(/\/$/, "");
  return `${root}/${page.site.folders[student.language]}results/#a=${page.carried.a}`;
}

function drawReturnLink() {
  one(".address").textContent = returnLink();
  const send = one("#send");
  send?.setAttribute("href", (send.dataset.address ?? "").replace("{link}", encodeURIComponent(returnLink())));
  // After the cards have been painted, which should not wait for it.
  requestAnimationFrame(() => setTimeout(() => generate(returnLink()).toCanvas(/** @type {any} */ (one(".qr")))));
}

on("click", ".put-aside, .undo", async (button) => {
  const major = Number(/** @type {HTMLElement} */ (button.closest("[data-major]")).dataset.major);
  justAside = student.aside.delete(major) ? -1 : major;
  if (justAside >= 0) student.aside.add(major);
  await draw();
  const next = one(`.majors [data-major="${major}"] :is(.undo, h3 a)`) ?? one("#more-actions a");
  next.focus({ preventScroll: true });
  next.scrollIntoView({ block: "nearest" });
});
on("click", "#more", async () => {
  page.remember({ more: 1 });
  shown = new Set();
  await draw();
  one("#later h2").focus();
});
on("click", ".copy", async () => {
  try {
    await navigator.clipboard.writeText(returnLink());
    fill(one(".keep"), { copied: true });
  } catch {
    // Browsers keep the clipboard from sites without HTTPS, and from most frames.
    getSelection()?.selectAllChildren(one(".address"));
    fill(one(".keep"), { selected: true });
  }
});
one("#share").hidden = !navigator.share;
// Closing the share sheet counts as a failure, and needs no remark.
on("click", "#share", () => navigator.share({ url: returnLink() }).catch(() => {}));

// Comparison

async function drawComparison() {
  const parts = columns ?? (await page.load("columns.json"));
  columns = parts;
  const top = wanted(await page.suggestions()).slice(0, MOST_SHOWN);
  if (!compared.size) {
    compared = new Set(top.slice(0, matchMedia("(min-width: 46rem)").matches ? 3 : 2).map(({ major }) => major));
    one("#ticks").replaceChildren(...top.map(({ major }) => copyOf("tick", { name: model.names[major] })));
  }
  for (const [at, box] of all("#ticks input").entries()) {
    box.value = String(top[at].major);
    box.checked = compared.has(top[at].major);
    box.disabled = compared.size === (box.checked ? 1 : MOST_COMPARED);
  }
  const chosen = top.filter(({ major }) => compared.has(major)).map((entry) => partFor(parts, entry));
  for (const row of all("[data-row]")) {
    row.replaceChildren(...chosen.map((column) => one(`[data-cell="${row.dataset.row}"]`, column)));
  }
  for (const heading of all(".compare [scope=rowgroup]")) heading.setAttribute("colspan", String(chosen.length || 1));
  one(".compare").hidden = !chosen.length;
}
on("change", "#ticks input", ({ value }) => {
  if (!compared.delete(Number(value))) compared.add(Number(value));
  draw();
});

await arrive(false);
one("#steps").inert = false;
