// Reads a model and links' codes, and writes what the app's script makes of each.
import { readFileSync } from "node:fs";
import { decode, encode } from "../../src/fairpath/web/static/app/link.js";
import { advise } from "../../src/fairpath/web/static/app/model.js";

const { model, codes, majors, names, k } = JSON.parse(readFileSync(0, "utf8"));

function open(code) {
  try {
    const student = decode(model, code);
    const list = advise(model, model.weights, student).slice(0, k);
    const cards = list.map((one) => [majors[one.major], one.role, one.reasons().map(({ id }) => names[id])]);
    return { code: encode(model, student), cards };
  } catch (error) {
    if (!error.notice) throw error;
    return error.notice;
  }
}
console.log(JSON.stringify(codes.map(open)));
