// The Subsets view: the recommended subset, and the others as a tree of their differences from it.

import { paintLine } from "draw/canvas.js";
import { button, dotted, element, heading, paragraph } from "draw/dom.js";
import { actions, factList, facts, featureList, firstOf } from "draw/lists.js";
import { byTarget } from "draw/outcome.js";
import { changePhrases, costText, figure, leadOf, measures, scoreName, scoreText } from "draw/phrases.js";
import { isSought, reveal, searched, select, state } from "draw/state.js";
import { answer, lon, namesOf, palette, study } from "draw/study.js";
import { branches } from "logic/answer.js";
import { admits, isAsked } from "logic/questions.js";
import { without } from "logic/sets.js";
import { capitalised, counted, number } from "logic/words.js";

const CARDS = 12;

const goodSubsets = () => answer.stored.filter(({ isGood }) => isGood);

// The good subsets to draw, a button for more, and the bans of the features that no good subset does without.
function cardsInView() {
  const [recommended, ...others] = goodSubsets();
  const [good, more] = firstOf("subsets", others.filter((subset) => admits(state.question, subset) && isSought(subset.columns)), CARDS);
  const staying = recommended.columns.filter((column) => others.every((subset) => subset.columns.includes(column)));
  const isBan = (subset) => !subset.isGood && subset.bans.some((column) => staying.includes(column));
  return [good, more, isAsked(state.question) || searched ? [] : answer.stored.filter(isBan)];
}

// The bar is the loss of score, as a share of ``widest``.
function subsetCard(subset, widest) {
  const isBan = !subset.isGood && without(answer.recommended.columns, subset.columns).length > 1;
  const className = subset.isGood ? "card" : "card other";
  const card = element("button", { type: "button", className, key: subset, onclick: () => select({ subset }) },
    changePhrases(subset.columns).map(([first, rest]) => element("span", {}, element("b", {}, first), rest)),
    element("span", { className: "muted" }, dotted(measures(answer.known(subset.columns)))),
    isBan && element("span", { className: "muted" }, `Found by barring ${namesOf(subset.bans).join(", or ")}`),
    leadOf(subset) < 0 && element("i", { style: `width: ${(-100 * leadOf(subset)) / widest}%` }));
  if (state.selection.subset === subset) card.ariaCurrent = "true";
  return card;
}

// Sideways where the child stands beside its parent, and else down its left margin.
function branchRoute(from, to) {
  const y = to.top + Math.min(to.height / 2, 24);
  if (to.left < from.right) return `M${from.left + 9} ${from.bottom}V${y}H${to.left}`;
  const [start, middle] = [from.top + Math.min(from.height / 2, 24), (from.right + to.left) / 2];
  return `M${from.right} ${start}C${middle} ${start} ${middle} ${y} ${to.left} ${y}`;
}

export function subsetDetails(subset) {
  const [optimum, chosen] = [lon.optima[subset.id], answer.recommended.columns];
  return [
    heading(subset.isGood ? "A good subset" : "A stored subset"),
    facts({ [capitalised(scoreName())]: scoreText(subset), Cost: costText(subset), Fitness: study.isPriced && subset.fitness }),
    optimum && actions(button(`Show ${optimum.name} in the LON`, () => reveal(optimum))),
    ...(subset.targets ? factList("Difference by target", byTarget(subset)) : []),
    ...featureList("Adds", without(subset.columns, chosen), "gained"),
    ...featureList("Does without", without(chosen, subset.columns), "lost"),
    ...featureList("Features", subset.columns),
  ];
}

export const subsetsBoard = {
  build(connect) {
    const [good, more, bans] = cardsInView();
    const widest = Math.max(answer.tolerance * 10, ...[...good, ...bans].map((subset) => -leadOf(subset)));
    const root = element("p", { className: "root" }, element("b", {}, "The recommended subset"));
    const hung = (subset, from) => {
      const to = subsetCard(subset, widest);
      connect({ parts: [from, to], route: branchRoute, className: subset.isGood ? "" : "dashed" });
      return to;
    };
    const limbs = [...branches(good, answer.recommended), ...bans.map((ban) => [ban, []])].map(([subset, children]) => {
      const card = hung(subset, root);
      return element("li", {}, card, element("div", { className: "twigs" }, children.map((child) => hung(child, card))));
    });
    return limbs.length ? [root, element("div", { className: "crown" }, element("ul", {}, limbs), more)] : [];
  },

  introduction() {
    const tolerance = answer.tolerance === null ? "" : ` of ${figure(answer.tolerance)}`;
    const interval = answer.hasDifferences ? `, and its ${answer.level} interval` : "";
    return [
      heading("How to read this"),
      element("p", {}, "Each box is a subset, named by how it differs from the recommended one. A line joins it to a subset on the way there."),
      paragraph(answer.targets
        ? "A good subset is within each target's tolerance. The scores here are the targets' mean, which does not decide that."
        : answer.hasDifferences
        ? `A good subset scores at most the tolerance${tolerance} below the recommended one.`
        : `A good subset is within the tolerance${tolerance}, or the rows cannot tell it from the best.`),
      paragraph(`In brackets is the difference from the recommended subset${interval}. These scores are a little optimistic, as the same rows chose the features.`),
      answer.surrogate?.sketches && paragraph("An estimate is read off the scores of the subsets that were measured. It can be out by more than the tolerance."),
      paragraph("The address of this page holds your question, so you can send it on with the file."),
    ];
  },

  legend() {
    const box = (label, colour, dashes = []) => ({
      label,
      paint: (context) => paintLine(context, [[-9, -5], [9, -5], [9, 5], [-9, 5], [-9, -5]].map(([x, y]) => ({ x, y })), colour, dashes),
    });
    const bar = { label: "Loss of score", paint: (context) => Object.assign(context, { fillStyle: palette.loss }).fillRect(-9, -1, 18, 3) };
    const [good, , bans] = cardsInView();
    return [
      good.length > 0 && box("Good subset", palette.good),
      bans.length > 0 && box("Best found without a feature", palette.muted, [3, 2]),
      [...good, ...bans].some((subset) => leadOf(subset) < 0) && bar,
    ].filter(Boolean);
  },

  extent() {
    const [shown, all] = [cardsInView()[0].length, goodSubsets().length - 1];
    if (!all) return "No other good subset was found.";
    const which = isAsked(state.question) ? ": only those that fit the question" : "";
    return `Showing ${shown < all ? `${number(shown)} of ` : ""}${counted(all, "other good subset")}${which}.`;
  },

  searchResult: (what) => `Only those with ${what} are shown.`,
};
