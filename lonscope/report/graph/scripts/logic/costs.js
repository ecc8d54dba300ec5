// What a subset costs, as in selection/costs.py: each feature its own, and each panel once.

import { common, overlaps, sum } from "logic/sets.js";

// Costs that differ by a smaller share are the same but for rounding.
export const SAME_COST = 1e-9;

export function costsOf({ own, panels }) {
  return {
    own,
    panels,
    dearest: Math.max(0, ...new Set(own), ...panels.map(({ cost }) => cost)),
    total: (subset) => sum(subset.map((feature) => own[feature])) + sum(panels.map(({ features, cost }) => cost * overlaps(features, subset))),

    // What adding each feature would cost, or removing it would save.
    flips(subset) {
      const amounts = [...own];
      for (const { features, cost } of panels) {
        const held = common(features, subset);
        if (held.length < 2) for (const feature of held.length ? held : features) amounts[feature] += cost;
      }
      return amounts;
    },
  };
}
