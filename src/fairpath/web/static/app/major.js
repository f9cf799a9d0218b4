// A major's page: how well it fits the student, and the colleges that award it.
import { best } from "./model.js";
import * as page from "./page.js";
import { holds, plain } from "./words.js";

const { all, carried, fill, model, on, one, student } = page;
const CLOSE = 0.2; // of the best fit
const COLLEGES_AT_A_TIME = 15;
const major = Number(one("#fit")?.dataset.major);

async function drawFit() {
  const own = await page.suggestions();
  const isOffered = own.some((entry) => entry.major === major);
  const list = isOffered ? own : await page.suggestions(model.levels.at(-1));
  const entry = list.find((entry) => entry.major === major);
  fill(document, { hasFit: entry, isAside: student.aside.has(major), otherLevel: entry && !isOffered });
  if (!entry) return;
  const [towards, away] = [entry.reasons(), entry.against()];
  page.listReasons(one("#towards"), towards);
  page.listReasons(one("#away"), away);
  const isClose = entry.isBacked() && entry.fit >= CLOSE * Math.max(...list.map(({ fit }) => fit));
  fill(one("#fit"), {
    rank: entry.fitRank,
    total: list.length,
    towards: towards.length,
    away: away.length,
    isClose,
    isPartial: towards.length && !isClose,
  });
}
on("click", ".undo", () => {
  student.aside.delete(major);
  page.remember();
  drawFit();
});

/** @type {[Record<number, College>, Offering[]] | undefined} */
let data;
let count = COLLEGES_AT_A_TIME;
const dollars = new Intl.NumberFormat("en-US", { style: "currency", currency: "USD", maximumFractionDigits: 0 });
/** In the page's language. @param {string | null | undefined} name */
const term = (name) => all("[data-term]").find(({ dataset }) => dataset.term === name)?.textContent;

async function drawColleges() {
  carried.in = one("#state").value;
  page.remember();
  if (!data && !carried.in && !one("#college").value) return;
  const files = ["colleges.json", one("#colleges").dataset.file ?? ""];
  data ??= /** @type {any} */ (await Promise.all(files.map((file) => page.load(file, page.root))));
  const [colleges, offerings] = data ?? [{}, []];
  const typed = plain(one("#college").value);
  const order = one("#order").value;
  const matching = offerings.filter(([id]) => {
    const [name, city, state, nicknames] = colleges[id];
    if (carried.in ? state !== carried.in : !typed) return false;
    return holds(plain(`${name} ${city} ${nicknames}`), typed) || holds(nicknames, typed.replaceAll(" ", ""));
  });
  // There is no order by pay, which says as much about whom a college admits as about the college.
  const found = best(matching, ([id, degrees]) => {
    const [, , , , , , price, finishing] = colleges[id];
    return { price: -(price ?? Infinity), finishing: finishing ?? 0 }[order] ?? degrees;
  });
  one(".colleges").replaceChildren(...found.slice(0, count).map((row) => collegeRow(colleges[row[0]], row)));
  fill(one("#colleges"), {
    found: found.length,
    noCollege: !found.length && (typed || carried.in),
    hasMore: found.length > count,
  });
}

/** @type {(college: College, offering: Offering) => HTMLElement} */
function collegeRow([name, city, state, , link, control, price, finishing], offering) {
  const [, degrees, awards, pay, paidAward, broader, pooled] = offering;
  const row = page.copyOf("college-row", {
    name,
    about: [`${city}, ${state}`, term(control), ...awards.map(term)].filter(Boolean).join(" · "),
    degrees: degrees.toLocaleString("en-US"),
    price: price === null ? "" : dollars.format(price),
    grantsExceed: (price ?? 0) < 0,
    finishing: finishing === null ? "" : `${Math.round(100 * finishing)}%`,
    pay: pay && dollars.format(pay),
    paidAward: awards.length > 1 && term(paidAward),
    broader,
    pooled,
  });
  if (link) one("a", row).setAttribute("href", link);
  return row;
}
on("input", "#colleges .finder", () => {
  count = COLLEGES_AT_A_TIME;
  drawColleges();
});
on("click", "#more-colleges", async () => {
  count += COLLEGES_AT_A_TIME;
  await drawColleges();
  all(".colleges h3")
    .at(count - COLLEGES_AT_A_TIME)
    ?.focus();
});

for (const facts of all("[data-level]")) facts.hidden = facts.dataset.level !== student.level;
page.remember();
if (one("#fit")) await drawFit();
if (one("#state") && one(`#state [value="${CSS.escape(carried.in)}"]`)) {
  one("#state").value = carried.in;
  await drawColleges();
}
