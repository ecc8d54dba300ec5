// The views that are made of text: the browser sets out their boxes, and lines are then drawn between them.

const BOARDS = { subsets: subsetsBoard, features: substitutesBoard };
const ARROW = { id: "arrow", refX: 7, refY: 4, markerWidth: 8, markerHeight: 8, markerUnits: "userSpaceOnUse", orient: "auto" };
const board = () => BOARDS[state.view];

function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

// A wire has a ``className``, and a ``route`` that makes a path from the boxes of its ``parts``.
let wires = [];

function drawWires() {
  const layer = byId("board").querySelector("svg");
  if (!layer) return;
  const origin = layer.getBoundingClientRect();
  const boxOf = (part) => {
    const { x, y, width, height } = part.getBoundingClientRect();
    return new DOMRect(x - origin.x, y - origin.y, width, height);
  };
  const paths = wires.map(({ parts, route, className }) => shape("path", { d: route(...parts.map(boxOf)), class: className }));
  layer.replaceChildren(shape("marker", ARROW, shape("polygon", { points: "0,0 8,4 0,8" })), ...paths);
}

function showBoard() {
  wires = [];
  const content = board()?.build((wire) => wires.push(wire));
  refill(byId("board"), [content && element("div", { className: `sheet ${state.view}` }, shape("svg", { "aria-hidden": true }), content)]);
  drawWires();
}

new ResizeObserver(drawWires).observe(byId("board"));
