// The 3D view: a parallel projection, with fitness as height. Dragging turns it.

import { GUTTER, paintAxisTitle } from "draw/axis.js";
import { paintLine, paintText, sharpContext } from "draw/canvas.js";
import { byId } from "draw/dom.js";
import { paintLabels } from "draw/labels.js";
import { isSelectedEdge, paintEdge, paintNode } from "draw/marks.js";
import { scene } from "draw/state.js";
import { palette } from "draw/study.js";
import { ticksBetween } from "logic/geometry.js";

const HOME = { turn: -0.55, tilt: 0.32, scale: 1, x: 0, y: 0 };
const CORNERS = [[0, 0], [1, 0], [1, 1], [0, 1]];
const canvas = byId("space");
let camera = { ...HOME };
let width, height, grounds;

function project(x, depth, fitness) {
  const [sin, cos] = [Math.sin(camera.turn), Math.cos(camera.turn)];
  const across = (x - 0.5) * cos - (depth - 0.5) * sin;
  const away = (x - 0.5) * sin + (depth - 0.5) * cos;
  const up = (scene.heightOf(fitness) - 0.5) * Math.cos(camera.tilt) + away * Math.sin(camera.tilt);
  return {
    x: (width + GUTTER / 2) / 2 + camera.x + across * camera.scale * Math.min(0.6 * width - GUTTER, 1.3 * height),
    y: height / 2 + camera.y - up * camera.scale * height * 0.66,
    away,
  };
}

const locate = (node) => project(...grounds.get(node), node.fitness);

// Optima that the projection puts in one spot are set out in a sunflower around it.
function placeOnGround() {
  const crowds = new Map();
  return new Map([...scene.nodes].reverse().map((node) => {
    const spot = [node.x, node.depth, scene.heightOf(node.fitness)].map((value) => Math.round(value * 50)).join();
    const rank = crowds.get(spot) ?? 0;
    crowds.set(spot, rank + 1);
    const reach = 0.014 * Math.sqrt(rank);
    return [node, [node.x + reach * Math.cos(2.4 * rank), node.depth + reach * Math.sin(2.4 * rank)]];
  }));
}

// The floor and the two far walls, which carry the axis.
function paintRoom(context) {
  const floor = CORNERS.map((corner) => project(...corner, scene.low));
  const nearest = floor.indexOf(floor.reduce((a, b) => (b.away < a.away ? b : a)));
  const far = [1, 2, 3].map((step) => CORNERS[(nearest + step) % 4]);
  const level = (fitness) => far.map((corner) => project(...corner, fitness));
  paintLine(context, [...floor, floor[0]], "#c6cdd6");
  context.fillStyle = "#f5f7f9";
  context.fill();
  for (const corner of far) {
    paintLine(context, [scene.low, scene.high].map((fitness) => project(...corner, fitness)), "#c6cdd6");
  }
  const rise = level(scene.low)[0].y - level(scene.high)[0].y;
  for (const { value, label } of ticksBetween(scene.low, scene.high, rise / 45)) {
    const points = level(value);
    paintLine(context, points, palette.rule);
    const { x, y } = points.reduce((a, b) => (b.x < a.x ? b : a));
    paintText(context, label, x - 8, y, "right");
  }
  paintAxisTitle(context, height);
}

function paint() {
  const context = sharpContext(canvas, width, height);
  const places = new Map(scene.nodes.map((node) => [node, locate(node)]));
  paintRoom(context);
  for (const edge of scene.edges) {
    const isSelected = isSelectedEdge(edge);
    context.globalAlpha = isSelected ? 1 : scene.opacity;
    paintEdge(context, { ...edge, width: edge.width + isSelected }, places.get(edge.from), places.get(edge.to));
  }
  for (const [node, { x, y }] of [...places].sort(([, a], [, b]) => b.away - a.away)) {
    context.save();
    context.translate(x, y);
    paintNode(context, node);
    context.restore();
  }
  paintLabels(context, locate, width, height);
}

let last;
canvas.addEventListener("pointerdown", (event) => {
  canvas.setPointerCapture(event.pointerId);
  last = event;
});
canvas.addEventListener("pointermove", (event) => {
  if (!canvas.hasPointerCapture(event.pointerId)) return;
  camera.turn += (event.clientX - last.clientX) / 200;
  camera.tilt = Math.max(0, Math.min(1.3, camera.tilt + (event.clientY - last.clientY) / 200));
  last = event;
  paint();
});

export const space = {
  canvas: () => canvas,
  locate,
  paint,

  show(stage) {
    ({ width, height } = stage);
    grounds = placeOnGround();
  },

  zoom(factor, point) {
    const scale = Math.max(0.5, Math.min(50, camera.scale * factor));
    const centre = project(0.5, 0.5, (scene.low + scene.high) / 2);
    for (const axis of "xy") camera[axis] += (point[axis] - centre[axis]) * (1 - scale / camera.scale);
    camera.scale = scale;
    paint();
  },

  centre(node) {
    const { x, y } = locate(node);
    Object.assign(camera, { x: camera.x + width / 2 - x, y: camera.y + height / 2 - y });
    paint();
  },

  fit() {
    camera = { ...HOME };
    paint();
  },
};
