// $labels has each optimum's component, by rank.
MATCH (o:Optimum:Lonscope {study: $study})
WITH $labels[o.rank - 1] AS component, min(o.bits) AS id, collect(o) AS members
CALL (id, members) {
  WITH id, members, members[0] AS first
  CREATE (p:Plateau:Lonscope {
    study: $study, id: id, fitness: reduce(f = first.fitness, o IN members |
      CASE o.bits WHEN id THEN o.fitness ELSE f END),
    level: first.level, members: size(members), is_global: first.is_global,
    rank: reduce(best = first.rank, o IN members | CASE WHEN o.rank < best THEN o.rank ELSE best END)
  })
  FOREACH (o IN members | SET o.plateau = id CREATE (o)-[:IN_PLATEAU]->(p))
} IN TRANSACTIONS OF 5000 ROWS
