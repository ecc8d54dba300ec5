// What the reader can do, and the start of the page.

const form = byId("controls");
const controls = form.elements;

// After a change in how things look.
function repaint() {
  showBoard();
  showLegend();
  showPanel();
  if (!board()) renderer().paint();
}

// After a change in which things there are.
function rebuild() {
  buildScene();
  const { edge } = state.selection;
  if (edge) state.selection = { edge: scene.edges.find(({ key }) => key === edge.key) };
  if (!selectedNodes().every((node) => scene.nodes.includes(node))) state.selection = {};
  document.body.classList.toggle("on-board", Boolean(board()));
  document.body.dataset.view = controls.view.value = state.view;
  controls.floor.value = levels.indexOf(state.floor);
  controls.space.value = state.space;
  controls.threshold.value = levels.length ? `${study.minimise ? "≤" : "≥"} ${number(state.floor)}` : "";
  byId("flat").hidden = state.space !== "2d";
  byId("space").hidden = state.space !== "3d";
  // The legend takes its room first, and the stage has what is left.
  showLegend();
  layOut();
}

let laidOutFor;
const stageSize = () => `${stage.clientWidth} ${stage.clientHeight}`;

function layOut() {
  laidOutFor = stageSize();
  // A page in a hidden frame has no size until it is shown.
  if (!stage.clientWidth) return;
  renderer().show({ width: stage.clientWidth, height: stage.clientHeight });
  repaint();
}

function select(selection) {
  state.selection = selection;
  repaint();
  bringIntoView();
}

function bringIntoView() {
  byId("panel").scrollTop = 0;
  const [node] = selectedNodes();
  if (node) {
    const { x, y } = renderer().locate(node);
    const isInside = x > GUTTER && x < stage.clientWidth - 8 && y > 8 && y < stage.clientHeight - 8;
    if (!isInside) renderer().centre(node);
  }
  const box = byId("board").querySelector("[aria-current]");
  const isCovering = getComputedStyle(byId("panel")).position === "fixed";
  for (const part of isCovering ? [window.frameElement, box ?? stage] : [box]) part?.scrollIntoView({ block: "nearest" });
}

function change(changes) {
  Object.assign(state, changes);
  rebuild();
  bringIntoView();
}

// Selects an optimum, whatever hides it: the board, the slider or a closed plateau.
function reveal(optimum) {
  const selection = { node: optimum };
  if (!board() && scene.nodes.includes(optimum)) return select(selection);
  if (nodeOf(optimum) !== optimum) state.opened.add(plateaus[optimum.plateau]);
  change({ selection, view: board() ? "lon" : state.view, floor: isShown(optimum) ? state.floor : levels[0] });
}

function closePlateau(plateau) {
  state.opened.delete(plateau);
  change({ view: "compressed", selection: { node: plateau } });
}

function togglePlateau(node) {
  if (!node || state.view !== "compressed") return;
  const plateau = plateaus[node.members[0].plateau];
  if (state.opened.has(plateau)) closePlateau(plateau);
  else if (node.isPlateau) reveal(node.members[0]);
}

function search(query) {
  controls.feature.value = query;
  state.searched = matchingColumns(query);
  repaint();
}

function untick(chosen) {
  state.unticked = new Set(chosen);
  change({ view: "subsets", selection: {} });
  document.querySelector(".outcome")?.scrollIntoView({ block: "nearest" });
}

form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("input", ({ target: { name, value } }) => {
  if (name === "feature") return search(value);
  if (name === "view" && (board() || value in BOARDS)) state.selection = {};
  state[name] = name === "floor" ? levels[value] : value;
  if (name === "colour") repaint();
  else rebuild();
  if (name === "floor" && state.space === "2d") flat.fit();
});
controls.save.onclick = savePicture;

const middle = () => ({ x: stage.clientWidth / 2, y: stage.clientHeight / 2 });
// The buttons zoom towards the selection, so that it stays in sight.
const zoomBy = (factor) => renderer().zoom(factor, selectedNodes().map(renderer().locate)[0] ?? middle());
byId("zoom-in").onclick = () => zoomBy(1.6);
byId("zoom-out").onclick = () => zoomBy(1 / 1.6);
byId("zoom-fit").onclick = () => renderer().fit();

document.body.classList.toggle("embedded", embedded);
if (answer) byId("recommended").append(...recommendation());
byId("features").append(...study.features.map((value) => element("option", { value })));
controls.feature.hidden = !study.features.length;
Object.assign(controls.floor, { max: Math.max(0, levels.length - 1), disabled: levels.length < 2 });
form.querySelector("[value=compressed]").disabled = !study.structured;
for (const group of ["cluster", "funnel"]) {
  form.querySelector(`[value=${group}]`).disabled = optima.every((optimum) => optimum[group] === null);
}
rebuild();
new ResizeObserver(() => stageSize() !== laidOutFor && requestAnimationFrame(layOut)).observe(stage);
