// Each optimum's first step on its likeliest path to a global optimum, and that path's probability.
MATCH (o:Optimum:Lonscope {study: $study})
WITH o ORDER BY o.rank
WITH collect(o) AS optima
CALL gds.allShortestPaths.dijkstra.stream(
  $graph, {sourceNode: 0, relationshipWeightProperty: 'cost', logProgress: false}
) YIELD nodeIds, costs
WHERE size(nodeIds) > 1
WITH optima[nodeIds[-1] - 1] AS o, optima[nodeIds[-2] - 1] AS next, costs
CALL (o, next, costs) {
  SET o.reach = exp(-costs[-1])
  WITH o, next, costs WHERE NOT o.is_global
  CREATE (o)-[:LIKELIEST_STEP {probability: exp(costs[-2] - costs[-1])}]->(next)
} IN TRANSACTIONS OF 20000 ROWS
