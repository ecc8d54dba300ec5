// The stage on which the LON is drawn: its size, and the pointer and keys on it, in 2D and 3D alike.

import { GUTTER } from "draw/axis.js";
import { byId } from "draw/dom.js";
import { flat } from "draw/flat.js";
import { labelOf, outline } from "draw/phrases.js";
import { space } from "draw/space.js";
import { scene, select, selectedNodes, state, togglePlateau } from "draw/state.js";
import { isEmbedded } from "draw/study.js";
import { distanceToCurve } from "logic/geometry.js";
import { lowest } from "logic/sets.js";

const REACH = 5;
// The keyboard goes from mark to mark, best first.
const STEPS = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1, PageDown: 20, PageUp: -20, End: Infinity, Home: -Infinity };

export const stage = byId("stage");
export const renderer = () => (state.space === "3d" ? space : flat);

let laidOutFor;
const stageSize = () => `${stage.clientWidth} ${stage.clientHeight}`;
export const isLaidOut = () => laidOutFor === stageSize();

export function layOut() {
  laidOutFor = stageSize();
  byId("flat").hidden = state.space !== "2d";
  byId("space").hidden = state.space !== "3d";
  // A page in a hidden frame has no size until it is shown, and nor has the stage behind a board.
  if (!stage.clientWidth) return;
  renderer().show({ width: stage.clientWidth, height: stage.clientHeight });
  renderer().paint();
}

export function bringIntoView() {
  const [node] = selectedNodes();
  if (!node || !stage.clientWidth) return;
  const { x, y } = renderer().locate(node);
  if (x < GUTTER || x > stage.clientWidth - 8 || y < 8 || y > stage.clientHeight - 8) renderer().centre(node);
}

function pointOf(event) {
  const { left, top } = stage.getBoundingClientRect();
  return { x: event.clientX - left, y: event.clientY - top };
}

// The nearest centre wins, not the topmost mark, so a small node under a large one can be picked.
export function nodeAt(point) {
  return lowest(scene.nodes, (node) => {
    const { x, y } = renderer().locate(node);
    const [dx, dy] = [Math.abs(x - point.x), Math.abs(y - point.y)];
    return dx <= node.halfWidth + 3 && dy <= node.radius + 3 ? Math.hypot(dx, dy) : Infinity;
  });
}

function edgeAt(point) {
  return lowest(scene.edges, (edge) => {
    const distance = distanceToCurve(point, edge.roundness, ...[edge.from, edge.to].map(renderer().locate));
    return distance <= REACH ? distance : Infinity;
  });
}

let pressed;
stage.addEventListener("pointerdown", (event) => (pressed = pointOf(event)), true);

stage.addEventListener("click", (event) => {
  const point = pointOf(event);
  if (Math.hypot(point.x - pressed.x, point.y - pressed.y) > REACH) return;
  const node = nodeAt(point);
  const first = state.selection.node;
  if (!node) select({ edge: edgeAt(point) });
  else if (first && first !== node && (event.shiftKey || state.selection.comparing)) select({ node: first, other: node });
  else select({ node });
});

stage.addEventListener("dblclick", (event) => togglePlateau(nodeAt(pointOf(event))));

stage.addEventListener("pointermove", (event) => {
  const point = pointOf(event);
  const node = event.buttons ? undefined : nodeAt(point);
  const tip = byId("tip");
  stage.classList.toggle("pointing", Boolean(node));
  tip.hidden = !node;
  if (!node) return;
  tip.textContent = [`${node.name}: ${outline(node)}`, labelOf(node)].filter(Boolean).join("\n");
  tip.style.left = `${Math.max(0, Math.min(point.x + 12, stage.clientWidth - tip.offsetWidth))}px`;
  tip.style.top = `${Math.min(point.y + 16, stage.clientHeight - tip.offsetHeight)}px`;
});
stage.addEventListener("pointerleave", () => (byId("tip").hidden = true));

stage.addEventListener(
  "wheel",
  (event) => {
    event.stopPropagation();
    // Inside a longer page, plain scrolling must still scroll that page.
    if (isEmbedded && !event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    renderer().zoom(Math.exp(-Math.max(-30, Math.min(30, event.deltaY)) / 150), pointOf(event));
  },
  { capture: true, passive: false },
);

stage.addEventListener("keydown", (event) => {
  const { node } = state.selection;
  if (event.key === "Enter") togglePlateau(node);
  if (!(event.key in STEPS) || !scene.nodes.length) return;
  event.preventDefault();
  const ranked = [...scene.nodes].reverse();
  select({ node: ranked[Math.max(0, Math.min(ranked.length - 1, ranked.indexOf(node) + STEPS[event.key]))] });
});

const middle = () => ({ x: stage.clientWidth / 2, y: stage.clientHeight / 2 });
// The buttons zoom towards the selection, so that it stays in sight.
const zoomBy = (factor) => renderer().zoom(factor, selectedNodes().map(renderer().locate)[0] ?? middle());
byId("zoom-in").onclick = () => zoomBy(1.6);
byId("zoom-out").onclick = () => zoomBy(1 / 1.6);
byId("zoom-fit").onclick = () => renderer().fit();

new ResizeObserver(() => isLaidOut() || requestAnimationFrame(layOut)).observe(stage);
