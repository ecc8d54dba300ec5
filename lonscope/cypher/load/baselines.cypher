// Where other selectors ended. An optimum that a sampled study never met gets no relationship.
CALL () {
  MATCH (old:Baseline:Lonscope {study: $study})
  DETACH DELETE old
}
UNWIND $rows AS row
CREATE (b:Baseline:Lonscope {study: $study})
SET b += row
WITH b
MATCH (o:Optimum:Lonscope {study: $study, bits: b.optimum})
USING INDEX o:Optimum(study, bits)
CREATE (b)-[:ENDS_AT]->(o)
