// The reply to a reader's question: the first subset that ``lonscope best`` gives, where the page can find it.

import { SAME_COST } from "logic/costs.js";
import { surrogateOf } from "logic/surrogate.js";
import { common, distance, isSame, isWithin, lowest, overlaps, union, without } from "logic/sets.js";

export const NO_QUESTION = { include: [], exclude: [], maxFeatures: Infinity, maxCost: Infinity };

export const isAsked = ({ include, exclude, maxFeatures, maxCost }) =>
  include.length + exclude.length > 0 || maxFeatures < Infinity || maxCost < Infinity;

export const admits = ({ include, exclude, maxFeatures, maxCost }, { columns, cost }) =>
  isWithin(include, columns) && !overlaps(columns, exclude) && columns.length <= maxFeatures && cost <= maxCost * (1 + SAME_COST);

// A reply has a ``subset`` and its ``source``: "list", "climb", "amended" or "stored". Without a subset, ``source`` says why.
export function adviserOf(answer) {
  const { recommended, costs, kept } = answer;
  let surrogate;
  const consulted = () => (surrogate ??= answer.surrogate?.sketches && surrogateOf(answer.surrogate, costs));

  // The curve is moved to go through the nearest subset that was measured.
  function figured(columns) {
    const subset = answer.known(columns);
    if (subset.score !== null || !consulted()) return subset;
    const nearest = lowest(answer.stored.filter(({ score }) => score !== null), (other) => distance(other.columns, columns));
    return { ...subset, estimate: nearest.score + surrogate.estimate(columns) - surrogate.estimate(nearest.columns) };
  }

  function reply(asked) {
    const question = { ...asked, maxFeatures: Math.min(asked.maxFeatures, answer.maxFeatures ?? Infinity) };
    const { include, exclude, maxFeatures } = question;
    const needed = answer.known(union(include, kept));
    if (needed.columns.length === 0 && exclude.length === costs.own.length) return { source: "nothing" };
    if (!admits(question, needed)) return { source: needed.columns.length > maxFeatures ? "large" : "dear", needed, maxFeatures };
    const fitting = answer.stored.filter((subset) => admits(question, subset));
    const listed = lowest(fitting.filter(({ isGood }) => isGood), (subset) => (subset === recommended ? -1 : subset.cost));
    if (listed) return { source: "list", subset: answer.known(listed.columns) };
    const amended = answer.known(union(without(recommended.columns, exclude), include));
    if (answer.surrogate?.isEliminated && admits(question, amended)) return { source: "amended", subset: figured(amended.columns) };
    if (consulted()) return { source: "climb", subset: figured(surrogate.best(question)) };
    const gone = common(recommended.columns, exclude);
    const subset = fitting.find(({ bans }) => bans.some((column) => isSame([column], gone))) ?? fitting[0];
    return subset ? { source: "stored", subset: answer.known(subset.columns) } : { source: "amended", subset: admits(question, amended) ? amended : undefined };
  }

  return { reply, prepare: () => consulted()?.prepare() };
}
