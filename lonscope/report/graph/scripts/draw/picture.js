// Saves the stage or the board as a PNG, with the title, the legend and what is left out.

import { font, paintText, sharpContext } from "draw/canvas.js";
import { byId, element, shape } from "draw/dom.js";
import { SWATCH, legendEntries } from "draw/legend.js";
import { renderer, stage } from "draw/stage.js";
import { isOnBoard, state } from "draw/state.js";
import { palette, study } from "draw/study.js";

const LINE = 20;

// Sets out items of known widths in lines below ``top``.
function flow(items, width, top) {
  let [x, y] = [16, top];
  return items.map((item) => {
    if (x > 16 && x + item.width > width) [x, y] = [16, y + LINE];
    const placed = { ...item, x, y };
    x += item.width;
    return placed;
  });
}

// A canvas takes HTML only inside an SVG image, which needs a copy of the styles.
async function imageOf(part) {
  const { fontFamily, fontSize, lineHeight, color } = getComputedStyle(part);
  const copy = element("div", { className: document.body.className }, document.querySelector("style").cloneNode(true), part.cloneNode(true));
  copy.dataset.view = state.view;
  Object.assign(copy.style, { fontFamily, fontSize, lineHeight, color, containerType: "inline-size" });
  const size = { width: part.clientWidth, height: part.clientHeight };
  const svg = shape("svg", size, shape("foreignObject", size, copy));
  const image = element("img", { src: `data:image/svg+xml,${encodeURIComponent(new XMLSerializer().serializeToString(svg))}` });
  await image.decode();
  return image;
}

export async function savePicture() {
  const part = isOnBoard() ? byId("sheet") : stage;
  const { clientWidth: width, clientHeight: height } = part;
  const image = isOnBoard() ? await imageOf(part) : renderer().canvas();
  const canvas = element("canvas", {});
  const ruler = Object.assign(canvas.getContext("2d"), { font: font(12) });
  const measured = (entry, gap) => ({ ...entry, width: ruler.measureText(entry.label).width + gap });
  const legend = flow(legendEntries().map((entry) => measured(entry, SWATCH.width + 18)), width, height + LINE);
  const title = [...document.querySelectorAll("header > *")].map((part) => part.textContent).join(" · ");
  const words = `${title}. ${byId("extent").textContent}`.split(" ").map((label) => measured({ label }, 4));
  const caption = flow(words, width, (legend.at(-1)?.y ?? height) + LINE);

  const bottom = caption.at(-1).y + LINE;
  const context = sharpContext(canvas, width, bottom);
  context.fillStyle = "#fff";
  context.fillRect(0, 0, width, bottom);
  context.drawImage(image, 0, 0, width, height);
  for (const { label, paint, x, y } of [...legend, ...caption]) {
    paintText(context, label, paint ? x + SWATCH.width + 4 : x, y, "left", paint ? palette.ink : palette.muted);
    context.save();
    context.translate(x + SWATCH.width / 2, y);
    paint?.(context);
    context.restore();
  }
  element("a", { href: canvas.toDataURL("image/png"), download: `${study.name}-${state.view}.png` }).click();
}
