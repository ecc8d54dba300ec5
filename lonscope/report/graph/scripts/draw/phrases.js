// The words for subsets and nodes.

import { answer, features, lon, namesOf, study } from "draw/study.js";
import { changes } from "logic/answer.js";
import { without } from "logic/sets.js";
import { counted, countedOptima, fixed, listed, number, signed } from "logic/words.js";

const MOST_LINES = 5;

// Each in two parts, such as "area error" and " for radius error".
export function changePhrases(columns, most = 4, [adds, drops] = ["with", "without"]) {
  const phrases = changes(columns, answer.recommended.columns, answer.swaps).map((part) => {
    const [added, dropped] = [part.added, part.dropped].map((each) => listed(namesOf(each), most));
    return added && dropped ? [added, ` for ${dropped}`] : [added ? `${adds} ${added}` : `${drops} ${dropped}`, ""];
  });
  return phrases.length > most ? [...phrases.slice(0, most - 1), ["", `and ${phrases.length - most + 1} more swaps`]] : phrases;
}

// The best configuration's values, and for any other those in which it differs.
function valueLines(node) {
  const own = namesOf(node.id ? without(node.columns, lon.optima[0].columns) : node.columns);
  return own.length > MOST_LINES ? [...own.slice(0, MOST_LINES - 1), `and ${own.length - MOST_LINES + 1} more`] : own;
}

// The optima of a raw landscape differ from the recommended subset in too much to be named by it.
export function labelLines(node) {
  if (study.isOfConfigurations && !node.isPlateau) return valueLines(node);
  if (!answer || node.isPlateau) return [];
  if (node.id === answer.recommended.id) return ["Recommended"];
  return study.isPriced ? changePhrases(node.columns).map((phrase) => phrase.join("")) : [];
}

export const labelOf = (node) => (study.isOfConfigurations && !node.isPlateau ? node.bits : labelLines(node).join("; "));

export function outline(node) {
  const size = node.isPlateau ? countedOptima(node.count) : !study.isOfConfigurations && features.length && counted(node.columns.length, "feature");
  return [number(node.fitness), size].filter(Boolean).join(", ");
}

// With the decimals that give the recommended score four digits, or the score ``beside`` it.
export const figure = (value, beside = answer.recommended.score, signDisplay = undefined) => fixed(value, beside, 4, signDisplay);
export const lead = (value, beside = undefined) => figure(value, beside, "exceptZero");
export const interval = (value, low, high, beside) => figure(value, beside) + (low === null ? "" : ` (${figure(low, beside)} to ${figure(high, beside)})`);
export const leadOf = ({ score }) => (score === null ? null : score - answer.recommended.score);

export function scoreText(subset) {
  const { score, difference, low, high, estimate } = subset;
  if (estimate !== undefined) return `about ${fixed(estimate, answer.recommended.score, Math.abs(answer.recommended.score) > 1 ? 3 : 2)} (an estimate)`;
  if (score === null) return "not measured";
  if (subset === answer.recommended) return figure(score);
  return `${figure(score)} (${low === null ? lead(leadOf(subset)) : `${lead(difference)}; ${figure(low)} to ${figure(high)}`})`;
}

export function costText({ cost }) {
  if (!answer.costs.dearest) return null;
  const more = cost - answer.recommended.cost;
  return number(cost) === number(answer.recommended.cost) ? number(cost) : `${number(cost)} (${signed(more)})`;
}

export const scoreName = () => (answer.targets ? "mean score" : answer.metric);

export function measures(subset) {
  const cost = costText(subset);
  return [`${scoreName()} ${scoreText(subset)}`, counted(subset.columns.length, "feature"), cost && `cost ${cost}`].filter(Boolean);
}
