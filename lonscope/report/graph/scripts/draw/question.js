// The form in which the reader rules features out or in, and sets limits.

import { breakable, byId, element, refill } from "draw/dom.js";
import { firstOf } from "draw/lists.js";
import { ask, isSought, rule, state } from "draw/state.js";
import { answer, features } from "draw/study.js";
import { limitsOf } from "logic/address.js";
import { NO_QUESTION, isAsked } from "logic/questions.js";
import { range, union, without } from "logic/sets.js";

// So many features of each group are listed at first. The search finds the others.
const ROWS = 500;

const limits = [...document.querySelectorAll("#question [type=number]")];
const rows = new Map();

function rowOf(column) {
  if (rows.has(column)) return rows.get(column);
  const disabled = answer.kept.includes(column);
  const box = element("input", { type: "checkbox", ariaLabel: features[column], disabled, onchange: () => rule(column, !box.checked && "exclude") });
  const onclick = () => rule(column, !state.question.include.includes(column) && "include");
  const name = Object.assign(breakable(features[column]), { id: `name-${column}` });
  const pin = element("button", { type: "button", className: "pin", disabled, onclick }, "require");
  pin.setAttribute("aria-describedby", name.id);
  const row = element("li", { title: disabled ? "You asked to keep it" : "" }, element("label", { className: "tick" }, box, name), pin);
  return rows.set(column, Object.assign(row, { box, pin })).get(column);
}

// Rows stay where they are while the reader ticks, and so does the keyboard.
function showGroup(id, columns, held) {
  const { include, exclude } = state.question;
  const [first, more] = firstOf(id, columns.filter((column) => isSought([column])), ROWS);
  const shown = [...new Set([...first, ...columns.filter((column) => include.includes(column) || exclude.includes(column))])];
  for (const column of shown) {
    const row = rowOf(column);
    row.box.checked = !exclude.includes(column);
    row.pin.ariaPressed = include.includes(column) || answer.kept.includes(column);
    row.classList.toggle("held", held.includes(column));
  }
  const [list, rest] = byId(id).querySelectorAll("ul, div");
  const isSame = list.children.length === shown.length && shown.every((column, place) => list.children[place] === rowOf(column));
  if (!isSame) list.replaceChildren(...shown.map(rowOf));
  refill(rest, [more]);
  byId(id).hidden = !shown.length;
}

// ``held`` are the features of the reply.
export function showQuestion(held) {
  const chosen = answer.recommended.columns;
  const standIns = union(...answer.swaps.map(({ added }) => added));
  showGroup("chosen", chosen, held);
  showGroup("others", without([...standIns, ...without(range(features.length), standIns)], chosen), held);
  for (const input of limits.filter((each) => each !== document.activeElement)) {
    input.value = state.question[input.name] < Infinity ? state.question[input.name] : "";
  }
  byId("again").ariaDisabled = !isAsked(state.question);
}

export function startQuestion() {
  limits[1].closest("label").hidden = !answer.costs.dearest;
  byId("question").onsubmit = (event) => event.preventDefault();
  for (const input of limits) input.oninput = () => ask(limitsOf(...limits.map((each) => each.valueAsNumber)));
  byId("again").onclick = () => ask(NO_QUESTION);
}
