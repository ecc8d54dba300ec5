// Each optimum's first step on its likeliest path to a global optimum, and that path's probability.
CALL gds.allShortestPaths.dijkstra.stream(
  $graph, {sourceNode: 0, relationshipWeightProperty: 'cost', logProgress: false}
) YIELD nodeIds, costs
WHERE size(nodeIds) > 1
CALL (nodeIds, costs) {
  MATCH (o:Optimum:Lonscope {study: $study, bits: $ranked[nodeIds[-1] - 1]})
  USING INDEX o:Optimum(study, bits)
  SET o.reach = exp(-costs[-1])
  WITH o, nodeIds, costs WHERE NOT o.is_global
  MATCH (next:Optimum:Lonscope {study: $study, bits: $ranked[nodeIds[-2] - 1]})
  USING INDEX next:Optimum(study, bits)
  CREATE (o)-[:LIKELIEST_STEP {probability: exp(costs[-2] - costs[-1])}]->(next)
} IN TRANSACTIONS OF 20000 ROWS
