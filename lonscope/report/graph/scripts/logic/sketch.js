// The evidence of subsets from a sketch (G, b), as in selection/sketch.py and selection/targets.py.
//
// G, with b as one more row, is kept swept on the columns of the last subset that was visited
// (Goodnight 1979). Sweeping a column in or out, with the pivot d and the entry u in b's row, changes
// the evidence by u² / 2d − ½ log |d|. So a flip or a swap needs only its own few columns.

import { range, sum } from "logic/sets.js";

// Where an entry stands in a lower triangle that is packed by rows.
const at = (i, j) => (i < j ? (j * (j + 1)) / 2 + i : (i * (i + 1)) / 2 + j);

// Only rounding takes a pivot beyond these.
const pivotOf = (entry, isIn) => (isIn ? Math.min(entry, -1e-300) : Math.max(entry, 1));
const gainOf = (pivot, slope) => (slope * slope) / pivot / 2 - Math.log(Math.abs(pivot)) / 2;

// Takes v vᵀ / pivot from the first so many rows.
function eliminate(triangle, vector, pivot, rows) {
  for (let i = 0, place = 0; i < rows; i++) {
    const factor = vector[i] / pivot;
    for (let j = 0; j <= i; j++) triangle[place++] -= factor * vector[j];
  }
}

function remembered(compute) {
  const known = new Map();
  return (subset) => known.get(subset.join()) ?? known.set(subset.join(), compute(subset)).get(subset.join());
}

function oneSketch({ features, first, second, penalties, share, outputs, moments }) {
  const size = first.length;
  const [stored, bytes] = [at(size, size), atob(moments)];
  const numbers = new Float64Array(stored * outputs);
  for (let place = 0, view = new Uint8Array(numbers.buffer); place < bytes.length; place++) view[place] = bytes.charCodeAt(place);
  const triangles = range(outputs).map(() => new Float64Array(stored + 1));
  const [part, vector] = [new Float64Array(stored + 1), new Float64Array(size + 1)];
  const [all, isSwept] = [range(size), new Uint8Array(size)];
  const touching = range(features).map(() => []);
  for (const column of all) for (const feature of new Set([first[column], second[column]])) touching[feature].push(column);
  let current, sweeps;

  function reset() {
    triangles.forEach((triangle, output) => triangle.fill(0).set(numbers.subarray(output * stored, (output + 1) * stored)));
    isSwept.fill(0);
    current = sweeps = 0;
  }

  function maskOf(subset) {
    const held = new Uint8Array(features);
    for (const feature of subset) held[feature] = 1;
    return held;
  }

  // Those of the columns that must be swept in or out to reach the features that are held.
  const differing = (columns, held) => columns.filter((column) => isSwept[column] !== (held[first[column]] & held[second[column]]));
  const paid = (columns) => sum(columns.map((column) => (isSwept[column] ? -penalties[column] : penalties[column])));

  // The change in evidence if these columns were swept. Those that leave go first, from the end.
  function change(columns) {
    const rows = [size, ...columns.filter((column) => !isSwept[column]), ...columns.filter((column) => isSwept[column])];
    let total = 0;
    for (const triangle of triangles) {
      for (let i = 0, place = 0; i < rows.length; i++) for (let j = 0; j <= i; j++) part[place++] = triangle[at(rows[i], rows[j])];
      for (let k = rows.length - 1; k > 0; k--) {
        for (let j = 0; j <= k; j++) vector[j] = part[at(k, j)];
        const pivot = pivotOf(vector[k], isSwept[rows[k]]);
        total += gainOf(pivot, vector[0]);
        eliminate(part, vector, pivot, k);
      }
    }
    return share * total - paid(columns);
  }

  function sweep(column) {
    current -= paid([column]);
    for (const triangle of triangles) {
      for (let j = 0; j <= size; j++) vector[j] = triangle[at(column, j)];
      const pivot = pivotOf(vector[column], isSwept[column]);
      current += share * gainOf(pivot, vector[size]);
      eliminate(triangle, vector, pivot, size + 1);
      for (let j = 0; j <= size; j++) triangle[at(column, j)] = j === column ? -1 / pivot : vector[j] / Math.abs(pivot);
    }
    isSwept[column] ^= 1;
    sweeps++;
  }

  // It starts afresh where that is quicker, and now and then so that rounding does not add up.
  function visit(subset) {
    const held = maskOf(subset);
    const leaving = differing(all, held).filter((column) => isSwept[column]);
    if (sweeps > 4 * size || 2 * leaving.length > sum(isSwept)) reset();
    else leaving.forEach(sweep);
    differing(all, held).forEach(sweep);
    return held;
  }

  function changeBy(held, ...moved) {
    for (const feature of moved) held[feature] ^= 1;
    const columns = differing([...new Set(moved.flatMap((feature) => touching[feature]))], held);
    for (const feature of moved) held[feature] ^= 1;
    return change(columns);
  }

  reset();
  return {
    features,
    evidence: remembered((subset) => current + change(differing(all, maskOf(subset)))),
    // The change from adding each feature, or from removing it if it is in the subset.
    flips: remembered((subset) => {
      const held = visit(subset);
      return range(features).map((feature) => changeBy(held, feature));
    }),
    // For each feature of the subset, the change from putting each outside feature in its place.
    swaps: remembered((subset) => {
      const held = visit(subset);
      return subset.map((member) => range(features).map((other) => (held[other] ? 0 : changeBy(held, member, other))));
    }),
  };
}

// With several targets, each has a sketch of its own, for which only the features in ``counts`` count.
export function sketchOf(stored) {
  if (stored.length === 1) return oneSketch(stored[0]);
  const parts = stored.map((each) => ({ sketch: oneSketch(each), counts: each.counts }));
  const all = range(stored[0].features);
  const among = (subset) => parts.map((part) => ({ ...part, own: subset.filter((feature) => part.counts[feature]) }));
  const flip = ({ sketch, counts, own }, feature) => (counts[feature] ? sketch.flips(own)[feature] : 0);
  const swap = (part, member, other) =>
    part.counts[member] && part.counts[other] ? part.sketch.swaps(part.own)[part.own.indexOf(member)][other] : flip(part, member) + flip(part, other);
  return {
    features: all.length,
    evidence: (subset) => sum(among(subset).map(({ sketch, own }) => sketch.evidence(own))),
    flips: remembered((subset) => {
      const own = among(subset);
      return all.map((feature) => sum(own.map((part) => flip(part, feature))));
    }),
    swaps: remembered((subset) => {
      const own = among(subset);
      return subset.map((member) => all.map((other) => (subset.includes(other) ? 0 : sum(own.map((part) => swap(part, member, other))))));
    }),
  };
}
