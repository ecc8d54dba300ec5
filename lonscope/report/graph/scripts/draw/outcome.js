// The reply to the reader's question, in words.

import { byId, element, paragraph, refill } from "draw/dom.js";
import { changePhrases, figure, interval, lead, leadOf, measures } from "draw/phrases.js";
import { answer, features, namesOf, study } from "draw/study.js";
import { assessCommand, bestCommand } from "logic/commands.js";
import { isAsked } from "logic/questions.js";
import { capitalised, counted, listed, number } from "logic/words.js";

const MOST_NAMES = 60;
const NO_SKETCH = {
  revealing: "the rows are so few that it could give some away",
  large: "the table is too wide",
  late: "the time limit was reached",
};

function conditionText({ include, exclude, maxFeatures, maxCost }) {
  return [
    include.length > 0 && `with ${listed(namesOf(include), MOST_NAMES)}`,
    exclude.length > 0 && `without ${listed(namesOf(exclude), MOST_NAMES)}`,
    maxFeatures < Infinity && `with at most ${counted(maxFeatures, "feature")}`,
    maxCost < Infinity && `at a cost of at most ${number(maxCost)}`,
  ].filter(Boolean).join(", ");
}

function refusal({ source, needed, maxFeatures }) {
  if (source === "nothing") return "No feature is left. Tick at least one.";
  if (source === "large") return `${counted(needed.columns.length, "feature")} must be in it, and at most ${maxFeatures} may be.`;
  return source === "dear" ? `The features that must be in it cost ${number(needed.cost)}.` : "None of the stored subsets fits.";
}

// Nothing is said of a score that was not measured, nor of a mean over several targets.
function standing(subset) {
  if (subset === answer.recommended) return "Nothing changes.";
  if (subset.isGood) return "It is one of the good subsets.";
  if (subset.score === null || answer.targets || !answer.hasDifferences) return "";
  return `It loses ${-leadOf(subset) > answer.tolerance ? "more" : "no more"} than the tolerance, ${figure(answer.tolerance)}.`;
}

function origin(source, question, subset) {
  const best = element("code", {}, bestCommand(study.reference, features, question));
  const isExact = source === "climb" || (source === "amended" && subset && answer.surrogate?.isEliminated);
  if (source === "list" || isExact) {
    const how = { list: "It is from the list", climb: "This page searched for it", amended: "A subset from elimination only gains and loses what you name" }[source];
    return [paragraph(`${how}. This ${subset.score === null ? "measures it" : "gives it too"}:`), best];
  }
  const why = NO_SKETCH[answer.surrogate?.absent] ?? "the study has none";
  return [
    paragraph(`This page carries no sketch to search, as ${why}. So it answers from the list and the other stored subsets. This searches:`),
    best,
    subset?.score === null && subset.columns.length > 0 && subset.columns.length <= MOST_NAMES &&
      [paragraph("This measures the subset above:"), element("code", {}, assessCommand(study.reference, namesOf(subset.columns)))],
  ].flat();
}

export const byTarget = (subset) => answer.targets.map(({ target, score }, place) => [target, lead(subset.targets[place], score)]);

function described(opening, subset, ...sentences) {
  const names = subset.columns.length ? listed(namesOf(subset.columns), MOST_NAMES) : "no feature at all";
  const changed = changePhrases(subset.columns, 12, ["adds", "drops"]).map((phrase) => phrase.join("")).join("; ");
  const targets = changed && subset.targets && `By target: ${byTarget(subset).map((pair) => pair.join(" ")).join(", ")}.`;
  return [
    element("p", {}, `${opening}: `, element("b", {}, names), "."),
    changed && element("p", {}, `What changed: ${changed}.`),
    element("p", {}, [`${capitalised(measures(subset).join(", "))}.`, targets, ...sentences].filter(Boolean).join(" ")),
  ];
}

function parts(question, reply, unknown) {
  const { subset, source } = reply;
  const warning = unknown.length > 0 && element("p", {}, `The address names ${listed(unknown)}, which this study lacks.`);
  if (!isAsked(question)) {
    const expected = answer.expected !== null && `On new rows, expect ${interval(answer.expected, ...answer.expectedSpan)}.`;
    return [warning, ...described("Recommended", subset, expected), paragraph("Untick a feature to see the best subset left without it.")];
  }
  const condition = conditionText(question);
  if (!subset) return [warning, element("p", {}, `${capitalised(condition)}: ${refusal(reply)}`), ...(source === "amended" ? origin(source, question) : [])];
  const what = { stored: "The best stored subset", amended: "What is left" }[source] ?? "The best subset found";
  return [warning, ...described(`${what} ${condition}`, subset, standing(subset)), ...origin(source, question, subset)];
}

export const showOutcome = (question, reply, unknown) => refill(byId("outcome"), parts(question, reply, unknown));
