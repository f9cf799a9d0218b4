// The code in a return link. advice/advising/return_link.py describes it, and a test holds the two equal.
const [PRIME, CHECK_WIDTH] = [1679609n, 4];
const MIDDLE = "(?<answers>[0-9a-y]+)z(?<language>[0-9a-y]*)z(?<majors>(?:[0-9a-y]{6})*)";
const TOPICS = "z(?<level>[0a-y])(?<topics>(?:[12][0-9a-y]{4})*)";
const FORMATS = [
  RegExp(`^3(?<mark>[0-9a-f]{4})(?<model>[0-9a-y]{4})${MIDDLE}${TOPICS}[0-9a-z]{4}$`),
  RegExp(`^2(?<mark>[0-9a-f]{4})${MIDDLE}[0-9a-z]{4}$`),
  /^(?<letters>[0a-zA-Z]*)-(?<mark>[0-9a-f]{4})$/,
];

export class LinkError extends Error {
  notice = this.message; // which of the page's notices explains it
}

/** @type {(digits: number[], base: number) => bigint} */
const fromDigits = (digits, base) => digits.reduce((all, one) => all * BigInt(base) + BigInt(one), 0n);
/** @type {(text: string, base: number) => bigint} */
const parse = (text, base) => [...text].reduce((all, one) => all * BigInt(base) + BigInt(parseInt(one, base)), 0n);

/** The lowest comes first. @type {(number: bigint, base: number) => number[]} */
function toDigits(number, base) {
  const digits = [];
  for (let left = number; left; left /= BigInt(base)) digits.push(Number(left % BigInt(base)));
  return digits;
}

/** @type {(model: Model) => Student} */
export function newcomer({ orders: [order], levels: [level] }) {
  return { order, answers: new Map(), marks: new Map(), aside: new Set(), level, language: "" };
}

/** @type {(model: Model, student: Student) => string} */
export function encode(model, { order, answers, marks, aside, level, language }) {
  const digits = order.items.map((item) => model.choices.indexOf(answers.get(item) ?? NaN) + 1);
  const topics = model.topicHashes.map((hash, at) => (marks.has(at) ? marks.get(at) + hash : ""));
  const fields = [
    fromDigits(digits.reverse(), model.choices.length + 1).toString(35),
    language && fromDigits([...new TextEncoder().encode(language)], 256).toString(35),
    [...aside].flatMap((major) => model.majorHashes[major]).join(""),
    level[0] + topics.join(""),
  ].join("z");
  const body = `3${order.mark}${model.fingerprint}${fields.length % 2 ? "" : "0"}${fields}`;
  const check = (PRIME - (parse(body + "0".repeat(CHECK_WIDTH), 36) % PRIME)) % PRIME;
  return body + check.toString(36).padStart(CHECK_WIDTH, "0");
}

/** @type {(model: Model, text: string) => Student} */
export function decode(model, text) {
  const code = text.replace(/[.,;:!?)\]}>"'”’»\s]+$/, ""); // what a sentence may leave at its end
  const parts = FORMATS.map((format) => format.exec(code)?.groups).find(Boolean);
  const isChecked = parts?.letters === undefined;
  if (!parts || (isChecked && (code.length % 2 || parse(code, 36) % PRIME))) throw new LinkError("damaged");
  const order = model.orders.find(({ mark }) => mark === parts.mark);
  if (!order) throw new LinkError("otherQuestions");
  const digits = isChecked
    ? toDigits(parse(parts.answers, 35), model.choices.length + 1)
    : [...parts.letters].map((letter) => "0abcdefghijklmnopqrstuvwxyz".indexOf(letter));
  const areChoices = digits.every((digit) => digit >= 0 && digit <= model.choices.length);
  if (digits.length > order.items.length || !areChoices) throw new LinkError("damaged");

  const student = { ...newcomer(model), order };
  for (const [at, digit] of digits.entries()) {
    if (digit) student.answers.set(order.items[at], model.choices[digit - 1]);
  }
  const hashes = [...(parts.majors?.match(/.{6}/g) ?? [])];
  for (const hash of hashes) student.aside.add(model.majorHashes.findIndex((names) => names.includes(hash)));
  for (const marked of parts.topics?.match(/.{5}/g) ?? []) {
    student.marks.set(model.topicHashes.indexOf(marked.slice(1)), Number(marked[0]));
  }
  // Names that this model lacks are forgotten.
  student.aside.delete(-1);
  student.marks.delete(-1);
  student.level = model.levels.find((name) => name[0] === parts.level) ?? student.level;
  student.language = String.fromCharCode(...toDigits(parse(parts.language ?? "", 35), 256).reverse());
  student.fromAnotherModel = parts.model ? parts.model !== model.fingerprint : model.topicHashes.length > 0;
  student.renamed = [...student.aside].filter((major) => !hashes.includes(model.majorHashes[major][0]));
  return student;
}
