// The bar of controls above the graph.

import { byId, element } from "draw/dom.js";
import { savePicture } from "draw/picture.js";
import { change, isOnBoard, searched, select, state } from "draw/state.js";
import { answer, features, lon, study } from "draw/study.js";
import { matchingColumns } from "logic/search.js";
import { number } from "logic/words.js";

const form = byId("controls");
const controls = form.elements;

export function showControls() {
  for (const name of ["view", "space", "colour"]) controls[name].value = state[name];
  controls.floor.value = lon.levels.indexOf(state.floor);
  controls.threshold.value = lon.levels.length ? `${study.minimise ? "≤" : "≥"} ${number(state.floor)}` : "";
  if (controls.feature.value !== state.query) controls.feature.value = state.query;
}

// On a board, a feature opens once it is the only match. On the stage the panel lists the optima, and Enter opens it.
function search(query) {
  const found = matchingColumns(features, query);
  change({ query, ...(isOnBoard() && { selection: found?.length === 1 ? { feature: found[0] } : {} }) });
}

// By control, the values that this study allows.
export function startControls() {
  byId("features").append(...features.map((value) => element("option", { value })));
  controls.feature.hidden = !features.length;
  Object.assign(controls.floor, { max: Math.max(0, lon.levels.length - 1), disabled: lon.levels.length < 2 });
  form.querySelector("[value=compressed]").disabled = !study.structured;
  for (const group of ["cluster", "funnel"]) {
    form.querySelector(`[value=${group}]`).disabled = lon.optima.every((optimum) => optimum[group] === null);
  }
  controls.save.onclick = savePicture;
  form.onsubmit = (event) => event.preventDefault();
  controls.feature.onkeydown = ({ key }) => key === "Enter" && answer && searched?.length && select({ feature: searched[0] });
  form.oninput = ({ target: { name, value } }) => {
    if (name === "feature") return search(value);
    const isLeaving = name === "view" && (isOnBoard() || isOnBoard(value));
    change({ [name]: name === "floor" ? lon.levels[value] : value, ...(isLeaving && { selection: {} }) });
  };
  const allowed = (name) => [...controls[name]].filter(({ disabled }) => !disabled).map(({ value }) => value);
  return { view: allowed("view"), space: allowed("space"), colour: allowed("colour"), floor: lon.levels };
}
