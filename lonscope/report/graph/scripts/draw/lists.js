// The parts that the side panel is made of.

import { element } from "draw/dom.js";
import { change, state } from "draw/state.js";
import { features, namesOf, noun } from "draw/study.js";
import { number } from "logic/words.js";

const ROWS = 8;
// A list grows by so many rows at a time, which keeps the page quick with thousands.
const MORE_ROWS = 200;

export const actions = (...buttons) => element("div", { className: "actions" }, buttons);

// ``entries`` are pairs of a name and a value, or an object of them.
export function facts(entries) {
  const known = (Array.isArray(entries) ? entries : Object.entries(entries)).filter(([, value]) => value !== null && value !== false);
  const text = (value) => (typeof value === "number" ? number(value) : value);
  return element("dl", {}, known.flatMap(([name, value]) => [element("dt", {}, name), element("dd", {}, text(value))]));
}

export const factList = (title, entries) => [element("h3", {}, title), facts(entries)];

export function featureList(title, columns, className = "") {
  if (!features.length) return [];
  const chip = (query) =>
    element("button", { type: "button", className: "chip", key: title + query, title: `Find this ${noun}`, onclick: () => change({ query }) }, query);
  return [
    element("h3", {}, `${title} (${columns.length})`),
    element("div", { className: `chips ${className}` }, columns.length ? namesOf(columns).map(chip) : "none"),
  ];
}

// The first items of a list, and a button for the next ones if there are any.
export function firstOf(title, items, atFirst) {
  const shown = items.slice(0, state.lengths.get(title) ?? atFirst);
  const left = items.length - shown.length;
  const onclick = () => change({ lengths: new Map(state.lengths).set(title, shown.length + MORE_ROWS) });
  const text = `Show ${number(Math.min(left, MORE_ROWS))} more`;
  return [shown, left > 0 && element("button", { type: "button", className: "more", key: title, onclick }, text)];
}

export function rowList(title, items, toRow) {
  if (!items.length) return [];
  const [shown, more] = firstOf(title, items, ROWS);
  const rows = shown.map(toRow).map(({ name, detail, label, onclick }) =>
    element("button", { type: "button", className: "row", onclick }, [name, detail, label].map((text) => text && element("span", {}, text))));
  return [element("h3", {}, more ? `${title} (${number(shown.length)} of ${number(items.length)})` : title), ...rows, more];
}
