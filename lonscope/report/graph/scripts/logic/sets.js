// Subsets, as arrays of feature numbers in rising order.

export const range = (count) => Array.from({ length: count }, (_, index) => index);
export const sum = (numbers) => numbers.reduce((total, each) => total + each, 0);
export const sorted = (features) => [...features].sort((a, b) => a - b);
export const union = (...subsets) => sorted(new Set(subsets.flat()));

export function without(subset, others) {
  const gone = new Set(others);
  return subset.filter((feature) => !gone.has(feature));
}

export const common = (subset, other) => without(subset, without(subset, other));
export const overlaps = (subset, other) => without(subset, other).length < subset.length;
export const isWithin = (subset, other) => !without(subset, other).length;
export const flipped = (subset, features) => union(without(subset, features), without(features, subset));
export const distance = (subset, other) => flipped(subset, other).length;
export const isSame = (subset, other) => subset.length === other.length && isWithin(subset, other);

// The first item with the highest merit; none if no merit is above minus infinity.
export function highest(items, meritOf) {
  let [found, most] = [undefined, -Infinity];
  for (const item of items) {
    const merit = meritOf(item);
    if (merit > most) [found, most] = [item, merit];
  }
  return found;
}

export const lowest = (items, amountOf) => highest(items, (item) => -amountOf(item));
