// The parts that the side panel is made of.

const ROWS = 8;
// A list grows by so many rows at a time, which keeps the panel quick with thousands.
const MORE_ROWS = 200;

const heading = (text) => element("h2", {}, text);
const paragraph = (text) => element("p", { className: "muted" }, text);
const button = (text, onclick) => element("button", { type: "button", onclick }, text);
const actions = (...buttons) => element("div", { className: "actions" }, buttons);

function facts(entries) {
  const known = Object.entries(entries).filter(([, value]) => value !== null && value !== false);
  const text = (value) => (typeof value === "number" ? number(value) : value);
  return element("dl", {}, known.flatMap(([name, value]) => [element("dt", {}, name), element("dd", {}, text(value))]));
}

function featureList(title, chosen, className = "") {
  if (!study.features.length) return [];
  const chip = (name) =>
    element("button", { type: "button", className: "chip", key: title + name, title: "Find this feature", onclick: () => search(name) }, name);
  return [
    element("h3", {}, `${title} (${chosen.length})`),
    element("div", { className: `chips ${className}` }, chosen.length ? namesOf(chosen).map(chip) : "none"),
  ];
}

// The first items of a list, and a button for the next ones if there are any.
function firstOf(title, items, atFirst) {
  const shown = items.slice(0, state.lengths.get(title) ?? atFirst);
  const left = items.length - shown.length;
  const onclick = () => {
    state.lengths.set(title, shown.length + MORE_ROWS);
    repaint();
  };
  const text = left > MORE_ROWS ? `Show ${MORE_ROWS} more` : `Show all ${number(items.length)}`;
  return [shown, left > 0 && element("button", { type: "button", className: "more", key: title, onclick }, text)];
}

function rowList(title, items, toRow) {
  if (!items.length) return [];
  const [shown, more] = firstOf(title, items, ROWS);
  const rows = shown.map(toRow).map(({ name, detail, label, onclick }) =>
    element("button", { type: "button", className: "row", onclick }, [name, detail, label].map((text) => text && element("span", {}, text))));
  return [element("h3", {}, more ? `${title} (${number(shown.length)} of ${number(items.length)})` : title), ...rows, more];
}
