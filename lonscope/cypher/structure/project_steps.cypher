// Escapes reversed, each costing -ln of its share of its source's weight, and a node 0 that
// leads to every global optimum for free. A shortest path from 0 is then a likeliest path.
CALL () {
  MATCH (o:Optimum:Lonscope {study: $study})
  WITH o ORDER BY o.rank
  RETURN CASE WHEN o.is_global THEN 0 ELSE o.rank END AS source,
    CASE WHEN o.is_global THEN o.rank END AS target, 0.0 AS cost
  UNION ALL
  MATCH (o:Optimum:Lonscope {study: $study, is_global: false})
  WITH o, [(o)-[e:ESCAPES_TO]->(other) WHERE e.weight > 0 | [other.rank, e.weight]] AS escapes
  WITH o, escapes, reduce(total = 0.0, escape IN escapes | total + escape[1]) AS total
  UNWIND escapes AS escape
  RETURN escape[0] AS source, o.rank AS target, log(total / escape[1]) AS cost
}
RETURN gds.graph.project(
  $graph, source, target, {relationshipProperties: {cost: cost}}, {readConcurrency: 1, logProgress: false}
)
