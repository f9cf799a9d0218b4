// One student's list, as Python makes it in advice/model, core/reranking and advising/reasons.py.
// A test holds the two equal. Fits are rounded to single precision where Python's are.
export const [CURIOUS, LOVE] = [1, 2];
const [STRONG, MAIN, NAMED] = [2, 3, 4]; // links
const FOCUSED_SUPPORT = 5;
const OUT_OF_REACH = 1000;
const [PARITY_CANDIDATES, PARITY_FLOOR] = [30, 0.2];
const [MOST_REASONS, SHOWN, WORTH_TELLING] = [3, 3, 0.3];
const TIE = 1e-5; // effects this close are equal
const { fround, max, min } = Math;

/** @param {number[]} values */
export const sum = (values) => values.reduce((total, value) => total + value, 0);
/** @type {(left: number[], right: number[]) => number} */
const dot = (left, right) => left.reduce((total, value, at) => total + value * right[at], 0);

/** Highest first; ties keep their order. @type {<T>(list: T[], key: (one: T) => number) => T[]} */
export function best(list, key) {
  const keyed = list.map((one) => ({ one, key: key(one) }));
  return keyed.sort((a, b) => b.key - a.key || 0).map(({ one }) => one);
}

/** @param {number[]} logits */
function softmax(logits) {
  const peak = max(...logits);
  const odds = logits.map((logit) => Math.exp(logit - peak));
  const total = sum(odds);
  return odds.map((value) => value / total);
}

/** @type {(model: Model, student: Student) => boolean} */
export function hasEnoughAnswers(model, { answers }) {
  const counted = [...answers.values()].filter((answer) => answer || !model.readsLikes);
  return counted.length >= model.fewestAnswers;
}

/**
 * Every major of the student's level, in order. It is empty if they have told too little.
 * @type {(model: Model, weights: Weights, student: Student) => Suggestion[]}
 */
export function advise(model, weights, student) {
  const { subjects } = weights;
  const level = weights.levels[student.level];
  const marked = subjects ? markedInterests(model, subjects, level, student) : [];
  const answers = hasEnoughAnswers(model, student) ? student.answers : new Map();
  if (!marked.length && !answers.size) return [];
  const { vector, answered } = encode(model, weights, answers, student.marks);
  const interests = [...answered, ...marked];
  const enjoyed = interests.filter((one) => one.enjoyed);
  const form = nearestForm(level.forms, answers, marked.length > 0);

  const logits = level.sources.map((source, at) => {
    const rated = dot(vector, weights.head[source]);
    if (!subjects) return rated + level.intercepts[at];
    const prior = form.items.length ? level.intercepts[at] : Math.log(level.shares[at]);
    const unmarked = form.subjects ? subjects.intercepts[source] : 0;
    const link = subjects.strongestLinkWeights[strongestLink(enjoyed, source)];
    return rated + prior + unmarked + link + sum(marked.map((one) => one.part(source)));
  });
  const fits = softmax(logits.map(fround)).map((chance, at) =>
    fround(chance * level.shares[at] ** (weights.popularity - 1)),
  );
  const plain = fits.map((fit, at) => ({ at, source: level.sources[at], fit, isBorrowed: false }));
  const byFit = best(weights.blend ? blended(weights.blend, fits) : plain, (one) => one.fit);

  /** @type {Candidate[]} */
  let first = [];
  if (form.offsets) {
    const marks = Array.from({ length: subjects?.count ?? 0 }, (_, at) => student.marks.get(at) ?? 0);
    const features = form.subjects ? [...(form.items.length ? vector : []), ...marks] : vector;
    const leaning = leaningOf(weights.leanings[form.offsets.leaning], features);
    const { lifts, parity = [] } = form.offsets;
    first = lifts
      ? lifted(byFit, liftable(byFit, level.terms, subjects, enjoyed), lifts, level.terms, leaning)
      : atParity(byFit, parity, leaning);
  }
  const list = [...new Set([...first, ...byFit])];
  const closestAt = list.indexOf(byFit[0]);
  const told = model.explains ? interests : [];
  return list.map((one, place) => {
    const reasons = () => reasonsFor(one.source, told, subjects ? null : list.slice(0, SHOWN));
    const fitRank = byFit.indexOf(one) + 1;
    const isLifted = place < closestAt || fitRank > max(place + 1, level.terms.places);
    return {
      major: level.majors[one.at],
      role: isLifted ? "lifted" : fitRank === 1 ? "closest" : "close",
      fitRank,
      fit: one.fit,
      reasons,
      // Some major always ranks first, so closeness takes a reason too.
      isBacked: () => reasons().some(({ link }) => !subjects || link(one.source) >= STRONG),
      against: () => dislikesAgainst(one.source, told, model),
    };
  });
}

/** @type {(model: Model, subjects: Subjects, level: Level, student: Student) => Interest[]} */
function markedInterests(model, subjects, level, { marks }) {
  const { count, head, links, namedWeight } = subjects;
  const offered = [...marks].filter(([at]) => at < count || level.sources.includes(at - count));
  offered.sort(([topic, mark], [other, otherMark]) => otherMark - mark || topic - other);
  return offered.map(([topic, answer]) => {
    /** @type {(source: number, table: number[][], named: number) => number} */
    const cell = (source, table, named) =>
      topic < count ? table[source][topic] : named * Number(source === topic - count);
    return {
      id: model.items.length + topic,
      answer,
      isMark: true,
      namesAMajor: topic >= count,
      enjoyed: true,
      isTop: false,
      part: (source) => (cell(source, head, namedWeight) * answer) / LOVE,
      link: (source) => cell(source, links, NAMED),
    };
  });
}

/**
 * @param {Model} model @param {Weights} weights
 * @param {Map<number, number>} answers @param {Map<number, number>} marks
 */
function encode(model, { centres, covariance, rarity, head, subjects }, answers, marks) {
  const [low, high] = [min(...model.choices), max(...model.choices)];
  const given = [...answers].filter(([, answer]) => answer || !rarity).sort(([a], [b]) => a - b);
  const items = given.map(([item]) => item);
  const basis = covariance && regression(covariance, items);
  const length = rarity ? Math.hypot(...items.map((item) => rarity[item])) : 1;
  const vector = centres.map(() => 0);
  /** @type {Interest[]} */
  const answered = given.map(([item, answer], at) => {
    // Enjoying an activity adds nothing to loving its subject, and half to being curious.
    const mark = (subjects && marks.get(subjects.itemSubjects[item])) ?? 0;
    const counted = answer - (max(answer - centres[item], 0) * mark) / LOVE;
    const weight = rarity ? rarity[item] / length : counted - centres[item];
    const row = basis ? basis[at] : centres.map((_, other) => Number(other === item));
    for (const other of row.keys()) vector[other] += weight * row[other];
    return {
      id: item,
      answer,
      isMark: false,
      enjoyed: counted > (low + high) / 2 && weight > 0,
      isTop: counted === high,
      part: (source) => weight * dot(row, head[source]),
      link: (source) => subjects?.itemLinks[source][item] ?? 0,
    };
  });
  return { vector, answered };
}

/** The last regression, which a changed mark leaves as it is. @type {{given?: string, rows: number[][]}} */
let solved = { rows: [] };

/**
 * Of every item on those given, by Gauss-Jordan elimination.
 * @type {(covariance: number[][], given: number[]) => number[][]}
 */
function regression(covariance, given) {
  if (solved.given === given.join()) return solved.rows;
  const rows = given.map((item) => covariance.map((row, other) => row[item] ?? covariance[item][other]));
  for (const [at, item] of given.entries()) {
    const pivot = rows[at].map((value) => value / rows[at][item]);
    for (const row of rows) {
      const factor = row[item];
      for (let column = 0; column < row.length; column++) row[column] -= factor * pivot[column];
    }
    rows[at] = pivot;
  }
  solved = { given: given.join(), rows };
  return rows;
}

/** @type {(forms: Form[], answers: Map<number, number>, isMarked: boolean) => Form} */
function nearestForm(forms, answers, isMarked) {
  const suitable = forms.filter((form) => form.subjects === isMarked);
  return best(suitable, ({ items }) => sum(items.map((item) => (answers.has(item) ? 1 : -1))))[0];
}

/** @type {(enjoyed: Interest[], source: number) => number} */
function strongestLink(enjoyed, source) {
  const strengths = enjoyed.map((one) => {
    const link = one.link(source);
    return one.isMark ? link && MAIN : link + Number(one.isTop && link === MAIN);
  });
  return max(0, ...strengths);
}

/**
 * A major fits as well as the best of its own sources, or has a share of the weakest that it borrows.
 * @type {(blend: Blended[], fits: number[]) => Candidate[]}
 */
function blended(blend, fits) {
  return blend.map(({ own, borrowed, share }, at) => {
    const [fit, lent] = [max(0, ...own.map((one) => fits[one])), share * min(...borrowed.map((one) => fits[one]))];
    const isBorrowed = borrowed.length > 0 && lent >= fit;
    const [source] = best(isBorrowed ? borrowed : own, (one) => fits[one]);
    return { at, source, fit: isBorrowed ? lent : fit, isBorrowed };
  });
}

/** @type {(leaning: Leaning, features: number[]) => number[]} */
function leaningOf({ heads, shares, axes }, features) {
  const chances = heads.flatMap(({ weights, intercepts }) =>
    softmax(weights.map((row, group) => dot(row, features) + intercepts[group])),
  );
  const excess = chances.map((chance, group) => chance / shares[group] - 1);
  return axes.map((axis) => fround(dot(axis, excess)));
}

/** @type {(byFit: Candidate[], terms: Terms) => number} */
const lastFit = (byFit, terms) => byFit[min(terms.places, byFit.length) - 1].fit;

/**
 * Whether an interest of the student's allows each of their best fits to be lifted.
 * @type {(byFit: Candidate[], terms: Terms, subjects: Subjects | null, enjoyed: Interest[]) => boolean[]}
 */
function liftable(byFit, terms, subjects, enjoyed) {
  const reached = byFit.slice(0, terms.reach);
  if (!subjects) return reached.map((one) => !one.isBorrowed);
  const marked = enjoyed.filter((one) => one.isMark);
  const isFocused = marked.length <= subjects.fewMarks || marked.some((one) => one.namesAMajor);
  const supported = reached.map(({ source, isBorrowed }) => {
    const support = sum(marked.map((one) => one.answer * one.link(source)));
    const marksSuffice = !isFocused || support >= FOCUSED_SUPPORT;
    return !isBorrowed && enjoyed.some((one) => one.link(source) >= STRONG && (marksSuffice || !one.isMark));
  });
  const last = lastFit(byFit, terms);
  const open = reached.filter(({ fit }, at) => at >= terms.keep && supported[at] && fit >= terms.fitFloor * last);
  const liftsAny = terms.liftsUnsupported && open.length < terms.places - terms.keep;
  const floor = isFocused ? subjects.focusedFloor * last : 0;
  return reached.map(({ fit, isBorrowed }, at) => (liftsAny ? !isBorrowed : supported[at]) && fit >= floor);
}

/**
 * The best fits, then those that balance the list.
 * @type {(byFit: Candidate[], allowed: boolean[], lifts: Lifts, terms: Terms, leaning: number[]) => Candidate[]}
 */
function lifted(byFit, allowed, { prices, bonuses, typicalFit }, terms, leaning) {
  const places = [...byFit.keys()].slice(terms.keep, terms.candidates);
  const winners = best(places, (place) => {
    const { at, fit } = byFit[place];
    if (fit < terms.fitFloor * lastFit(byFit, terms)) return -Infinity;
    const share = fit / typicalFit;
    const merit = terms.logMerit ? terms.logMerit * Math.log(max(share, 1e-35)) : share;
    const handicap = allowed[place] ? 0 : place < terms.places ? OUT_OF_REACH : Infinity;
    const value = fround(fround(merit - handicap) + bonuses[at]);
    return fround(value - min(dot(prices[at], leaning), 0));
  }).slice(0, terms.places - terms.keep);
  return byFit.filter((_, place) => place < terms.keep || winners.includes(place));
}

/** @type {(byFit: Candidate[], prices: number[][][], leaning: number[]) => Candidate[]} */
function atParity(byFit, prices, leaning) {
  const left = new Set(byFit.slice(0, PARITY_CANDIDATES));
  return prices.slice(0, byFit.length).map((own, rank) => {
    const offered = [...left].filter(({ fit }) => fit >= PARITY_FLOOR * byFit[rank].fit);
    const [chosen] = best(offered, ({ at, fit }) => fround(fit - dot(own[at], leaning)));
    left.delete(chosen);
    return chosen;
  });
}

/** @type {(interests: Interest[], merit: (one: Interest) => number) => Interest[]} */
function mostTelling(interests, merit) {
  const left = new Map(interests.map((one) => [one, merit(one)]));
  const told = [];
  while (told.length < MOST_REASONS) {
    const most = max(...left.values());
    const next = left.entries().find(([, value]) => value >= most - TIE && value > TIE);
    if (!next) break;
    told.push(next[0]);
    left.delete(next[0]);
  }
  return told;
}

/**
 * The things enjoyed that are linked to it or, without links, that set it apart from the top majors.
 * @type {(source: number, interests: Interest[], top: Candidate[] | null) => Interest[]}
 */
function reasonsFor(source, interests, top) {
  const enjoyed = interests.filter((one) => one.enjoyed);
  if (top) {
    const strongest = max(...enjoyed.map((one) => one.part(source)));
    return mostTelling(enjoyed, ({ part }) => {
      const usual = sum(top.map((other) => part(other.source))) / top.length;
      const setsApart = part(source) > usual + TIE && part(source) >= WORTH_TELLING * strongest - TIE;
      return setsApart || part(source) >= strongest - TIE ? part(source) : 0;
    });
  }
  const needed = enjoyed.some((one) => one.link(source) >= STRONG) ? STRONG : 1;
  return mostTelling(
    enjoyed.filter((one) => one.link(source) >= needed),
    ({ link, part }) => (link(source) === NAMED ? 1 : link(source)) + Math.tanh(part(source)) / 2,
  );
}

/** @type {(source: number, interests: Interest[], model: Model) => Interest[]} */
function dislikesAgainst(source, interests, { choices }) {
  const faint = WORTH_TELLING * max(...interests.map((one) => Math.abs(one.part(source))));
  const disliked = interests.filter((one) => !one.isMark && one.answer < sum(choices) / choices.length);
  return mostTelling(disliked, (one) => -one.part(source) - faint);
}
