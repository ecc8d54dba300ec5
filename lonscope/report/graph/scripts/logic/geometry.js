// Points, curves and ticks on the screen.

import { number } from "logic/words.js";

export function ticksBetween(low, high, wanted) {
  const rough = (high - low) / Math.max(wanted, 2);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const size = Math.max(Math.abs(low), Math.abs(high));
  const decimals = Math.max(0, -Math.floor(Math.log10(step) + 1e-9));
  const isPlain = size < 1e7 && decimals <= 7;
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 || 0 }, (_, index) => {
    const value = (first + index) * step;
    return { value, label: isPlain ? value.toFixed(decimals).replace("-", "−") : number(value, 6) };
  });
}

// The control point of an edge's curve, as vis-network's "curvedCW" places it.
export function bend(roundness, from, to) {
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  const reach = roundness / 2 + 0.5;
  const angle = Math.atan2(-dy, dx) + reach * Math.PI;
  const length = reach * Math.hypot(dx, dy);
  return { x: from.x + length * Math.sin(angle), y: from.y + length * Math.cos(angle) };
}

function distanceToSegment(point, from, to) {
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  const along = ((point.x - from.x) * dx + (point.y - from.y) * dy) / (dx * dx + dy * dy || 1);
  const share = Math.max(0, Math.min(1, along));
  return Math.hypot(from.x + share * dx - point.x, from.y + share * dy - point.y);
}

export function distanceToCurve(point, roundness, from, to) {
  const via = bend(roundness, from, to);
  const along = (t, axis) => (1 - t) ** 2 * from[axis] + 2 * t * (1 - t) * via[axis] + t ** 2 * to[axis];
  const stops = roundness ? [0, 0.2, 0.4, 0.6, 0.8, 1] : [0, 1];
  const points = stops.map((t) => ({ x: along(t, "x"), y: along(t, "y") }));
  return Math.min(...points.slice(1).map((end, index) => distanceToSegment(point, points[index], end)));
}
