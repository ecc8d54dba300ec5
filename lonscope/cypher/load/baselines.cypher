// Where other selectors ended. An optimum that a sampled study never met gets no relationship.
CALL () {
  MATCH (old:Baseline:Lonscope {study: $study})
  DETACH DELETE old
}
UNWIND $rows AS row
CREATE (b:Baseline:Lonscope {study: $study})
SET b += row
WITH collect(b) AS baselines, collect(b.optimum) AS ends
MATCH (o:Optimum:Lonscope {study: $study}) WHERE o.bits IN ends
FOREACH (b IN [b IN baselines WHERE b.optimum = o.bits] | CREATE (b)-[:ENDS_AT]->(o))
