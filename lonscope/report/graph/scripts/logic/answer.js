// A study's answer: its stored subsets, what was measured of them, and how they differ from the recommended one.

import { costsOf } from "logic/costs.js";
import { distance, flipped, isSame, isWithin, lowest, without } from "logic/sets.js";

const UNMEASURED = { score: null, difference: null, low: null, high: null, fitness: null, id: null, isGood: false, bans: [], targets: null };

export function answerOf(found, optima, isPriced) {
  const costs = costsOf(found.costs);
  const subsetOf = (known) => ({ ...UNMEASURED, ...known, cost: costs.total(known.columns) });
  const ids = new Set(found.subsets.map(({ id }) => id));
  const unlisted = optima.filter(({ id }) => !ids.has(id));
  const subsets = [...found.subsets, ...unlisted.map(({ id, fitness, columns, score = isPriced ? null : fitness }) => ({ id, fitness, score, columns }))].map(subsetOf);
  // The good ones in the order of the list, the recommended one first; then the rest by fitness.
  const stored = subsets.sort((a, b) => b.isGood - a.isGood || (a.isGood ? 0 : (b.fitness ?? -1e300) - (a.fitness ?? -1e300)));
  const [recommended] = stored;
  const verdicts = new Map(found.verdicts.map((verdict) => [verdict.column, verdict]));

  // A feature's worth was measured on the subset that differs from the recommended one by it alone.
  function byWorth(columns) {
    const differing = flipped(columns, recommended.columns);
    const { loss = null, loss_low, loss_high } = (found.hasDifferences && differing.length === 1 && verdicts.get(differing[0])) || {};
    if (loss === null) return {};
    const [difference, low, high] = columns.includes(differing[0]) ? [loss, loss_low, loss_high] : [loss, loss_high, loss_low].map((each) => each && -each);
    return { score: recommended.score + difference, difference, low, high };
  }

  return {
    ...found,
    costs,
    stored,
    recommended,
    verdictOf: (column) => verdicts.get(column) ?? { column, verdict: found.hasVerdicts ? "unneeded" : null, reason: null, loss: null, targets: null },

    // Any subset, with what is known of it.
    known(columns) {
      const subset = stored.find((each) => isSame(each.columns, columns)) ?? subsetOf({ columns });
      return subset.low === null ? Object.assign(subset, byWorth(columns)) : subset;
    },
  };
}

// How a subset differs from the recommended one, as parts with what they have ``added`` and ``dropped``.
// A part that has both is one of the listed ``swaps``, so no feature is paired with another by guess.
export function changes(columns, recommended, swaps) {
  const whole = { added: without(columns, recommended), dropped: without(recommended, columns) };
  const isInside = (swap, { added, dropped }) => isWithin(swap.added, added) && isWithin(swap.dropped, dropped);
  const less = (rest, swap) => ({ added: without(rest.added, swap.added), dropped: without(rest.dropped, swap.dropped) });
  const size = ({ added, dropped }) => added.length + dropped.length;
  const inside = swaps.filter((swap) => isInside(swap, whole)).sort((a, b) => size(a) - size(b));

  // The smallest swaps that make up just this change, if any do.
  function cover(rest) {
    if (!size(rest)) return [];
    for (const swap of inside.filter((each) => each.dropped.includes(rest.dropped[0]) && isInside(each, rest))) {
      const others = cover(less(rest, swap));
      if (others) return [swap, ...others];
    }
  }

  const parts = cover(whole) ?? [{ added: whole.added, dropped: [] }, { added: [], dropped: whole.dropped }].filter(size);
  return parts.map(({ added, dropped }) => ({ added, dropped }));
}

// A tree of two levels, in which a subset hangs from the nearest one that lies on its way from the root.
export function branches(subsets, root) {
  const apart = (one, other) => distance(one.columns, other.columns);
  const children = new Map();
  for (const subset of [...subsets].sort((a, b) => apart(a, root) - apart(b, root))) {
    const onTheWay = [...children.keys()].filter((other) => apart(root, other) + apart(other, subset) === apart(root, subset));
    const parent = lowest(onTheWay, (other) => apart(other, subset));
    if (parent) children.get(parent).push(subset);
    else children.set(subset, []);
  }
  return subsets.filter((subset) => children.has(subset)).map((subset) => [subset, children.get(subset)]);
}
