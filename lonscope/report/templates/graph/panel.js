// The side panel: what the selected optimum, plateau, edge or pair is made of.

const ROWS = 8;

const heading = (text) => element("h2", {}, text);
const paragraph = (text) => element("p", { className: "muted" }, text);
const button = (text, onclick) => element("button", { type: "button", onclick }, text);
const actions = (...buttons) => element("div", { className: "actions" }, buttons);

function facts(entries) {
  const known = Object.entries(entries).filter(([, value]) => value !== null && value !== false);
  const text = (value) => (typeof value === "number" ? number(value) : value);
  return element("dl", {}, known.flatMap(([name, value]) => [element("dt", {}, name), element("dd", {}, text(value))]));
}

function featureList(title, chosen, className = "") {
  if (!study.features.length) return [];
  const chip = (name) =>
    element("button", { type: "button", className: "chip", title: "Light up the optima with it", onclick: () => search(name) }, name);
  const chips = chosen.map((column) => chip(study.features[column]));
  return [
    element("h3", {}, `${title} (${chosen.length})`),
    element("div", { className: `chips ${className}` }, chips.length ? chips : "none"),
  ];
}

function rowList(title, items, toRow) {
  if (!items.length) return [];
  const rows = items.slice(0, ROWS).map(toRow).map(([name, detail, onclick]) =>
    element("button", { type: "button", className: "row", onclick }, element("span", {}, name), element("span", {}, detail)));
  return [element("h3", {}, items.length > ROWS ? `${title} (${ROWS} of ${number(items.length)})` : title), ...rows];
}

const sizeOf = (optimum) => counted(columnsOf(optimum).length, "feature");
const outline = (node) => number(node.fitness) + (node.isPlateau ? `, ${countedOptima(node.count)}` : columns.length ? `, ${sizeOf(node)}` : "");
const optimumRow = (optimum) => [optimum.name, outline(optimum), () => reveal(optimum)];
const sharedColumns = ({ members }) => columns.filter((column) => members.every((member) => holds(member, column)));

function edgeLists(node) {
  const list = (title, near, far) => {
    const touching = scene.edges.filter((edge) => edge[near] === node).sort((a, b) => b.weight - a.weight);
    const toRow = (edge) => [edge[far].name, `${edge.kind}, weight ${number(edge.weight, 4)}`, () => select({ edge })];
    return rowList(title, touching, toRow);
  };
  return [...list("Escapes to", "from", "to"), ...list("Reached from", "to", "from")];
}

function introduction() {
  if (!optima.length) return [heading("Nothing to draw yet"), paragraph("Run the same command again to go on with the search.")];
  const marks = columns.length
    ? "Each mark is a subset that no single added or dropped feature improves. Height is fitness, and similar subsets stand close together."
    : "Each mark is a local optimum. Height is fitness, and optima that lead to the same place stand together.";
  const moves = `Drag to ${state.space === "3d" ? "turn" : "move"}, and ${embedded ? "hold Ctrl and " : ""}scroll to zoom.`;
  return [
    heading("How to read this"),
    element("p", {}, `${marks} A line is an escape from one optimum to another.`),
    paragraph(`Click a mark or a line for its details, and Shift-click a second mark to compare the two. ${moves}`),
    study.totals.edges > escapes.length &&
      paragraph("Not every edge fits here. Each optimum keeps its heaviest improving and neutral one, and the rest of the room goes to the best optima."),
    ...rowList("Best optima", optima.filter(isHigh), optimumRow),
  ];
}

function optimumDetails(optimum) {
  const plateau = plateaus[optimum.plateau];
  const isShared = plateau.count > 1;
  return [
    heading(optimum.name),
    facts({
      Fitness: optimum.fitness,
      Id: !columns.length && optimum.bits,
      Role: optimum.role !== "other" && study.roles[optimum.role],
      Plateau: study.structured && (isShared ? `${plateau.id + 1} (${countedOptima(plateau.count)})` : "on its own"),
      Funnel: optimum.funnel,
      Cluster: optimum.cluster,
      [capitalised(sizedBy)]: optimum[sizedBy],
    }),
    actions(
      optima.length > 1 && button("Compare with…", () => select({ node: optimum, comparing: true })),
      isShared && button(state.view === "compressed" ? "Close plateau" : "Show plateau", () => closePlateau(plateau)),
    ),
    ...featureList("Features", columnsOf(optimum)),
    ...edgeLists(optimum),
  ];
}

function plateauDetails(plateau) {
  const { members, count } = plateau;
  const shared = sharedColumns(plateau);
  const varying = columns.filter((column) => !shared.includes(column) && members.some((member) => holds(member, column)));
  return [
    heading(plateau.name),
    facts({
      Fitness: plateau.fitness,
      Optima: members.length < count ? `${number(count)}, of which ${number(members.length)} are described here` : count,
      Role: plateau.role !== "other" && study.roles[plateau.role],
      Funnel: plateau.funnel,
    }),
    actions(button("Open into its members", () => reveal(members[0]))),
    ...featureList("In every member", shared),
    ...featureList("In some members", varying),
    ...rowList("Members", members, optimumRow),
    ...edgeLists(plateau),
  ];
}

// A plateau takes part with the features that all of its members have.
function differences(first, second, [onlySecond, onlyFirst, both]) {
  const [before, after] = [first, second].map(sharedColumns);
  return [
    ...featureList(onlySecond, after.filter((column) => !before.includes(column)), "gained"),
    ...featureList(onlyFirst, before.filter((column) => !after.includes(column)), "lost"),
    ...featureList(both, before.filter((column) => after.includes(column))),
    columns.length > 0 && (first.isPlateau || second.isPlateau) && element("h3", {}, "A plateau counts with the features that all its members have."),
  ];
}

const ends = (...pair) => rowList("Between", pair, (node) => [node.name, outline(node), () => select({ node })]);

function edgeDetails({ from, to, kind, weight }) {
  return [
    heading(`${capitalised(kind)} escape`),
    facts({ "Change in fitness": signed(to.fitness - from.fitness), Weight: weight }),
    ...ends(from, to),
    ...differences(from, to, ["Gained", "Lost", "Kept"]),
  ];
}

function comparison(node, other) {
  return [
    heading("Comparison"),
    facts({ "Difference in fitness": signed(other.fitness - node.fitness) }),
    ...ends(node, other),
    ...differences(node, other, [`Only in ${other.name}`, `Only in ${node.name}`, "In both"]),
  ];
}

function details({ node, other, comparing, edge }) {
  if (edge) return edgeDetails(edge);
  if (other) return comparison(node, other);
  if (!comparing) return node.isPlateau ? plateauDetails(node) : optimumDetails(node);
  const others = scene.nodes.filter((candidate) => candidate !== node).reverse();
  return [
    heading(`Compare ${node.name} with…`),
    paragraph("Click another mark in the graph, or one of these."),
    ...rowList("The best", others, (second) => [second.name, outline(second), () => select({ node, other: second })]),
  ];
}

function showPanel() {
  const close = element("button", { type: "button", className: "close", ariaLabel: "Close", onclick: () => select({}) }, "×");
  const content = selectedNodes().length ? [close, ...details(state.selection)] : introduction();
  byId("panel").replaceChildren(...content.filter(Boolean));
  byId("panel").scrollTop = 0;
}
