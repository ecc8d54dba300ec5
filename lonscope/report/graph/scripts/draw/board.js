// The views that are made of text: the browser sets out their boxes, and lines are then drawn between them.

import { byId, refill, shape } from "draw/dom.js";
import { featuresBoard } from "draw/features.js";
import { state } from "draw/state.js";
import { subsetsBoard } from "draw/subsets.js";

const ARROW = { id: "arrow", refX: 7, refY: 4, markerWidth: 8, markerHeight: 8, markerUnits: "userSpaceOnUse", orient: "auto" };

export const board = () => ({ subsets: subsetsBoard, features: featuresBoard })[state.view];

// A wire has a ``className``, and a ``route`` that makes a path from the boxes of its ``parts``.
let wires = [];

function drawWires() {
  const origin = byId("wires").getBoundingClientRect();
  const boxOf = (part) => {
    const { x, y, width, height } = part.getBoundingClientRect();
    return new DOMRect(x - origin.x, y - origin.y, width, height);
  };
  const paths = wires.map(({ parts, route, className }) => shape("path", { d: route(...parts.map(boxOf)), class: className }));
  byId("wires").replaceChildren(shape("marker", ARROW, shape("polygon", { points: "0,0 8,4 0,8" })), ...paths);
}

export function showBoard() {
  wires = [];
  refill(byId("boxes"), board()?.build((wire) => wires.push(wire)) ?? []);
  drawWires();
}

new ResizeObserver(drawWires).observe(byId("sheet"));
