// The Features view: a ring for each group of features, with an arrow from a feature to what can replace it.

const isRecommended = (column) => recommended.columns.includes(column);
const substitutions = [...verdicts.values()].flatMap(({ column, ways, swaps }) =>
  ways.flatMap((way, index) => way.map((to) => ({ from: column, to, isJoint: way.length > 1 || swaps[index]?.others.length > 0 }))));

// Depth first, so that features that replace each other are neighbours on their ring.
function groupsOfFeatures() {
  const seen = new Set();
  const walk = (column) => {
    if (seen.has(column)) return [];
    seen.add(column);
    const near = substitutions.flatMap(({ from, to }) => (from === column ? [to] : to === column ? [from] : []));
    return [column, ...near.flatMap(walk)];
  };
  return [...recommended.columns, ...substitutions.map(({ from }) => from)].map(walk).filter((group) => group.length);
}

const verdictOf = (column) => verdicts.get(column) ?? { column, verdict: verdicts.size ? "unneeded" : null, reason: null, ways: [], swaps: [] };

function featureNode(column) {
  const feature = verdictOf(column);
  const classes = { feature: true, chosen: isRecommended(column), lit: state.searched?.has(column) };
  const className = Object.keys(classes).filter((name) => classes[name]).join(" ");
  const node = element("button", { type: "button", className, key: `feature${column}`, onclick: () => select({ feature }) },
    element("i", {}),
    element("span", {}, element("bdi", {}, study.features[column]), feature.verdict !== "replaceable" && element("small", {}, feature.verdict)));
  if (state.selection.feature?.column === column) node.ariaCurrent = "true";
  return node;
}

// From dot to dot, stopping short of both. It bends towards the middle of the ring, to clear the dots between.
function chordRoute(...boxes) {
  const [from, to, middle] = boxes.map((box) => ({ x: box.left + box.width / 2, y: box.top + box.height / 2 }));
  const between = (a, b, share) => ({ x: a.x + share * (b.x - a.x), y: a.y + share * (b.y - a.y) });
  const length = (a, b) => Math.hypot(b.x - a.x, b.y - a.y) || 1;
  const halfway = between(from, to, 0.5);
  const via = between(halfway, middle, Math.min(1, Math.max(0, length(from, to) - 36) / 2 / length(halfway, middle)));
  const [start, end] = [from, to].map((dot) => between(dot, via, 9 / length(dot, via)));
  return `M${start.x} ${start.y}Q${via.x} ${via.y} ${end.x} ${end.y}`;
}

// Down the left side and up the right, each node as far from the middle as a circle would put it.
function ring(nodes) {
  const half = Math.ceil(nodes.length / 2);
  const side = (part, className) => {
    part.forEach((node, row) => node.style.setProperty("--reach", Math.sqrt(1 - ((2 * row + 1) / part.length - 1) ** 2)));
    return element("div", { className }, part);
  };
  const className = nodes.length > 12 ? "ring large" : "ring";
  return element("section", { className }, side(nodes.slice(0, half), "left"), side(nodes.slice(half).reverse(), "right"));
}

function featureDetails({ column, verdict, reason, ways, swaps, worth, loss = null, loss_low, loss_high }) {
  const good = answer.subsets.filter((subset) => subset.isGood);
  const replaced = new Set(substitutions.filter(({ to }) => to === column).map(({ from }) => from));
  // A stand-in's figures are those of the listed subset that holds it.
  const isStandIn = answer.hasDifferences && !isRecommended(column);
  const along = ({ others }) => (others.length ? `${isStandIn ? "With" : "Also without"} ${listed(others)}: ` : "");
  const row = (way, swap) => ({
    name: listed(namesOf(way)),
    detail: way.length > 1 && "together",
    label: swap && `${along(swap)}${answer.metric} ${scoreText(swap)}`,
    onclick: () => select({ feature: verdictOf(way[0]) }),
  });
  return [
    heading(study.features[column]),
    facts({
      Verdict: verdict,
      Recommended: isRecommended(column) ? "yes" : "no",
      "Good subsets": `in ${good.filter((subset) => subset.columns.includes(column)).length} of ${good.length}`,
      ...(loss !== null && { [capitalised(worth)]: estimateText(loss, loss_low, loss_high) }),
    }),
    reason && element("p", { className: "reason" }, reason),
    !answer.kept.includes(column) && actions(button("What is left without it", () => untick([column]))),
    ...rowList(isStandIn ? "Can stand in place of" : "Can be replaced by", ways, (way, index) => row(way, swaps[index])),
    ...rowList("Can replace, or help to", answer.hasDifferences ? [] : [...replaced], (other) => row([other])),
  ];
}

const substitutesBoard = {
  build(connect) {
    const groups = groupsOfFeatures();
    const nodes = new Map(groups.flat().map((column) => [column, featureNode(column)]));
    const rings = groups.filter((group) => group.length > 1).map((group) => ring(group.map((column) => nodes.get(column))));
    const picked = state.selection.feature?.column;
    for (const { from, to, isJoint } of substitutions) {
      const emphasis = picked === undefined ? "" : [from, to].includes(picked) ? "strong" : "faint";
      const className = `arrow ${emphasis} ${isJoint ? "dashed" : ""}`;
      const dots = [from, to].map((column) => nodes.get(column).firstChild);
      connect({ parts: [...dots, dots[0].closest(".ring")], route: chordRoute, className });
    }
    const alone = groups.filter((group) => group.length === 1).map(([column]) => nodes.get(column));
    return [
      alone.length > 0 && element("section", { className: "alone" }, heading("Recommended, with no substitute found"), alone),
      ...rings,
    ];
  },

  introduction: () => [
    heading("How to read this"),
    element("p", {}, "Each dot is a feature. An arrow leads to a feature that can take its place in a good subset."),
    paragraph("A substitute of a substitute need not do: only the arrows were shown. Click a feature for its verdict."),
  ],

  legend() {
    const ends = [{ x: -11, y: 0 }, { x: 11, y: 0 }];
    const line = (label, dashes) => ({ label, paint: (context) => paintLine(context, ends, palette.muted, dashes) });
    return [
      shapeEntry("Recommended", palette.roles.global),
      substitutions.length > 0 && shapeEntry("Other feature", "#fff"),
      substitutions.some(({ isJoint }) => !isJoint) && line("Can be replaced by", []),
      substitutions.some(({ isJoint }) => isJoint) && line("Only together with others", [4, 3]),
    ].filter(Boolean);
  },

  extent() {
    const share = `${number(groupsOfFeatures().flat().length)} of ${counted(columns.length, "feature")}`;
    return `Showing ${share}: those that are recommended, have a substitute or are one.`;
  },

  searchResult: (what) => `${groupsOfFeatures().some(isSought) ? "Lit up" : "Not among them"}: ${what}.`,
};
