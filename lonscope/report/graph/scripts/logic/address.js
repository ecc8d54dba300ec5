// What the reader has chosen, as the part of an address after its #. Features go by name.

import { sorted, without } from "logic/sets.js";

const WORDS = ["view", "space", "colour", "query"];
const LIMITS = { maxFeatures: "max-features", maxCost: "max-cost" };

// Only what differs from the ``defaults`` is written.
export function toAddress(chosen, defaults, features) {
  const { question, floor, feature, optimum } = chosen;
  return new URLSearchParams([
    ...WORDS.filter((name) => chosen[name] !== defaults[name]).map((name) => [name, chosen[name]]),
    ...["include", "exclude"].flatMap((name) => question[name].map((column) => [name, features[column]])),
    ...Object.entries(LIMITS).filter(([name]) => question[name] < Infinity).map(([name, word]) => [word, question[name]]),
    ...(floor === defaults.floor ? [] : [["floor", floor]]),
    ...(feature === undefined ? [] : [["feature", features[feature]]]),
    ...(optimum === undefined ? [] : [["optimum", optimum + 1]]),
  ]).toString();
}

// ``choices`` has the values that each of the view, the space, the colour and the floor may take.
// Names that the study lacks are returned as ``unknown``.
export function fromAddress(text, defaults, choices, features) {
  const given = new URLSearchParams(text);
  const number = (name) => (given.get(name)?.trim() ? Number(given.get(name)) : NaN);
  const choice = (name, value) => (choices[name].includes(value) ? value : defaults[name]);
  const columnsOf = (name) => sorted(new Set(given.getAll(name).map((each) => features.indexOf(each)))).filter((column) => column >= 0);
  const exclude = without(columnsOf("exclude"), choices.kept);
  return {
    ...Object.fromEntries(["view", "space", "colour"].map((name) => [name, choice(name, given.get(name))])),
    query: given.get("query") ?? "",
    floor: choice("floor", number("floor")),
    question: { include: without(columnsOf("include"), exclude), exclude, ...limitsOf(number(LIMITS.maxFeatures), number(LIMITS.maxCost)) },
    feature: columnsOf("feature")[0],
    optimum: Number.isInteger(number("optimum")) ? number("optimum") - 1 : undefined,
    unknown: [...given.getAll("include"), ...given.getAll("exclude")].filter((name) => !features.includes(name)),
  };
}

// What is no number, or too low to be a limit, sets none.
export const limitsOf = (features, cost) => ({ maxFeatures: features >= 1 ? Math.floor(features) : Infinity, maxCost: cost >= 0 ? cost : Infinity });
