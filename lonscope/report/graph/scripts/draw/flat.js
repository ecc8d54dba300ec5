// The 2D view: vis-network draws, pans and zooms. At scale 1 its coordinates are the stage's pixels.

import { GUTTER, paintGrid, paintGutter } from "draw/axis.js";
import { byId } from "draw/dom.js";
import { paintLabels } from "draw/labels.js";
import { DASHES, isSelectedEdge, paintNode } from "draw/marks.js";
import { scene } from "draw/state.js";
import { palette, study, visOptions } from "draw/study.js";
import { ticksBetween } from "logic/geometry.js";
import { spread } from "logic/spread.js";

// The window has ``network``, ``nodes`` and ``edges``, as in every pyvis page.
const network = (window.network = new vis.Network(byId("flat"), {}, visOptions));
// vis-network makes its frame a second stop of the Tab key, at which nothing can be done.
byId("flat").firstChild.removeAttribute("tabindex");

const MARGIN = { top: 36, right: 38, bottom: 50, left: GUTTER + 12 };
let width, height, places, pending, edges;

const yOf = (fitness) => MARGIN.top + (1 - scene.heightOf(fitness)) * (height - MARGIN.top - MARGIN.bottom);
const screenY = (fitness) => network.canvasToDOM({ x: 0, y: yOf(fitness) }).y;

function ticks() {
  const [low, high] = [scene.low, scene.high].map(screenY);
  const fitnessAt = (y) => scene.low + ((y - low) / (high - low)) * (scene.high - scene.low);
  const found = scene.nodes.length ? ticksBetween(fitnessAt(height), fitnessAt(0), height / 42) : [];
  return found.map((tick) => ({ ...tick, y: screenY(tick.value) }));
}

function visNode({ node, x, y }) {
  const ctxRenderer = ({ ctx }) => {
    const pixel = 1 / network.getScale();
    const drawNode = () => {
      ctx.transform(pixel, 0, 0, pixel, x, y);
      paintNode(ctx, node);
    };
    const across = 2 * node.radius * pixel;
    return { drawNode, nodeDimensions: { width: across, height: across } };
  };
  return { id: node.key, x, y, size: node.radius, shape: "custom", ctxRenderer };
}

function visEdge(edge, pixel) {
  const { key, from, to, kind, roundness } = edge;
  const colour = palette.kinds[kind];
  return {
    id: key,
    from: from.key,
    to: to.key,
    width: edge.width * pixel,
    selectionWidth: pixel / 2,
    color: {
      color: translucent(colour, scene.opacity),
      highlight: translucent(kind === "improving" ? palette.ink : colour, Math.min(1, scene.opacity + 0.45)),
      inherit: false,
    },
    dashes: kind !== "improving" && DASHES[kind].map((length) => length * pixel),
    smooth: roundness > 0 && { enabled: true, type: "curvedCW", roundness },
    arrows: { to: { enabled: scene.edges.length <= 1500, scaleFactor: 0.3 * pixel } },
  };
}

const translucent = (colour, opacity) => colour + Math.round(opacity * 255).toString(16);

// vis-network magnifies lines along with distances; thin them again once the zooming rests.
function rescaleEdges() {
  clearTimeout(pending);
  pending = setTimeout(() => edges.update(scene.edges.map((edge) => visEdge(edge, 1 / network.getScale()))), 150);
}

const inPixels = (paint) => (context) => {
  if (!places) return;
  context.save();
  const density = context.canvas.width / width;
  context.setTransform(density, 0, 0, density, 0, 0);
  paint(context);
  context.restore();
};
const betaY = () => (study.beta === null ? null : screenY(study.beta));
network.on("beforeDrawing", inPixels((context) => paintGrid(context, ticks(), betaY(), width)));
network.on("afterDrawing", inPixels((context) => {
  paintLabels(context, flat.locate, width, height);
  paintGutter(context, ticks(), betaY(), height);
}));
network.on("zoom", rescaleEdges);

const home = () => network.moveTo({ position: { x: width / 2, y: height / 2 }, scale: 1 });

export const flat = {
  canvas: () => byId("flat").querySelector("canvas"),
  locate: (node) => network.canvasToDOM(places.get(node)),

  show(stage) {
    // New data makes vis-network refit, which would lose the reader's place.
    const camera = places && stage.width === width && { position: network.getViewPosition(), scale: network.getScale() };
    ({ width, height } = stage);
    clearTimeout(pending);
    const [left, right] = [MARGIN.left, width - MARGIN.right];
    const xs = scene.nodes.map((node) => node.x);
    const [least, span] = [Math.min(...xs), Math.max(...xs) - Math.min(...xs)];
    const xOf = (node) => left + 20 + (span ? (node.x - least) / span : 0.5) * (right - left - 40);
    places = new Map(scene.nodes.map((node) => [node, { node, x: xOf(node), y: yOf(node.fitness) }]));
    spread(places.values(), left, right);
    // Long arcs are flatter, so that all rise about as high.
    for (const edge of scene.edges) {
      const [from, to] = [places.get(edge.from), places.get(edge.to)];
      edge.roundness &&= Math.min(0.6, 36 / Math.hypot(to.x - from.x, to.y - from.y));
    }
    const nodes = new vis.DataSet([...places.values()].map(visNode));
    edges = new vis.DataSet(scene.edges.map((edge) => visEdge(edge, 1 / (camera?.scale ?? 1))));
    network.setSize(`${width}px`, `${height}px`);
    network.setOptions({ interaction: { hideEdgesOnDrag: scene.edges.length > 1500 } });
    network.setData({ nodes, edges });
    Object.assign(window, { nodes, edges });
    if (camera && camera.scale !== 1) network.moveTo(camera);
    else home();
  },

  paint() {
    network.selectEdges(scene.edges.filter(isSelectedEdge).map((edge) => edge.key));
    network.redraw();
  },

  zoom(factor, point) {
    const scale = Math.max(0.5, Math.min(200, network.getScale() * factor));
    const offset = { x: point.x - width / 2, y: point.y - height / 2 };
    network.moveTo({ position: network.DOMtoCanvas(point), offset, scale });
    rescaleEdges();
  },

  centre: (node) => network.moveTo({ position: places.get(node) }),

  fit() {
    const wasZoomed = network.getScale() !== 1;
    home();
    if (wasZoomed) rescaleEdges();
  },
};
