// The recommended subset, the other stored ones, and the words for how they differ from it.

const { answer } = study;
const recommended = answer?.subsets[0];
const verdicts = new Map(answer?.verdicts.map((verdict) => [verdict.column, verdict]));
const waysOf = (column) => verdicts.get(column)?.ways ?? [];

let ranking;

// All subsets on the page but the recommended one: the good ones, then the rest, each by fitness.
// A listed swap may be no optimum and have no fitness, so those go by score.
function alternatives() {
  if (ranking) return ranking;
  const known = new Set(answer.subsets.map(({ id }) => id));
  const rest = optima.filter(({ id }) => !known.has(id)).map((optimum) => {
    const { id, fitness, score = study.isPriced ? null : fitness } = optimum;
    return { id, fitness, score, cost: null, isGood: false, columns: columnsOf(optimum) };
  });
  const merit = (subset) => (subset.isGood && answer.hasDifferences ? subset.score : subset.fitness);
  return (ranking = [...answer.subsets.slice(1), ...rest].sort((a, b) => b.isGood - a.isGood || merit(b) - merit(a)));
}

// Phrases in two parts, such as "area error" and " for radius error". A feature is paired with one that it was shown to replace.
function changes(chosen, most = 4) {
  let [gained, lost] = [without(chosen, recommended.columns), without(recommended.columns, chosen)];
  const replaces = (one, other) => waysOf(other).some((way) => way.length === 1 && way[0] === one);
  // One direction alone may be part of a joint swap.
  const isPair = (one, other) => replaces(one, other) + replaces(other, one) >= (answer.hasDifferences ? 2 : 1);
  const phrases = [];
  for (const old of lost) {
    const fresh = gained.find((column) => isPair(column, old));
    if (fresh === undefined || phrases.length === most) continue;
    phrases.push([study.features[fresh], ` for ${study.features[old]}`]);
    [gained, lost] = [without(gained, [fresh]), without(lost, [old])];
  }
  const [added, dropped] = [gained, lost].map((part) => listed(namesOf(part), most));
  if (gained.length && lost.length) phrases.push([added, ` for ${dropped}`]);
  else if (gained.length) phrases.push([`with ${added}`, ""]);
  else if (lost.length) phrases.push([`without ${dropped}`, ""]);
  return phrases;
}

// The optima of a raw landscape differ from the recommended subset in too much to be named by it.
function labelLines(node) {
  if (!answer || node.isPlateau) return [];
  if (node.id === recommended.id) return ["Recommended"];
  return study.isPriced ? changes(columnsOf(node)).map((phrase) => phrase.join("")) : [];
}

const labelOf = (node) => labelLines(node).join("; ");

// With the decimals that give the recommended score four digits.
function fixed(value, signDisplay = "auto") {
  const digits = Math.min(20, Math.max(0, 4 - Math.ceil(Math.log10(Math.abs(recommended.score) || 1))));
  const format = { minimumFractionDigits: digits, maximumFractionDigits: digits, signDisplay };
  return value.toLocaleString("en", format).replace("-", "−");
}

const leadOf = ({ score }) => (score === null || recommended.score === null ? null : score - recommended.score);

const spanText = (low, high) => `${fixed(low, "negative")} to ${fixed(high, "negative")}`;
const estimateText = (value, low, high) => fixed(value, "negative") + (low === null ? "" : ` (${spanText(low, high)})`);

function scoreText(subset) {
  const { score = null, difference = null, low = null, high = null } = subset;
  if (score === null) return "not scored";
  if (low !== null && subset !== recommended) return `${fixed(score)} (${fixed(difference, "exceptZero")}; ${spanText(low, high)})`;
  const lead = leadOf({ score });
  return lead ? `${fixed(score)} (${fixed(lead, "exceptZero")})` : fixed(score);
}

function costText({ cost }) {
  if (cost === null) return null;
  return cost === recommended.cost ? number(cost) : `${number(cost)} (${signed(cost - recommended.cost)})`;
}

function measures(subset) {
  const { score, fitness, cost } = subset;
  const isComparable = fitness !== null && recommended.fitness !== null;
  return [
    score === null ? scoreText(subset) : `${answer.metric} ${scoreText(subset)}`,
    score === null && isComparable && `fitness ${number(fitness)} (${signed(fitness - recommended.fitness)})`,
    counted(subset.columns.length, "feature"),
    cost !== null && `cost ${costText(subset)}`,
  ].filter(Boolean);
}

const recommendation = () => [
  element("b", {}, "Recommended: "),
  `${listed(namesOf(recommended.columns))} (${measures(recommended).join(", ")})`,
];
