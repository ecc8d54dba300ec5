// Substitutions and interactions, whose ends are features by position.
MATCH (f:Feature:Lonscope {study: $study})
WITH f ORDER BY f.index
WITH collect(f) AS features
CALL (features) {
  UNWIND $substitutions AS row
  WITH features[row.feature] AS f, features[row.substitute] AS substitute, row
  MERGE (f)-[:REPLACED_BY {together_with: row.together_with}]->(substitute)
}
CALL (features) {
  UNWIND $interactions AS row
  WITH features[row.first] AS first, features[row.second] AS second, row
  MERGE (first)-[i:INTERACTS_WITH]->(second)
  SET i.kind = row.kind, i.strength = row.strength
}
