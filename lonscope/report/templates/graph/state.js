// What is known of the study, and what the reader has chosen to see.

const { palette } = study;
const embedded = window.self !== window.top;

// A node is an optimum or a plateau. Both have a key, a name and the optima they stand for.
const sizedBy = optima.some((optimum) => optimum.basin !== null) ? "basin" : "visits";
for (const optimum of optima) {
  optimum.key = `o${optimum.id}`;
  optimum.name = `Optimum ${optimum.id + 1}`;
  optimum.members = [optimum];
  optimum.varying = [];
  optimum.amount = optimum[sizedBy] ?? 0;
}

const plateaus = study.members.map((count, id) => ({ id, count, members: [], varying: study.varying[id] }));
for (const optimum of optima) plateaus[optimum.plateau].members.push(optimum);
for (const plateau of plateaus) {
  const { members } = plateau;
  const { fitness, role, funnel, cluster } = members[0];
  const mean = (field) => members.reduce((sum, member) => sum + member[field], 0) / members.length;
  Object.assign(plateau, { fitness, role, funnel, cluster, x: mean("x"), depth: mean("depth") });
  Object.assign(plateau, { key: `p${plateau.id}`, name: `Plateau ${plateau.id + 1}`, isPlateau: true });
  // While the plateau is open, this carries the weight of the escapes that are not on the page.
  plateau.rest = { ...plateau, key: `r${plateau.id}`, name: `Rest of ${plateau.name}`, isRest: true };
}

// The stops of the fitness slider, worst first.
const levels = [...new Set(optima.map((optimum) => optimum.fitness))].reverse();

const state = {
  view: study.view === "3d" ? "lon" : study.view,
  space: study.view === "3d" ? "3d" : "2d",
  colour: "role",
  floor: levels[0],
  // The positions of the features that match the search, or null without one.
  searched: null,
  opened: new Set(),
  // The positions of the features that the reader would do without.
  unticked: new Set(),
  // The titles of the lists that the reader has asked to see more of, with their lengths.
  lengths: new Map(),
  // One of {}, {node}, {node, comparing}, {node, other}, {edge}, {subset} and {feature}.
  selection: {},
};

const isShown = ({ fitness }) => (study.minimise ? fitness <= state.floor : fitness >= state.floor);
const holds = (optimum, column) => optimum.bits[column] === "1";
const columns = study.features.map((_, column) => column);
const columnsOf = (optimum) => (optimum.columns ??= columns.filter((column) => holds(optimum, column)));
const namesOf = (chosen) => chosen.map((column) => study.features[column]);
const without = (chosen, others) => chosen.filter((column) => !others.includes(column));
const sharedColumns = ({ members, varying }) => without(columnsOf(members[0]), varying);
const isSought = (chosen) => state.searched === null || chosen.some((column) => state.searched.has(column));
const isMatch = (node) => state.searched === null || isSought([...columnsOf(node.members[0]), ...node.varying]);

// A whole name counts before a part of one, and the same case before another.
function matchingColumns(query) {
  const wanted = query.trim().toLowerCase();
  if (!wanted) return null;
  const tests = [
    (name) => name === query,
    (name) => name.trim().toLowerCase() === wanted,
    (name) => name.toLowerCase().includes(wanted),
  ];
  const found = tests.map((test) => columns.filter((column) => test(study.features[column])));
  return new Set(found.find((matches) => matches.length));
}
