// The optima that are at least as fit as $beta, a list of values each.
MATCH (o:Optimum:Lonscope {study: $study})
WHERE $beta IS NULL OR CASE WHEN $minimise THEN o.fitness <= $beta ELSE o.fitness >= $beta END
OPTIONAL MATCH (o)-[:IN_PLATEAU]->(p)
RETURN [
  o.bits, o.fitness, o.level, o.size, o.visits, o.returns, o.basin, o.is_global,
  o.plateau, p.is_sink, o.funnel, o.pagerank, o.community, o.cluster, o.score
] AS values
