// The nodes and edges of the chosen view, whichever way they are then drawn.

import { sum } from "logic/sets.js";

const closedNode = (plateau) => (plateau.count > 1 ? plateau : plateau.members[0]);
export const totalWeight = (edges) => sum(edges.map((edge) => edge.weight));

// Only optima that are at least as fit as the ``floor`` are shown. ``opened`` are the plateaus that the reader has opened.
export function sceneOf(network, { view, floor, opened }) {
  const { optima, plateaus, escapes, minimise } = network;
  const isOpen = (plateau) => view !== "compressed" || opened.includes(plateau);
  const isShown = ({ fitness }) => (minimise ? fitness <= floor : fitness >= floor);
  const nodeOf = (optimum) => (isOpen(plateaus[optimum.plateau]) ? optimum : closedNode(plateaus[optimum.plateau]));
  const inView = view === "compressed"
    ? linksInView(network, isOpen, nodeOf)
    : escapes.filter(({ kind }) => kind !== "deteriorating" || view === "lon").map(({ from, to, weight, kind }) => edgeBetween(optima[from], optima[to], weight, kind));
  const edges = inView.filter(({ from, to }) => isShown(from) && isShown(to));
  const rests = edges.flatMap(({ from, to }) => [from, to]).filter((node) => node.isRest);
  // The best come last, so that they are drawn on top.
  const nodes = [...new Set([...optima.filter(isShown).map(nodeOf), ...rests])].reverse();
  const fitnesses = nodes.map((node) => node.fitness);
  const [least, most] = nodes.length ? [Math.min(...fitnesses), Math.max(...fitnesses)] : [0, 0];
  const margin = least === most ? Math.abs(least) / 100 || 1 : 0;
  const [low, high] = [least - margin, most + margin];
  sizeNodes(nodes, network);
  sizeEdges(edges);
  const opacity = Math.max(0.1, Math.min(0.85, 8 / Math.sqrt(edges.length)));
  return { nodes, edges, low, high, opacity, isShown, nodeOf, heightOf: (fitness) => (fitness - low) / (high - low) };
}

// A link to or from an open plateau comes apart into edges whose weights add up to its own.
function linksInView({ optima, plateaus, escapes, links }, isOpen, nodeOf) {
  const parts = new Map();
  for (const { from, to, weight, kind } of escapes) {
    const ends = [optima[from], optima[to]];
    if (kind === "deteriorating" || !ends.some(({ plateau }) => isOpen(plateaus[plateau]))) continue;
    const link = kind === "neutral" ? kind : ends.map(({ plateau }) => plateau).join();
    const edge = edgeBetween(...ends.map(nodeOf), 0, kind);
    const merged = parts.get(link) ?? parts.set(link, new Map()).get(link);
    if (!merged.has(edge.key)) merged.set(edge.key, edge);
    merged.get(edge.key).weight += weight;
  }
  const between = links.flatMap(({ from, to, weight, kind }) => {
    const drawn = [...(parts.get([from, to].join())?.values() ?? [])];
    const left = weight - totalWeight(drawn);
    if (left <= weight * 1e-9) return drawn;
    for (const edge of drawn) edge.isPartial = edge.from.isPlateau || edge.to.isPlateau;
    const ends = [plateaus[from], plateaus[to]].map((plateau) => (isOpen(plateau) ? plateau.rest : closedNode(plateau)));
    return [...drawn, edgeBetween(...ends, left, kind)];
  });
  return [...(parts.get("neutral")?.values() ?? []), ...between];
}

// If they were straight, neutral edges would hide in their row, and deteriorating ones under the way back.
function edgeBetween(from, to, weight, kind) {
  return { key: from.key + to.key, from, to, weight, kind, roundness: kind === "improving" ? 0 : 0.15 };
}

// Sizes are in screen pixels at any zoom, so that zooming in pulls a crowd apart.
function sizeNodes(nodes, { optima, plateaus }) {
  const smallest = Math.max(2.2, Math.min(7, 60 / Math.sqrt(nodes.length)));
  const amounts = optima.map((optimum) => optimum.amount);
  const [least, most] = [Math.min(...amounts), Math.max(...amounts)].map(Math.sqrt);
  // Area follows the amount, for as long as that keeps the largest mark small.
  const growth = Math.min(8, smallest * (most / (least || 1e-9) - 1));
  const largest = Math.max(8, ...plateaus.map(({ count }) => count));
  for (const node of nodes) {
    const share = node.isPlateau ? 0 : (Math.sqrt(node.amount) - least) / (most - least || 1);
    node.radius = smallest + (node.role === "other" ? 0 : 1) + growth * share;
    node.halfWidth = node.radius + (node.isPlateau ? 2 + 40 * (node.count / largest) : 0);
  }
}

function sizeEdges(edges) {
  const weights = edges.map((edge) => edge.weight);
  const [least, most] = [Math.min(...weights), Math.max(...weights)];
  const thinnest = edges.length > 1500 ? 0.6 : 1;
  for (const edge of edges) edge.width = thinnest + 3 * ((edge.weight - least) / (most - least || 1));
}
