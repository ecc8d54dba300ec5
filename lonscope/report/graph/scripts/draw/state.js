// What the reader has chosen to see, and the ways to change it.

import { features, lon, study } from "draw/study.js";
import { NO_QUESTION } from "logic/questions.js";
import { sceneOf } from "logic/scene.js";
import { matchingColumns } from "logic/search.js";
import { overlaps, union, without } from "logic/sets.js";

export const DEFAULTS = {
  view: study.view === "3d" ? "lon" : study.view,
  space: study.view === "3d" ? "3d" : "2d",
  colour: "role",
  floor: lon.levels[0],
  query: "",
  question: NO_QUESTION,
  opened: [],
  // By title, the lengths of the lists that the reader has asked to see more of.
  lengths: new Map(),
  // One of {}, {node}, {node, comparing}, {node, other}, {edge}, {subset} and {feature}.
  selection: {},
};

export const state = { ...DEFAULTS };
export let scene = sceneOf(lon, state);
// The columns that match the query, or null without one.
export let searched = null;

const listeners = [];
// A listener learns what has changed, which is the ``scene`` too if that has other nodes or edges.
export const onChange = (listener) => listeners.push(listener);

export function change(changes) {
  Object.assign(state, changes);
  searched = matchingColumns(features, state.query);
  if (["view", "space", "floor", "opened"].some((name) => name in changes)) {
    changes = { ...changes, scene: (scene = sceneOf(lon, state)) };
    const { edge } = state.selection;
    if (edge) state.selection = { edge: scene.edges.find(({ key }) => key === edge.key) };
    if (!selectedNodes().every((node) => scene.nodes.includes(node))) state.selection = {};
  }
  for (const listener of listeners) listener(changes);
}

// Whether the view is made of text, and so is not on the stage.
export const isOnBoard = (view = state.view) => view === "subsets" || view === "features";
export const isSought = (columns) => searched === null || overlaps(columns, searched);
export const isMatch = (node) => searched === null || isSought([...node.members[0].columns, ...node.varying]);
export const select = (selection) => change({ selection });

export function selectedNodes() {
  const { node, other, edge } = state.selection;
  return edge ? [edge.from, edge.to] : [node, other].filter(Boolean);
}

// Selects an optimum, whatever hides it: the board, the slider or a closed plateau.
export function reveal(optimum) {
  const selection = { node: optimum };
  if (!isOnBoard() && scene.nodes.includes(optimum)) return select(selection);
  const opened = scene.nodeOf(optimum) === optimum ? state.opened : [...state.opened, lon.plateaus[optimum.plateau]];
  change({ selection, opened, view: isOnBoard() ? "lon" : state.view, floor: scene.isShown(optimum) ? state.floor : lon.levels[0] });
}

export const closePlateau = (plateau) => change({ opened: without(state.opened, [plateau]), view: "compressed", selection: { node: plateau } });

export function togglePlateau(node) {
  if (!node || state.view !== "compressed") return;
  const plateau = lon.plateaus[node.members[0].plateau];
  if (state.opened.includes(plateau)) closePlateau(plateau);
  else if (node.isPlateau) reveal(node.members[0]);
}

export function ask(changes) {
  change({ question: { ...state.question, ...changes }, selection: {}, ...(state.view !== "subsets" && { view: "subsets" }) });
}

// ``role`` is "include" or "exclude", or neither for a feature that is to be free again.
export function rule(column, role) {
  const amended = (name) => [name, name === role ? union(state.question[name], [column]) : without(state.question[name], [column])];
  ask(Object.fromEntries(["include", "exclude"].map(amended)));
}
