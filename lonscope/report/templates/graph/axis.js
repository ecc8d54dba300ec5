// The fitness axis. Ticks are chosen for whatever range is on the screen.

const GUTTER = 84;

function ticksBetween(low, high, wanted) {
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

function paintLine(context, points, colour, dashes = []) {
  context.beginPath();
  for (const { x, y } of points) context.lineTo(x, y);
  context.setLineDash(dashes);
  context.lineWidth = 1;
  context.strokeStyle = colour;
  context.stroke();
  context.setLineDash([]);
}

function paintText(context, text, x, y, align, colour = palette.muted) {
  Object.assign(context, { font: font(12), textAlign: align, textBaseline: "middle", fillStyle: colour });
  context.fillText(text, x, y);
}

function paintAxisTitle(context, height) {
  context.save();
  context.translate(16, height / 2);
  context.rotate(-Math.PI / 2);
  paintText(context, study.axisTitle, 0, 0, "center", palette.ink);
  context.restore();
}

// Each tick has the ``y`` at which it is on the screen.
function paintGrid(context, ticks, betaY, width) {
  const across = (y) => [GUTTER, width].map((x) => ({ x, y: Math.round(y) + 0.5 }));
  for (const { y } of ticks) paintLine(context, across(y), palette.rule);
  if (betaY === null) return;
  paintLine(context, across(betaY), palette.muted, [2, 4]);
  paintText(context, `beta, ${number(study.beta, 6)}`, width - 6, betaY - 8, "right");
}

function paintGutter(context, ticks, height) {
  context.fillStyle = "#fff";
  context.fillRect(0, 0, GUTTER, height);
  for (const { y, label } of ticks) {
    if (y > 6 && y < height - 6) paintText(context, label, GUTTER - 6, y, "right");
  }
  paintAxisTitle(context, height);
}
