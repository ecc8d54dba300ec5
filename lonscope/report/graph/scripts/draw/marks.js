// How a node and an edge look. Shapes and dashes repeat what the colours say.

import { isMatch, scene, searched, selectedNodes, state } from "draw/state.js";
import { palette, study } from "draw/study.js";
import { bend } from "logic/geometry.js";

export const DASHES = { improving: [], neutral: [6, 3], deteriorating: [2, 3] };

const OUTLINES = {
  global: [[0, -1.35], [1.2, 0], [0, 1.35], [-1.2, 0]],
  sink: [[-1.15, -0.8], [1.15, -0.8], [0, 1.2]],
};

export const groupColour = (group) => palette.series[group - 1] ?? (group ? palette.roles.other : "#fff");

// ``share`` runs from the worst fitness shown to the best.
function rampColour(share) {
  const position = share * (palette.ramp.length - 1);
  const stop = Math.min(Math.floor(position), palette.ramp.length - 2);
  const channel = (offset) => {
    const [from, to] = [stop, stop + 1].map((at) => parseInt(palette.ramp[at].slice(offset, offset + 2), 16));
    return Math.round(from + (to - from) * (position - stop));
  };
  return `rgb(${[1, 3, 5].map(channel)})`;
}

export const fitnessColour = (height) => rampColour(study.minimise ? 1 - height : height);

function nodeColour(node) {
  if (node.isRest) return "#fff";
  if (state.colour === "role") return palette.roles[node.role];
  if (state.colour === "fitness") return fitnessColour(scene.heightOf(node.fitness));
  return groupColour(node[state.colour]);
}

function traceNode(context, { role, radius, halfWidth, isPlateau }, grow = 0) {
  const reach = radius + grow;
  context.beginPath();
  if (isPlateau) context.rect(-halfWidth - grow, -reach, 2 * (halfWidth + grow), 2 * reach);
  else if (role === "other") context.arc(0, 0, reach, 0, 2 * Math.PI);
  else for (const [x, y] of OUTLINES[role]) context.lineTo(x * reach, y * reach);
  context.closePath();
}

export function paintShape(context, node, colour) {
  traceNode(context, node);
  context.fillStyle = colour;
  context.fill();
  context.lineWidth = 0.75;
  context.strokeStyle = "rgba(28, 36, 48, 0.7)";
  context.stroke();
}

// Paints at the origin, in screen pixels.
export function paintNode(context, node) {
  const isLit = searched !== null && isMatch(node);
  context.globalAlpha = searched === null || isLit ? 1 : 0.15;
  if (isLit) {
    traceNode(context, node, 3);
    context.fillStyle = "#ffe14d";
    context.fill();
  }
  paintShape(context, node, nodeColour(node));
  context.globalAlpha = 1;
  if (!selectedNodes().includes(node)) return;
  traceNode(context, node, 4);
  context.lineWidth = 2;
  context.strokeStyle = palette.ink;
  context.stroke();
}

export function isSelectedEdge({ key, from, to }) {
  const { node, other, edge } = state.selection;
  return edge ? edge.key === key : !other && (from === node || to === node);
}

export function paintEdge(context, { kind, width, roundness = 0 }, from, to) {
  const via = bend(roundness, from, to);
  context.beginPath();
  context.moveTo(from.x, from.y);
  context.quadraticCurveTo(via.x, via.y, to.x, to.y);
  context.setLineDash(DASHES[kind]);
  context.lineWidth = width;
  context.strokeStyle = palette.kinds[kind];
  context.stroke();
  context.setLineDash([]);
}
