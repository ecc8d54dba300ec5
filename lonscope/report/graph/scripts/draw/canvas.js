// Lines and text on a canvas.

import { palette } from "draw/study.js";

export const font = (size) => `${size}px ${getComputedStyle(document.body).fontFamily}`;

// Sizes a canvas for this screen's density, and gives a context that counts in CSS pixels.
export function sharpContext(canvas, width, height) {
  Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
  const context = canvas.getContext("2d");
  context.scale(devicePixelRatio, devicePixelRatio);
  return context;
}

export function paintLine(context, points, colour, dashes = []) {
  context.beginPath();
  for (const { x, y } of points) context.lineTo(x, y);
  context.setLineDash(dashes);
  context.lineWidth = 1;
  context.strokeStyle = colour;
  context.stroke();
  context.setLineDash([]);
}

export function paintText(context, text, x, y, align, colour = palette.muted) {
  Object.assign(context, { font: font(12), textAlign: align, textBaseline: "middle", fillStyle: colour });
  context.fillText(text, x, y);
}
