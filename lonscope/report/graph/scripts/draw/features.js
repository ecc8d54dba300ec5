// The Features view: what the listed subsets put in the place of what, and each feature's verdict.

import { paintLine } from "draw/canvas.js";
import { breakable, button, dotted, element, heading, paragraph } from "draw/dom.js";
import { actions, factList, facts, firstOf, rowList } from "draw/lists.js";
import { interval, measures } from "draw/phrases.js";
import { isSought, rule, searched, select, state } from "draw/state.js";
import { answer, features, namesOf, palette } from "draw/study.js";
import { flipped, overlaps, union } from "logic/sets.js";
import { capitalised, counted, listed, number, percent } from "logic/words.js";

const [GROUPS, WAYS, MEMBERS] = [12, 6, 12];

const isRecommended = (column) => answer.recommended.columns.includes(column);
const drawnSwaps = () => answer.swaps.filter(({ isLeast }) => isLeast);
// A swap of release 1 or 2 may be of a feature that is not recommended, and was not scored.
const figuresOf = ({ dropped, added }) => (answer.hasDifferences ? measures(answer.known(flipped(answer.recommended.columns, union(dropped, added)))) : []);

function featureNode(column, detail) {
  const { verdict } = answer.verdictOf(column);
  const className = ["feature", verdict, isRecommended(column) && "chosen", searched?.includes(column) && "lit"].filter(Boolean).join(" ");
  const node = element("button", { type: "button", className, onclick: () => select({ feature: column }) },
    element("i", { style: `background: ${palette.verdicts[verdict] ?? "#fff"}` }),
    element("span", {}, breakable(features[column]), detail && element("small", {}, detail)));
  if (state.selection.feature === column) node.ariaCurrent = "true";
  return node;
}

// The features of one box go, or come, together.
function box(columns, className, figures = []) {
  const nodes = columns.map((column) => featureNode(column));
  const parts = nodes.flatMap((node, place) => (place ? [element("span", { className: "muted" }, "+"), node] : [node]));
  return element("div", { className: `box ${className}` }, parts, element("small", {}, dotted(figures)));
}

function arrowRoute(from, to) {
  const y = to.top + 14;
  return to.left < from.right ? `M${from.left + 9} ${from.bottom}V${y}H${to.left - 1}` : `M${from.right} ${from.top + 14}H${to.left - 18}V${y}H${to.left - 1}`;
}

function swapGroups(connect) {
  const swaps = drawnSwaps().filter(({ dropped, added }) => isSought([...dropped, ...added]));
  const [groups, more] = firstOf("swaps", [...Map.groupBy(swaps, ({ dropped }) => dropped.join())], GROUPS);
  const sections = groups.map(([key, all]) => {
    const [ways, further] = firstOf(key, all, WAYS);
    const from = box(all[0].dropped, "from");
    const targets = ways.map((swap) => box(swap.added, "to", figuresOf(swap)));
    for (const to of targets) connect({ parts: [from, to], route: arrowRoute, className: "arrow" });
    return element("section", { className: "swap" }, from, element("div", { className: "ways" }, targets, further));
  });
  return sections.length ? [heading("What can take whose place"), ...sections, more] : [];
}

function credibleSets() {
  const [sets, more] = firstOf("credible", answer.credible.filter(({ members }) => members.length > 1 && isSought(members)), GROUPS);
  const sections = sets.map(({ column, members, probabilities }) => {
    const [shown, further] = firstOf(`members of ${column}`, members, MEMBERS);
    const nodes = shown.map((member, place) => featureNode(member, percent(probabilities[place])));
    return element("section", { className: "group credible" }, paragraph(`The work of ${features[column]} is done by one of:`), nodes, further);
  });
  return sections.length ? [heading("Credible sets"), ...sections, more] : [];
}

export function featureDetails(column) {
  const { verdict, reason, worth, loss, loss_low, loss_high, targets } = answer.verdictOf(column);
  const good = answer.stored.filter(({ isGood }) => isGood);
  const swaps = (side) => drawnSwaps().filter((swap) => swap[side].includes(column));
  const row = (near, far, word) => (swap) => {
    const others = swap[near].filter((other) => other !== column);
    return {
      name: listed(namesOf(swap[far])),
      detail: swap[far].length > 1 && "together",
      label: [others.length > 0 && `${word} ${listed(namesOf(others))}`, figuresOf(swap).join(" · ")].filter(Boolean).join(": "),
      onclick: () => select({ feature: swap[far][0] }),
    };
  };
  const credible = answer.credible.filter(({ members }) => members.includes(column));
  const chance = ({ members, probabilities }) => `${percent(probabilities[members.indexOf(column)])}, among ${counted(members.length, "member")}`;
  return [
    heading(features[column]),
    facts({
      Verdict: verdict,
      Recommended: isRecommended(column) ? "yes" : "no",
      "Good subsets": `in ${good.filter((subset) => subset.columns.includes(column)).length} of ${good.length}`,
      ...(loss !== null && { [capitalised(worth)]: interval(loss, loss_low, loss_high) }),
    }),
    reason && element("p", { className: "reason" }, reason),
    !answer.kept.includes(column) &&
      actions(button("The best without it", () => rule(column, "exclude")), button("The best with it", () => rule(column, "include"))),
    ...(targets ? factList(`${capitalised(worth)}, by target`, answer.targets.map(({ target, score }, place) => [target, interval(...targets[place], score)])) : []),
    ...rowList("Can be replaced by", swaps("dropped"), row("dropped", "added", "Also without")),
    ...rowList("Can stand in place of", swaps("added"), row("added", "dropped", "With")),
    ...(credible.length ? factList("The chance that it is the source of what these add", credible.map((set) => [features[set.column], chance(set)])) : []),
  ];
}

const chosenInView = () => firstOf("chosen features", answer.recommended.columns.filter((column) => isSought([column])), 60);

export const featuresBoard = {
  build(connect) {
    const [chosen, more] = chosenInView();
    const nodes = chosen.map((column) => featureNode(column, answer.verdictOf(column).verdict));
    const found = (searched ?? []).filter((column) => !isRecommended(column)).slice(0, 60);
    const others = found.map((column) => featureNode(column, answer.verdictOf(column).verdict));
    const group = (title, members, ...rest) => (members.length ? [heading(title), element("section", { className: "group" }, members, ...rest)] : []);
    return [...group("Recommended", nodes, more), ...group("Not recommended", others), ...swapGroups(connect), ...credibleSets()];
  },

  introduction: () => [
    heading("How to read this"),
    element("p", {}, "An arrow is a swap that leaves a good subset. The features in one box go, or come, only together."),
    paragraph("Two swaps at once need not be good. Click a feature for its verdict, or search for one that is not here."),
    answer.credible.some(({ members }) => members.length > 1) && paragraph("A credible set tells where to look for a cause; a swap tells what scores as well."),
  ],

  legend() {
    const drawn = union(answer.recommended.columns, ...drawnSwaps().map(({ added }) => added), ...answer.credible.map(({ members }) => members));
    const dot = (verdict) => (context) => Object.assign(context, { fillStyle: palette.verdicts[verdict] }).fill(new Path2D("M-6 0a6 6 0 1 0 0-.01"));
    const verdicts = Object.keys(palette.verdicts).filter((verdict) => drawn.some((column) => answer.verdictOf(column).verdict === verdict));
    const arrow = { label: "Can be replaced by", paint: (context) => paintLine(context, [{ x: -11, y: 0 }, { x: 11, y: 0 }], palette.muted) };
    return [...verdicts.map((verdict) => ({ label: capitalised(verdict), paint: dot(verdict) })), ...(answer.swaps.length ? [arrow] : [])];
  },

  extent() {
    const replaced = answer.recommended.columns.filter((column) => answer.swaps.some(({ dropped }) => overlaps(dropped, [column])));
    return `Swaps were found for ${number(replaced.length)} of the ${counted(answer.recommended.columns.length, "recommended feature")}.`;
  },

  searchResult: (what) => `Only what has ${what} is shown.`,
};
