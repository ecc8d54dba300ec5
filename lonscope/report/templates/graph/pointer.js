// Pointing, clicking and scrolling on the stage, in 2D and 3D alike.

const stage = byId("stage");
const REACH = 5;

function pointOf(event) {
  const { left, top } = stage.getBoundingClientRect();
  return { x: event.clientX - left, y: event.clientY - top };
}

// The item at the least distance, if any has a finite one.
function nearest(items, distanceTo) {
  let [found, least] = [undefined, Infinity];
  for (const item of items) {
    const distance = distanceTo(item);
    if (distance < least) [found, least] = [item, distance];
  }
  return found;
}

// The nearest centre wins, not the topmost mark, so a small node under a large one can be picked.
function nodeAt(point) {
  return nearest(scene.nodes, (node) => {
    const { x, y } = renderer().locate(node);
    const [dx, dy] = [Math.abs(x - point.x), Math.abs(y - point.y)];
    return dx <= node.halfWidth + 3 && dy <= node.radius + 3 ? Math.hypot(dx, dy) : Infinity;
  });
}

function distanceToSegment(point, from, to) {
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  const along = ((point.x - from.x) * dx + (point.y - from.y) * dy) / (dx * dx + dy * dy || 1);
  const share = Math.max(0, Math.min(1, along));
  return Math.hypot(from.x + share * dx - point.x, from.y + share * dy - point.y);
}

function edgeAt(point) {
  return nearest(scene.edges, (edge) => {
    const [from, to] = [edge.from, edge.to].map(renderer().locate);
    const via = bend(edge.roundness, from, to);
    const along = (t, axis) => (1 - t) ** 2 * from[axis] + 2 * t * (1 - t) * via[axis] + t ** 2 * to[axis];
    const stops = edge.roundness ? [0, 0.2, 0.4, 0.6, 0.8, 1] : [0, 1];
    const points = stops.map((t) => ({ x: along(t, "x"), y: along(t, "y") }));
    const distance = Math.min(...points.slice(1).map((end, index) => distanceToSegment(point, points[index], end)));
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
    if (embedded && !event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    renderer().zoom(Math.exp(-Math.max(-30, Math.min(30, event.deltaY)) / 150), pointOf(event));
  },
  { capture: true, passive: false },
);
