// Each optimum's first step on its likeliest path to a global optimum, and that path's probability.
CALL gds.allShortestPaths.dijkstra.stream(
  $graph, {sourceNode: 0, relationshipWeightProperty: 'cost', logProgress: false}
) YIELD nodeIds, costs
WHERE size(nodeIds) > 1
CALL (nodeIds, costs) {
  MATCH (o) WHERE elementId(o) = $ranked[nodeIds[-1] - 1]
  SET o.reach = exp(-costs[-1])
  WITH o, nodeIds, costs WHERE NOT o.is_global
  MATCH (next) WHERE elementId(next) = $ranked[nodeIds[-2] - 1]
  CREATE (o)-[:LIKELIEST_STEP {probability: exp(costs[-2] - costs[-1])}]->(next)
} IN TRANSACTIONS OF 20000 ROWS
