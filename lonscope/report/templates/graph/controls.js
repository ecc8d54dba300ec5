// What the reader can do, and the start of the page.

const form = byId("controls");
const controls = form.elements;

// After a change in how things look.
function repaint() {
  showLegend();
  showPanel();
  renderer().paint();
}

// After a change in which things there are.
function rebuild() {
  buildScene();
  const { edge } = state.selection;
  if (edge) state.selection = { edge: scene.edges.find(({ key }) => key === edge.key) };
  if (!selectedNodes().every((node) => scene.nodes.includes(node))) state.selection = {};
  controls.view.value = state.view;
  controls.space.value = state.space;
  controls.threshold.value = levels.length ? `${study.minimise ? "≤" : "≥"} ${number(state.beta)}` : "";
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
}

// Selects an optimum, and opens the plateau that hides it.
function reveal(optimum) {
  if (nodeOf(optimum) === optimum) return select({ node: optimum });
  state.opened.add(plateaus[optimum.plateau]);
  state.selection = { node: optimum };
  rebuild();
}

function closePlateau(plateau) {
  state.opened.delete(plateau);
  Object.assign(state, { view: "compressed", selection: { node: plateau } });
  rebuild();
}

function search(query) {
  controls.feature.value = query;
  state.searched = matchingColumns(query);
  showLegend();
  renderer().paint();
}

form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("input", ({ target: { name, value } }) => {
  if (name === "feature") return search(value);
  state[name] = name === "beta" ? levels[value] : value;
  if (name === "colour") repaint();
  else rebuild();
  if (name === "beta" && state.space === "2d") flat.fit();
});
controls.save.onclick = savePicture;
document.addEventListener("keydown", ({ key }) => key === "Escape" && select({}));

const middle = () => ({ x: stage.clientWidth / 2, y: stage.clientHeight / 2 });
// The buttons zoom towards the selection, so that it stays in sight.
const zoomBy = (factor) => renderer().zoom(factor, selectedNodes().map(renderer().locate)[0] ?? middle());
byId("zoom-in").onclick = () => zoomBy(1.6);
byId("zoom-out").onclick = () => zoomBy(1 / 1.6);
byId("zoom-fit").onclick = () => renderer().fit();

document.body.classList.toggle("embedded", embedded);
byId("features").append(...study.features.map((value) => element("option", { value })));
controls.feature.hidden = !study.features.length;
Object.assign(controls.beta, { max: Math.max(0, levels.length - 1), disabled: levels.length < 2 });
form.querySelector("[value=compressed]").disabled = !study.structured;
for (const group of ["cluster", "funnel"]) {
  form.querySelector(`[value=${group}]`).disabled = optima.every((optimum) => optimum[group] === null);
}
rebuild();
new ResizeObserver(() => stageSize() !== laidOutFor && requestAnimationFrame(layOut)).observe(stage);
