// The data that Python gives the script (student/model_data.py, search_data.py and files.py), and
// the script's own. Items, topics, majors and sources go by their positions in the whole model.

interface Model {
  fingerprint: string;
  items: string[];
  choices: number[];
  orders: Order[];
  majors: string[]; // as the API names them; empty beside weights
  majorHashes: string[][]; // of its name, then of its other names
  topicHashes: string[];
  unserved: number[]; // the subjects that no major of the college is about
  firstAbsent: number; // the topics from here on are majors that the college lacks
  elsewhere: Record<string, Record<number, { level: string; topics: number[] }>>; // by level and topic
  levels: string[]; // the default first, and the widest last
  places: number;
  keep: number;
  fewestAnswers: number;
  readsLikes: boolean;
  explains: boolean;
  weights: Weights | null; // without them, the server's API makes the list
  // These are in the page's language.
  names: string[];
  interestTexts: string[]; // the items, then the topics
  choiceTexts: string[];
}

interface Order {
  mark: string;
  items: number[];
  pages: { from: number; to: number; total: number }[];
}

interface Weights {
  centres: number[];
  covariance: number[][] | null; // its lower triangle
  rarity: number[] | null;
  head: number[][]; // (sources, items)
  popularity: number;
  subjects: Subjects | null;
  blend: Blended[] | null; // for each major
  leanings: Leaning[];
  levels: Record<string, Level>;
}

interface Subjects {
  count: number; // the topics after these are the sources
  head: number[][]; // (sources, subjects)
  intercepts: number[];
  namedWeight: number;
  strongestLinkWeights: number[];
  fewMarks: number;
  focusedFloor: number;
  links: number[][]; // (sources, subjects)
  itemLinks: number[][]; // (sources, items)
  itemSubjects: number[];
}

/** Its arrays follow its own `majors` and `sources`. */
interface Level {
  majors: number[];
  sources: number[];
  intercepts: number[];
  shares: number[];
  terms: Terms;
  forms: Form[];
}

interface Terms {
  keep: number;
  places: number;
  fitFloor: number;
  reach: number;
  candidates: number;
  logMerit: number;
  liftsUnsupported: boolean;
}

interface Form {
  items: number[];
  subjects: boolean;
  offsets: Offsets | null;
}

interface Leaning {
  heads: { weights: number[][]; intercepts: number[] }[];
  shares: number[];
  axes: number[][];
}

interface Offsets {
  leaning: number;
  lifts?: Lifts;
  parity?: number[][][]; // (ranks, majors, axes)
}

interface Lifts {
  prices: number[][]; // (majors, axes)
  bonuses: number[];
  typicalFit: number;
}

/** All that a return link holds. */
interface Student {
  order: Order;
  answers: Map<number, number>;
  marks: Map<number, number>;
  aside: Set<number>;
  level: string;
  language: string;
  fromAnotherModel?: boolean;
  renamed?: number[]; // majors that they put aside under another name
}

/** An answer or a mark, with its part in each source's logit and its link to each source. */
interface Interest {
  id: number; // a position in `interestTexts`
  answer: number;
  isMark: boolean;
  namesAMajor?: boolean;
  enjoyed: boolean;
  isTop: boolean;
  part(source: number): number;
  link(source: number): number;
}

interface Candidate {
  at: number; // among the level's majors
  source: number;
  fit: number;
  isBorrowed: boolean;
}

interface Suggestion {
  major: number;
  role: string;
  fitRank: number;
  fit: number;
  reasons(): Interest[];
  isBacked(): boolean;
  against(): Interest[];
}

interface Parts {
  levels: Record<string, number[]>; // each major's position in `html`
  html: string[];
}

interface Meaning {
  marks: [topic: number, mark: number][];
  majors: number[];
}

interface Word extends Meaning {
  phrase: string;
  content: string[]; // its plain words, without the small ones
}

interface Words {
  words: [phrase: string, meaning: number][];
  meanings: Meaning[];
  grammar: Record<"small" | "filler" | "conjunctions" | "negations" | "verdicts", string[]>;
}

/** Some typed text, and the phrase that it plainly is, if any. */
interface Part {
  text: string;
  word?: Word;
  isDisowned?: boolean;
}

type College = [
  name: string,
  city: string,
  state: string,
  nicknames: string,
  link: string | null,
  control: string | null,
  price: number | null,
  finishing: number | null,
];

type Offering = [
  college: number,
  degrees: number,
  awards: string[],
  pay?: number,
  paidAward?: string,
  broader?: boolean,
  pooled?: boolean,
];

interface Blended {
  own: number[]; // sources
  borrowed: number[];
  share: number;
}
