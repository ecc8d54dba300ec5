// The nodes of a LON. A node is an optimum or a plateau; both have a key, a name and the optima they stand for.

import { without } from "logic/sets.js";

export function networkOf(study, optima, escapes) {
  const sizedBy = optima.some((optimum) => optimum.basin !== null) ? "basin" : "visits";
  const areBits = study.features.length > 0 && !study.isOfConfigurations;
  const plateaus = study.members.map((count, id) => ({ id, count, members: [], varying: study.varying[id] }));
  for (const optimum of optima) {
    const { id, bits, columns = [] } = optimum;
    for (let at = -1; areBits && (at = bits.indexOf("1", at + 1)) >= 0; ) columns.push(at);
    Object.assign(optimum, { key: `o${id}`, name: `Optimum ${id + 1}`, members: [optimum], varying: [], amount: optimum[sizedBy] ?? 0, columns });
    plateaus[optimum.plateau].members.push(optimum);
  }
  for (const plateau of plateaus) {
    const { members } = plateau;
    const { fitness, role, funnel, cluster } = members[0];
    const mean = (field) => members.reduce((sum, member) => sum + member[field], 0) / members.length;
    Object.assign(plateau, { fitness, role, funnel, cluster, x: mean("x"), depth: mean("depth") });
    Object.assign(plateau, { key: `p${plateau.id}`, name: `Plateau ${plateau.id + 1}`, isPlateau: true });
    // While the plateau is open, this carries the weight of the escapes that are not on the page.
    plateau.rest = { ...plateau, key: `r${plateau.id}`, name: `Rest of ${plateau.name}`, isRest: true };
  }
  // The stops of the fitness slider, worst first.
  const levels = [...new Set(optima.map((optimum) => optimum.fitness))].reverse();
  return { optima, escapes, plateaus, levels, sizedBy, links: study.links, minimise: study.minimise };
}

export const sharedColumns = ({ members, varying }) => without(members[0].columns, varying);
