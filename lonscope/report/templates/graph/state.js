// What is known of the study, and what the reader has chosen to see.

const { palette } = study;
const embedded = window.self !== window.top;

// A node is an optimum or a plateau. Both have a key, a name and the optima they stand for.
const sizedBy = optima.some((optimum) => optimum.basin !== null) ? "basin" : "visits";
for (const optimum of optima) {
  optimum.key = `o${optimum.id}`;
  optimum.name = `Optimum ${optimum.id + 1}`;
  optimum.members = [optimum];
  optimum.amount = optimum[sizedBy] ?? 0;
}

const plateaus = study.members.map((count, id) => ({ id, count, members: [] }));
for (const optimum of optima) plateaus[optimum.plateau].members.push(optimum);
for (const plateau of plateaus) {
  const { members } = plateau;
  const { fitness, role, funnel, cluster } = members[0];
  const mean = (field) => members.reduce((sum, member) => sum + member[field], 0) / members.length;
  Object.assign(plateau, { fitness, role, funnel, cluster, x: mean("x"), depth: mean("depth") });
  Object.assign(plateau, { key: `p${plateau.id}`, name: `Plateau ${plateau.id + 1}`, isPlateau: true });
}

// The stops of the beta slider, worst first.
const levels = [...new Set(optima.map((optimum) => optimum.fitness))].reverse();

const state = {
  view: study.view === "3d" ? "lon" : study.view,
  space: study.view === "3d" ? "3d" : "2d",
  colour: "role",
  beta: levels[0],
  // The positions of the features that match the search, or null without one.
  searched: null,
  opened: new Set(),
  // One of {}, {node}, {node, comparing}, {node, other} and {edge}.
  selection: {},
};

const isHigh = ({ fitness }) => (study.minimise ? fitness <= state.beta : fitness >= state.beta);
const holds = (optimum, column) => optimum.bits[column] === "1";
const columns = study.features.map((_, column) => column);
const columnsOf = (optimum) => columns.filter((column) => holds(optimum, column));
const isMatch = (optimum) => state.searched.some((column) => holds(optimum, column));

function matchingColumns(query) {
  const wanted = query.trim().toLowerCase();
  if (!wanted) return null;
  const exact = study.features.indexOf(query);
  if (exact >= 0) return [exact];
  return columns.filter((column) => study.features[column].toLowerCase().includes(wanted));
}
