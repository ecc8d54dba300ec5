// Text beside the marks of the stage, as far as there is room. Zooming in makes room for more.

import { GUTTER } from "draw/axis.js";
import { font, paintText } from "draw/canvas.js";
import { labelLines } from "draw/phrases.js";
import { isMatch, scene, selectedNodes } from "draw/state.js";
import { answer, lon, palette, study } from "draw/study.js";

const MOST_LABELS = 12;

const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;

// The selection comes first, then the recommended subset, then the best.
function nodesToLabel() {
  const chosen = scene.nodes.filter((node) => node === lon.optima[answer?.recommended.id]);
  const others = (answer && study.isPriced) || study.isOfConfigurations ? scene.nodes.filter(isMatch).reverse() : [];
  return [...new Set([...selectedNodes(), ...chosen, ...others])];
}

export function paintLabels(context, locate, width, height) {
  const boxOf = (node) => {
    const { x, y } = locate(node);
    return { left: x - node.halfWidth - 2, right: x + node.halfWidth + 2, top: y - node.radius - 2, bottom: y + node.radius + 2 };
  };
  const fits = (box) => box.left > GUTTER && box.right < width && box.top > 0 && box.bottom < height;
  const marks = nodesToLabel().map((node) => [node, boxOf(node)]).filter(([, box]) => fits(box));
  const taken = marks.map(([, box]) => box);
  const isFree = (box) => !taken.some((other) => overlap(box, other));
  context.font = font(12);
  for (const [node, mark] of marks.slice(0, MOST_LABELS)) {
    const lines = labelLines(node).length ? labelLines(node) : [node.name];
    const [across, down] = [Math.max(...lines.map((line) => context.measureText(line).width)) + 6, 14 * lines.length + 2];
    const [x, y] = [(mark.left + mark.right - across) / 2, (mark.top + mark.bottom - down) / 2];
    const [beside, before, above, below] = [mark.right + 3, mark.left - across - 3, mark.top - down - 3, mark.bottom + 3];
    const corners = [[beside, y], [before, y], [x, above], [x, below], [mark.left, above], [mark.left, below]];
    const boxes = corners.map(([left, top]) => ({ left, top, right: left + across, bottom: top + down })).filter(fits);
    const box = boxes.find(isFree) ?? (selectedNodes().includes(node) && boxes[0]);
    if (!box) continue;
    taken.push(box);
    context.fillStyle = "rgba(255, 255, 255, 0.88)";
    context.fillRect(box.left, box.top, across, down);
    lines.forEach((line, row) => paintText(context, line, box.left + 3, box.top + 8 + 14 * row, "left", palette.ink));
  }
}
