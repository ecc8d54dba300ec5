// The side panel: what the selected optimum, plateau, edge or pair is made of.

import { board } from "draw/board.js";
import { button, byId, element, heading, paragraph, refill } from "draw/dom.js";
import { featureDetails } from "draw/features.js";
import { actions, facts, featureList, rowList } from "draw/lists.js";
import { labelOf, outline, scoreName, scoreText } from "draw/phrases.js";
import { closePlateau, isMatch, reveal, scene, searched, select, state, togglePlateau } from "draw/state.js";
import { answer, features, isEmbedded, lon, noun, study } from "draw/study.js";
import { subsetDetails } from "draw/subsets.js";
import { sharedColumns } from "logic/network.js";
import { totalWeight } from "logic/scene.js";
import { union, without } from "logic/sets.js";
import { capitalised, countedOptima, number, percent, signed } from "logic/words.js";

const { optima, escapes, plateaus, sizedBy } = lon;

const nodeRow = (node, onclick) => ({ name: node.name, detail: outline(node), label: labelOf(node), onclick });

// The feature search narrows every list of nodes.
function nodeList(title, nodes, pick) {
  const narrowed = searched === null ? title : `${title} with “${state.query.trim()}”`;
  return rowList(narrowed, nodes.filter(isMatch), (node) => nodeRow(node, () => pick(node)));
}

function edgeLists(node) {
  const list = (title, near, far) => {
    const touching = scene.edges.filter((edge) => edge[near] === node).sort((a, b) => b.weight - a.weight);
    const toRow = (edge) => ({
      name: edge[far].name,
      detail: `${edge.kind}, weight ${edge.isPartial ? "≥ " : ""}${number(edge.weight, 4)}`,
      onclick: () => select({ edge }),
    });
    return rowList(title, touching, toRow);
  };
  return [...list("Escapes to", "from", "to"), ...list("Reached from", "to", "from")];
}

// The lists of an optimum's edges would else pass for whole.
function missingEscapes({ id, leaving, arriving }) {
  const [out, into] = ["from", "to"].map((end) => escapes.filter((escape) => escape[end] === id).length);
  if (out + into === leaving + arriving) return false;
  const some = `${number(out)} of the ${number(leaving)} escapes that leave it, and ${number(into)} of the ${number(arriving)}`;
  return paragraph(`This page holds ${some} that reach it.`);
}

function plateauWeights(plateau) {
  const weight = (end) => {
    const whole = totalWeight(lon.links.filter((link) => link[end] === plateau.id));
    return plateau.isRest ? `${number(totalWeight(scene.edges.filter((edge) => edge[end] === plateau)))} of ${number(whole)}` : whole;
  };
  return { "Weight out": weight("from"), "Weight in": weight("to") };
}

function introduction() {
  if (!optima.length) return [heading("Nothing to draw yet"), paragraph("Run the same command again to go on with the search.")];
  const marks = study.isOfConfigurations
    ? "Each mark is a configuration that no single move improves, named by how it differs from the best. Height is fitness, and similar ones stand close together."
    : features.length
    ? "Each mark is a subset that no single added or dropped feature improves. Height is fitness, and similar subsets stand close together."
    : "Each mark is a local optimum. Height is fitness, and optima that lead to the same place stand together.";
  const moves = `Drag to ${state.space === "3d" ? "turn" : "move"}, and ${isEmbedded ? "hold Ctrl and " : ""}scroll to zoom.`;
  return [
    heading("How to read this"),
    element("p", {}, `${marks} A line is an escape from one optimum to another.`),
    paragraph(`Click a mark or a line for its details, and Shift-click a second mark to compare the two. The arrow keys go from mark to mark. ${moves}`),
    study.totals.edges > escapes.length &&
      paragraph("Not every edge fits here. Each optimum keeps its heaviest improving and neutral one, and the rest of the room goes to the best optima."),
    ...nodeList("Best optima", optima.filter(scene.isShown), reveal),
  ];
}

function optimumDetails(optimum) {
  const plateau = plateaus[optimum.plateau];
  const isShared = plateau.count > 1;
  return [
    heading(optimum.name),
    labelOf(optimum) && element("p", {}, labelOf(optimum)),
    facts({
      Fitness: optimum.fitness,
      ...(study.isPriced && answer && { [capitalised(scoreName())]: scoreText(answer.known(optimum.columns)) }),
      "Standard error": optimum.error ? number(optimum.error, 2) : null,
      "Stays an optimum": typeof optimum.stays === "number" && `in ${percent(optimum.stays)} of the resamples`,
      "Neighbours evaluated": optimum.seen < 1 && `${percent(optimum.seen)}, so it is only a candidate`,
      "Optima merged in": optimum.merged ?? null,
      Id: !features.length && optimum.bits,
      Role: optimum.role !== "other" && study.roles[optimum.role],
      Plateau: study.structured && (isShared ? `${plateau.id + 1} (${countedOptima(plateau.count)})` : "on its own"),
      Funnel: optimum.funnel,
      Cluster: optimum.cluster,
      [capitalised(sizedBy)]: optimum[sizedBy],
    }),
    actions(
      optima.length > 1 && button("Compare with…", () => select({ node: optimum, comparing: true })),
      isShared && button(state.view === "compressed" ? "Close plateau" : "Show plateau", () => closePlateau(plateau)),
    ),
    ...featureList(`${capitalised(noun)}s`, optimum.columns),
    ...edgeLists(optimum),
    missingEscapes(optimum),
  ];
}

function plateauDetails(plateau) {
  const { members, count, isRest } = plateau;
  return [
    heading(plateau.name),
    isRest && paragraph("Not every escape of its members fits on this page. The weight of the others is on the edges of this box."),
    facts({
      Fitness: plateau.fitness,
      Optima: members.length < count ? `${number(count)}, of which ${number(members.length)} are on this page` : count,
      Role: plateau.role !== "other" && study.roles[plateau.role],
      Funnel: plateau.funnel,
      ...plateauWeights(plateau),
    }),
    actions(button(isRest ? "Close plateau" : "Open into its members", () => togglePlateau(plateau))),
    ...featureList("In every member", sharedColumns(plateau)),
    ...featureList("In some members", plateau.varying),
    ...nodeList("Members", members, reveal),
    ...edgeLists(plateau),
  ];
}

// What is said of a plateau holds for each of its members.
function differences(first, second, [onlySecond, onlyFirst, both]) {
  const [before, after] = [first, second].map(sharedColumns);
  const varying = union(first.varying, second.varying);
  return [
    ...featureList(onlySecond, without(after, [...before, ...varying]), "gained"),
    ...featureList(onlyFirst, without(before, [...after, ...varying]), "lost"),
    ...featureList(both, before.filter((column) => after.includes(column))),
    ...(varying.length ? featureList("Depends on the plateau's member", varying) : []),
  ];
}

const ends = (...pair) => rowList("Between", pair, (node) => nodeRow(node, () => select({ node })));

function edgeDetails({ from, to, kind, weight, isPartial }) {
  return [
    heading(`${capitalised(kind)} escape`),
    facts({ "Change in fitness": signed(to.fitness - from.fitness), Weight: isPartial ? `at least ${number(weight)}` : weight }),
    ...ends(from, to),
    ...differences(from, to, ["Gained", "Lost", "Kept"]),
  ];
}

function comparison(node, other) {
  return [
    heading("Comparison"),
    facts({ "Difference in fitness": signed(other.fitness - node.fitness) }),
    ...ends(node, other),
    ...differences(node, other, [`Only in ${other.name}`, `Only in ${node.name}`, "In both"]),
  ];
}

function details({ node, other, comparing, edge, subset, feature }) {
  if (subset) return subsetDetails(subset);
  if (feature !== undefined) return featureDetails(feature);
  if (edge) return edgeDetails(edge);
  if (other) return comparison(node, other);
  if (!comparing) return node.isPlateau ? plateauDetails(node) : optimumDetails(node);
  const others = scene.nodes.filter((candidate) => candidate !== node).reverse();
  return [
    heading(`Compare ${node.name} with…`),
    paragraph("Click another mark in the graph, or one of these."),
    ...nodeList("The best", others, (second) => select({ node, other: second })),
  ];
}

export function showPanel() {
  const close = element("button", { type: "button", className: "close", ariaLabel: "Close", onclick: () => select({}) }, "×");
  const isSelecting = Object.values(state.selection).some((part) => part !== undefined);
  const toRow = (feature) => ({ name: features[feature], detail: answer.verdictOf(feature).verdict, onclick: () => select({ feature }) });
  const matches = rowList("Matching features", (answer && searched) || [], toRow);
  refill(byId("panel"), isSelecting ? [close, ...details(state.selection)] : [...matches, ...(board()?.introduction ?? introduction)()]);
}
