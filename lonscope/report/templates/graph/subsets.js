// The Subsets view: the recommended subset, and the others as a tree of their differences from it.

const CARDS = 12;
// So many of the best are always drawn. Where the reader leaves fewer good ones, other stored subsets follow.
const FEWEST_CARDS = 5;

const isLeft = (subset) => !subset.columns.some((column) => state.unticked.has(column));
const distance = (one, other) => without(one.columns, other.columns).length + without(other.columns, one.columns).length;
const isScored = (subset) => subset.score !== null;

// A time limit can leave every such subset without a score.
function bestWithout(column) {
  const lacks = (subset) => !subset.columns.includes(column);
  return alternatives().find((subset) => isScored(subset) && lacks(subset)) ?? alternatives().find(lacks);
}

// The subsets to draw, and a button for more. The best few come first, and then the simplest changes.
// Until the reader narrows them, each recommended feature is missing from one of them.
function cardsInView() {
  const left = alternatives().filter((subset) => isLeft(subset) && isSought(subset.columns));
  const isNarrowed = state.unticked.size > 0 || state.searched !== null;
  const wanted = left.filter((subset, rank) => subset.isGood || (isNarrowed && rank < FEWEST_CARDS));
  const simplest = wanted.slice(FEWEST_CARDS).sort((a, b) => distance(a, recommended) - distance(b, recommended));
  const [first, more] = firstOf("subsets", [...wanted.slice(0, FEWEST_CARDS), ...simplest], CARDS);
  const shown = new Set([...first, ...(isNarrowed ? [] : recommended.columns.map(bestWithout))]);
  return [left.filter((subset) => shown.has(subset)), more];
}

// A subset hangs from the nearest one that lies on its way from the recommended subset. The tree has two levels.
function branches(subsets) {
  const children = new Map();
  const away = new Map(subsets.map((subset) => [subset, distance(subset, recommended)]));
  for (const subset of [...subsets].sort((a, b) => away.get(a) - away.get(b))) {
    const onTheWay = [...children.keys()].filter((other) => away.get(other) + distance(other, subset) === away.get(subset));
    // The best that is left stays at the top, beside the sentence about it.
    const isOutcome = state.unticked.size > 0 && subset === subsets[0];
    const parent = !isOutcome && nearest(onTheWay, (other) => distance(other, subset));
    if (parent) children.get(parent).push(subset);
    else children.set(subset, []);
  }
  return subsets.filter((subset) => children.has(subset)).map((subset) => [subset, children.get(subset)]);
}

function tickBoxes(chosen) {
  const box = (column) => {
    const defaultChecked = !state.unticked.has(column);
    const onchange = () => untick(defaultChecked ? [...state.unticked, column] : without([...state.unticked], [column]));
    const disabled = answer.kept.includes(column);
    const input = element("input", { type: "checkbox", key: `tick${column}`, defaultChecked, disabled, onchange });
    const title = disabled ? "You asked to keep it" : "";
    return element("label", { className: "tick", title }, input, element("bdi", {}, study.features[column]));
  };
  return element("div", { className: "ticks" }, chosen.map(box));
}

function recommendedCard() {
  return element("section", { className: "root" },
    heading("Recommended"),
    tickBoxes(recommended.columns),
    measures(recommended).map(paragraph),
    answer.expected !== null && paragraph(`On new rows, expect ${estimateText(answer.expected, ...answer.expectedSpan)}`),
    !state.unticked.size && element("p", { className: "hint" }, "Untick a feature to see what is left without it."));
}

// The bar is the loss of score, as a share of ``widest``.
function subsetCard(subset, widest) {
  const isPlain = subset.isGood || state.unticked.size || without(recommended.columns, subset.columns).length === 1;
  const avoided = isPlain ? [] : recommended.columns.filter((column) => bestWithout(column) === subset);
  const className = subset.isGood ? "card" : "card other";
  const card = element("button", { type: "button", className, key: subset, onclick: () => select({ subset }) },
    changes(subset.columns).map(([first, rest]) => element("span", {}, element("b", {}, first), rest)),
    element("span", { className: "muted" }, measures(subset).join(" · ")),
    avoided.length > 0 && element("span", { className: "muted" }, `The best ${isScored(subset) ? "scored" : "stored"} without ${listed(namesOf(avoided), 3)}`),
    leadOf(subset) < 0 && element("i", { style: `width: ${(-100 * leadOf(subset)) / widest}%` }));
  if (state.selection.subset === subset) card.ariaCurrent = "true";
  return card;
}

// Sideways where the child stands beside its parent, and else down its left margin.
function branchRoute(from, to) {
  const y = to.top + Math.min(to.height / 2, 24);
  if (to.left < from.right) return `M${from.left + 9} ${from.bottom}V${y}H${to.left}`;
  const [start, middle] = [from.top + Math.min(from.height / 2, 24), (from.right + to.left) / 2];
  return `M${from.right} ${start}C${middle} ${start} ${middle} ${y} ${to.left} ${y}`;
}

function bestCommand() {
  const quoted = (word) => (/^[\w.,:/+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);
  const flags = namesOf([...state.unticked]).map((name) => `--exclude${name.startsWith("-") ? "=" : " "}${quoted(name)}`);
  const words = study.name.startsWith("-") ? [...flags, "--", quoted(study.name)] : [quoted(study.name), ...flags];
  return `lonscope best ${words.join(" ")}`;
}

function spelledOut(opening, subset) {
  const held = subset.columns.length ? listed(namesOf(subset.columns)) : "empty";
  return element("p", {}, `${opening} `, element("b", {}, held), `: ${measures(subset).join(", ")}.`);
}

function outcome() {
  const names = listed(namesOf([...state.unticked]));
  const best = alternatives().find(isLeft);
  const command = (text) => [paragraph(text), element("code", {}, bestCommand())];
  let parts;
  if (isLeft(recommended)) parts = [element("p", {}, `The recommended subset does without ${names}, so nothing is lost.`)];
  else if (!best) {
    const where = optima.length < study.totals.optima ? "This page" : "The stored network";
    parts = [element("p", {}, `${where} has no subset without ${names}.`), ...command("This searches for one:")];
  } else {
    const kind = best.isGood ? `good subsets are left. The ${answer.hasDifferences ? "best" : "fittest"} of them is` : "none of the good subsets is left. The fittest stored one is";
    const scored = alternatives().find((subset) => isLeft(subset) && isScored(subset));
    parts = [
      spelledOut(`Without ${names}, ${kind}`, best),
      scored && scored !== best && spelledOut("The best with a score is", scored),
      ...command("A new search may find a better one:"),
    ];
  }
  return element("section", { className: "outcome", role: "status" }, parts, actions(button("Tick all again", () => untick([]))));
}

function subsetDetails(subset) {
  const optimum = optima[subset.id];
  const kept = subset.columns.filter((column) => recommended.columns.includes(column));
  return [
    heading(subset.isGood ? "A good subset" : "A stored subset"),
    facts({ [capitalised(answer.metric)]: scoreText(subset), Cost: costText(subset), Fitness: study.isPriced && subset.fitness }),
    optimum && actions(button(`Show ${optimum.name} in the LON`, () => reveal(optimum))),
    element("h3", {}, `Features (${subset.columns.length})`),
    tickBoxes([...without(subset.columns, kept), ...kept]),
    ...featureList("Does without", without(recommended.columns, kept), "lost"),
  ];
}

const subsetsBoard = {
  build(connect) {
    const [subsets, more] = cardsInView();
    const widest = Math.max(answer.tolerance * 10, ...subsets.map((subset) => -leadOf(subset)));
    const root = recommendedCard();
    const hung = (subset, from) => {
      const to = subsetCard(subset, widest);
      connect({ parts: [from, to], route: branchRoute, className: subset.isGood ? "" : "dashed" });
      return to;
    };
    const limbs = branches(subsets).map(([subset, children]) => {
      const card = hung(subset, root);
      return element("li", {}, card, element("div", { className: "twigs" }, children.map((child) => hung(child, card))));
    });
    return [root, element("div", { className: "crown" }, state.unticked.size > 0 && outcome(), element("ul", {}, limbs), more)];
  },

  introduction() {
    const inCards = cardsInView()[0].flatMap((subset) => subset.columns);
    const others = without([...new Set([...inCards, ...state.unticked])], recommended.columns).sort((a, b) => a - b);
    const tolerance = answer.tolerance === null ? "" : ` of ${fixed(answer.tolerance)}`;
    const interval = answer.hasDifferences ? `, and for a good subset its ${answer.level} interval` : "";
    return [
      heading("How to read this"),
      element("p", {}, "Each box is a subset, named by how it differs from the recommended one. A line joins it to a subset on the way there."),
      paragraph(answer.hasSeveralTargets
        ? "A good subset is within each target's tolerance. The scores here are the targets' mean, which does not decide that."
        : answer.hasDifferences
        ? `A good subset scores at most the tolerance${tolerance} below the recommended one.`
        : `A good subset is within the tolerance${tolerance}, or the rows cannot tell it from the best.`),
      paragraph(`In brackets is the difference from the recommended subset${interval}. These scores are a little optimistic, as the same rows chose the features.`),
      !study.isPriced && paragraph("A dashed box is an optimum of the score itself, and may owe its lead to luck."),
      ...(others.length ? [element("h3", {}, "Other features in these subsets"), tickBoxes(others)] : []),
    ];
  },

  legend() {
    const box = (label, colour, dashes = []) => ({
      label,
      paint: (context) => paintLine(context, [[-9, -5], [9, -5], [9, 5], [-9, 5], [-9, -5]].map(([x, y]) => ({ x, y })), colour, dashes),
    });
    const bar = { label: "Loss of score", paint: (context) => Object.assign(context, { fillStyle: palette.loss }).fillRect(-9, -1, 18, 3) };
    return [box("Good subset", palette.good), box("Other stored subset", palette.muted, [3, 2]), bar];
  },

  extent() {
    const [cards] = cardsInView();
    const good = answer.subsets.filter((subset) => subset.isGood).length;
    const others = cards.filter((subset) => !subset.isGood).length;
    const shown = 1 + cards.length - others;
    const part = shown < good ? `${number(shown)} of ` : "";
    return `Showing ${part}${counted(good, "good subset")}${others ? `, and ${counted(others, "other")}` : ""}.`;
  },

  searchResult: (what) => `Only those with ${what} stand beside the recommended one.`,
};
