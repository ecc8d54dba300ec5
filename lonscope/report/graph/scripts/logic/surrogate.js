// The best subset under a condition, from the sketch that the page carries, as in selection/questions.py.

import { SAME_COST, costsOf } from "logic/costs.js";
import { Landscape } from "logic/landscape.js";
import { highest, lowest, sorted, union, without } from "logic/sets.js";
import { sketchOf } from "logic/sketch.js";

// As in selection/constants.py.
const [STEP, LOWEST_PRICE, OVERLAP] = [1.6, 0.1, 1 / 4];

const isDisplaced = (alone, beside) => alone - Math.max(beside, 0) > Math.max(OVERLAP * alone, 1);

// The optimum at each rate on cost, each ``STEP`` times the last, until nothing is paid for.
function byRate(landscape, subset) {
  const { costs, keep } = landscape;
  const optima = [];
  for (let rate = LOWEST_PRICE / costs.dearest; !optima.length || costs.total(subset) > costs.total(keep); rate *= STEP) {
    rate = Number(rate.toPrecision(3));
    optima.push((subset = landscape.with({ rate }).climb(subset)));
  }
  return optima;
}

// The end of a climb within the cost limit, from the fittest of these optima that is.
function within(landscape, optima, costLimit) {
  const affordable = optima.filter((optimum) => landscape.costs.total(optimum) <= costLimit);
  return landscape.with({ costLimit }).climb(highest(affordable, (optimum) => landscape.fitness(optimum)) ?? landscape.keep);
}

// Subsets come and go as the table's columns. Within, features have the numbers that break ties in Python.
export function surrogateOf(stored, ofColumns) {
  const { columns, start, noise_price: noisePrice, curve, tolerance } = stored;
  const numbers = new Map(columns.map((column, feature) => [column, feature]));
  const inward = (subset) => sorted(subset.map((column) => numbers.get(column)));
  const panels = ofColumns.panels.map(({ features, cost }) => ({ features: inward(features), cost }));
  const costs = costsOf({ own: columns.map((column) => ofColumns.own[column]), panels });
  const sketch = sketchOf(stored.sketches);

  function estimate(subset) {
    const [[xs, ys], evidence] = [curve, sketch.evidence(subset)];
    const above = xs.findIndex((x) => x > evidence);
    if (above < 1) return ys.at(above);
    return ys[above - 1] + ((evidence - xs[above - 1]) / (xs[above] - xs[above - 1])) * (ys[above] - ys[above - 1]);
  }

  // The cheapest found whose estimate is within the tolerance of the best one's in the cost limit.
  function cheapest(ban, priced, bestScoring) {
    const optima = byRate(ban, bestScoring);
    let subset = costs.total(bestScoring) <= priced.costLimit ? bestScoring : within(ban, optima, priced.costLimit);
    const least = estimate(subset) - tolerance;
    subset = lowest([subset, ...optima.filter((optimum) => estimate(optimum) >= least)], costs.total);
    while (costs.total(subset) * (1 - SAME_COST) > costs.total(ban.keep)) {
      const cheaper = within(ban, optima, costs.total(subset) * (1 - SAME_COST));
      if (estimate(cheaper) < least) break;
      subset = cheaper;
    }
    const smaller = priced.with({ costLimit: costs.total(subset) * (1 + SAME_COST) }).climb(subset);
    return estimate(smaller) >= least ? smaller : subset;
  }

  // What the excluded features displaced pays only the price of noise; where there are costs, all do.
  function best(include, exclude, maxFeatures, maxCost) {
    const priced = new Landscape({
      sketch,
      costs,
      synergies: stored.synergies,
      prices: columns.map(() => stored.price),
      keep: union(without(stored.keep, exclude), include),
      barred: union(without(stored.barred, include), exclude),
      cap: Math.min(stored.cap + include.length, maxFeatures),
      costLimit: maxCost * (1 + SAME_COST),
    });
    const [beside, alone] = [start, without(start, exclude)].map(sketch.flips);
    const isFreed = (feature) => costs.dearest || (!start.includes(feature) && isDisplaced(alone[feature], beside[feature]));
    const ban = priced.with({ prices: priced.prices.map((price, feature) => (isFreed(feature) ? Math.min(price, noisePrice) : price)), costLimit: Infinity });
    const amended = union(without(start, exclude), include);
    const ends = (amended.length > ban.cap ? [amended, []] : [amended]).map((subset) => ban.climb(subset));
    const subset = highest(ends, (end) => ban.fitness(end));
    return costs.dearest ? cheapest(ban, priced, subset) : subset;
  }

  return {
    estimate: (subset) => estimate(inward(subset)),
    best: ({ include, exclude, maxFeatures, maxCost }) =>
      sorted(best(inward(include), inward(exclude), maxFeatures, maxCost).map((feature) => columns[feature])),
    // The first sweeps take the longest.
    prepare: () => sketch.flips(start),
  };
}
