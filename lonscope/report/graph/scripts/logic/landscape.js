// The priced landscape and the climbs on it, as in selection/landscape.py.

import { flipped, highest, isWithin, overlaps, range, sum, union, without } from "logic/sets.js";

// Fitness is compared at three decimals of a nat, so that rounding breaks no tie.
const rounded = (nats) => Math.round(nats * 1000) / 1000;

export class Landscape {
  // Its subsets hold all of ``keep``, nothing ``barred`` and at most ``cap`` features, and cost at most the ``costLimit``.
  constructor({ sketch, prices, costs, cap, keep, barred, synergies, rate = 0, costLimit = Infinity }) {
    Object.assign(this, { sketch, prices, costs, cap, keep, barred, synergies, rate, costLimit });
  }

  with(changes) {
    return new Landscape({ ...this, ...changes });
  }

  allows(subset) {
    return isWithin(this.keep, subset) && !overlaps(subset, this.barred) && subset.length <= this.cap && this.costs.total(subset) <= this.costLimit;
  }

  fitness(subset) {
    const paid = sum(subset.map((feature) => this.prices[feature])) + this.rate * this.costs.total(subset);
    return rounded(this.sketch.evidence(subset) - paid);
  }

  // The change in fitness from flipping each feature; minus infinity where that is not allowed.
  flips(subset) {
    const [charges, entries] = [this.#charges(subset), this.#entries(subset)];
    return this.sketch.flips(subset).map((gain, feature) => {
      if (subset.includes(feature)) return this.keep.includes(feature) ? -Infinity : rounded(gain + charges[feature]);
      return subset.length < this.cap ? rounded(gain - entries[feature]) : -Infinity;
    });
  }

  // The same for putting each outside feature in the place of each of the subset's.
  swaps(subset) {
    const charges = this.#charges(subset);
    return this.sketch.swaps(subset).map((gains, row) => {
      const [member, entries] = [subset[row], this.#entries(without(subset, [subset[row]]))];
      const isFixed = (other) => this.keep.includes(member) || subset.includes(other);
      return gains.map((gain, other) => (isFixed(other) ? -Infinity : rounded(gain + charges[member] - entries[other])));
    });
  }

  // The local optimum that is reached by taking the best flip while one improves.
  ascend(subset) {
    for (const seen = new Set(); !seen.has(subset.join()); ) {
      seen.add(subset.join());
      const best = improving(this.flips(subset));
      if (best === undefined) break;
      subset = flipped(subset, [best]);
    }
    return subset;
  }

  // A local optimum that no jump improves, from the allowed subset nearest to this.
  climb(start) {
    for (let subset = this.#nearest(start); ; ) {
      const optimum = this.ascend(subset);
      subset = highest(this.#jumps(optimum).filter((jump) => this.allows(jump)), (jump) => this.fitness(jump));
      if (!subset || this.fitness(subset) <= this.fitness(optimum)) return optimum;
    }
  }

  // Past the cap, a subset sheds what it misses least.
  #nearest(start) {
    let subset = without(union(start, this.keep), this.barred);
    while (subset.length > this.cap) {
      const gains = this.flips(subset);
      subset = without(subset, [highest(subset, (feature) => gains[feature])]);
    }
    return subset;
  }

  // Moves of several features: the best swap, each synergy, and each panel bought or shed.
  #jumps(subset) {
    const { sketch, prices, costs, rate } = this;
    const swap = improving(this.swaps(subset).flat());
    const pays = (feature) => sketch.flips(subset)[feature] > prices[feature] + rate * costs.own[feature];
    const traded = ({ features }) => (overlaps(features, subset) ? without(subset, features) : union(subset, without(features, this.barred).filter(pays)));
    return [
      ...(swap === undefined ? [] : [flipped(subset, [subset[Math.floor(swap / sketch.features)], swap % sketch.features])]),
      ...this.synergies.filter((synergy) => !overlaps(synergy, subset)).map((synergy) => union(subset, synergy)),
      ...(rate ? costs.panels.map(traded) : []),
    ];
  }

  #charges(subset) {
    return this.costs.flips(subset).map((cost, feature) => this.prices[feature] + this.rate * cost);
  }

  // What each feature pays to join the subset; infinity if it is barred or too dear.
  #entries(subset) {
    const [total, amounts] = [this.costs.total(subset), this.costs.flips(subset)];
    const isOut = (feature) => this.barred.includes(feature) || total + amounts[feature] > this.costLimit;
    return this.#charges(subset).map((charge, feature) => (isOut(feature) ? Infinity : charge));
  }
}

const improving = (gains) => highest(range(gains.length), (place) => (gains[place] > 0 ? gains[place] : -Infinity));
