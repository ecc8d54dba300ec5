// The columns whose names match what the reader typed; null if that is nothing.

import { range } from "logic/sets.js";

// A whole name counts before a part of one, and the same case before another.
export function matchingColumns(features, query) {
  const wanted = query.trim().toLowerCase();
  if (!wanted) return null;
  const tests = [
    (name) => name === query,
    (name) => name.trim().toLowerCase() === wanted,
    (name) => name.toLowerCase().includes(wanted),
  ];
  const found = tests.map((test) => range(features.length).filter((column) => test(features[column])));
  return found.find((matches) => matches.length) ?? [];
}
