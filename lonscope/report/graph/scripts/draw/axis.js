// The fitness axis. Each tick has the ``y`` at which it is on the screen; beta's is null if there is none.

import { paintLine, paintText } from "draw/canvas.js";
import { palette, study } from "draw/study.js";
import { number } from "logic/words.js";

export const GUTTER = 84;

export function paintAxisTitle(context, height) {
  context.save();
  context.translate(16, height / 2);
  context.rotate(-Math.PI / 2);
  paintText(context, study.axisTitle, 0, 0, "center", palette.ink);
  context.restore();
}

export function paintGrid(context, ticks, betaY, width) {
  const across = (y) => [GUTTER, width].map((x) => ({ x, y: Math.round(y) + 0.5 }));
  for (const { y } of ticks) paintLine(context, across(y), palette.rule);
  if (betaY !== null) paintLine(context, across(betaY), palette.muted, [2, 4]);
}

// Beta is named here, where no mark can cover it, in the place of the ticks near it.
export function paintGutter(context, ticks, betaY, height) {
  context.fillStyle = "#fff";
  context.fillRect(0, 0, GUTTER, height);
  for (const { y, label } of ticks) {
    if (y > 6 && y < height - 6 && (betaY === null || Math.abs(y - betaY) > 21)) paintText(context, label, GUTTER - 6, y, "right");
  }
  if (betaY !== null) ["beta", number(study.beta, 6)].forEach((text, row) => paintText(context, text, GUTTER - 6, betaY - 7 + 14 * row, "right", palette.ink));
  paintAxisTitle(context, height);
}
