// The legend and the line below it, which says what is drawn and what is not.

import { board } from "draw/board.js";
import { sharpContext } from "draw/canvas.js";
import { byId, element } from "draw/dom.js";
import { DASHES, fitnessColour, groupColour, paintEdge, paintShape } from "draw/marks.js";
import { isMatch, scene, searched, state } from "draw/state.js";
import { lon, namesOf, noun, palette, study } from "draw/study.js";
import { capitalised, counted, countedOptima, number } from "logic/words.js";

export const SWATCH = { width: 22, height: 16 };

function shapeEntry(label, colour, shape = {}) {
  return { label, paint: (context) => paintShape(context, { role: "other", radius: 5, ...shape }, colour) };
}

function colourEntries() {
  if (state.colour === "role") return [];
  if (state.colour === "fitness") {
    const entry = (height) => shapeEntry(number(scene.low + height * (scene.high - scene.low), 4), fitnessColour(height));
    return [0, 0.25, 0.5, 0.75, 1].map(entry);
  }
  const groups = new Set(scene.nodes.map((node) => node[state.colour]));
  const coloured = palette.series.map((_, index) => index + 1).filter((group) => groups.delete(group));
  const entries = coloured.map((group) => shapeEntry(`${capitalised(state.colour)} ${group}`, groupColour(group)));
  const hasUngrouped = groups.delete(null);
  if (groups.size) entries.push(shapeEntry(`Other ${state.colour}s`, palette.roles.other));
  if (hasUngrouped) entries.push(shapeEntry(`In no ${state.colour}`, groupColour(null)));
  return entries;
}

// Each entry has a label, and paints its sample around the origin.
export function legendEntries() {
  if (board()) return board().legend();
  const fill = (role) => (state.colour === "role" ? palette.roles[role] : "#fff");
  const roles = Object.keys(study.roles).filter((role) => scene.nodes.some((node) => node.role === role));
  const shapes = roles
    .filter((role) => role !== "other" || state.colour === "role")
    .map((role) => shapeEntry(capitalised(study.roles[role]), fill(role), { role }));
  if (scene.nodes.some((node) => node.isPlateau)) {
    shapes.push(shapeEntry("Plateau (length: members)", fill("other"), { isPlateau: true, halfWidth: 10, radius: 4 }));
  }
  if (scene.nodes.some((node) => node.isRest)) {
    shapes.push(shapeEntry("Rest of an open plateau", "#fff", { isPlateau: true, halfWidth: 10, radius: 4 }));
  }
  const kinds = Object.keys(DASHES).filter((kind) => scene.edges.some((edge) => edge.kind === kind));
  const lines = kinds.map((kind) => ({
    label: capitalised(kind),
    paint: (context) => paintEdge(context, { kind, width: 2 }, { x: -11, y: 0 }, { x: 11, y: 0 }),
  }));
  return [...colourEntries(), ...shapes, ...lines];
}

export function showLegend() {
  const items = legendEntries().map(({ label, paint }) => {
    const swatch = element("canvas", { style: `width: ${SWATCH.width}px; height: ${SWATCH.height}px` });
    const context = sharpContext(swatch, SWATCH.width, SWATCH.height);
    context.translate(SWATCH.width / 2, SWATCH.height / 2);
    paint(context);
    return element("li", {}, swatch, label);
  });
  byId("legend").replaceChildren(...items);
  const sentences = board() ? [board().extent()] : [extent(), omissions()];
  byId("extent").textContent = [...sentences, searchResult()].filter(Boolean).join(" ");
}

function extent() {
  const { totals } = study;
  if (!totals.optima) return "No optima have been found yet.";
  const shown = lon.optima.filter(scene.isShown).length;
  const part = shown < totals.optima ? `the best ${number(shown)} of ` : "";
  const grouped = state.view === "compressed" ? ` in ${counted(lon.plateaus.filter(scene.isShown).length, "plateau")}` : "";
  const scales = `Size is ${lon.sizedBy}; line width is weight.`;
  return `Showing ${part}${countedOptima(totals.optima)}${grouped}, and ${counted(scene.edges.length, "edge")}. ${scales}`;
}

function omissions() {
  const { totals } = study;
  const climbing = lon.escapes.filter(({ kind }) => kind !== "deteriorating");
  const edges = { lon: totals.edges - lon.escapes.length, monotonic: totals.climbing - climbing.length, compressed: totals.links - lon.links.length }[state.view];
  const missing = [
    totals.optima > lon.optima.length && `the ${counted(totals.optima - lon.optima.length, "worst optimum", "worst optima")}`,
    edges > 0 && counted(edges, "edge"),
  ].filter(Boolean);
  return missing.length ? `Left out of this page: ${missing.join(" and ")}; the CSV files and Neo4j have all.` : "";
}

function searchResult() {
  if (searched === null) return "";
  if (!searched.length) return `No ${noun} has such a name.`;
  const what = searched.length > 1 ? `any of ${searched.length} matching ${noun}s` : `“${namesOf(searched)}”`;
  if (board()) return board().searchResult(what);
  return `Lit up: ${countedOptima(lon.optima.filter(scene.isShown).filter(isMatch).length)} with ${what}.`;
}
