// $rows has a list for each optimum that is to be linked, by its bits.
WITH COLLECT { MATCH (f:Feature:Lonscope {study: $study}) RETURN f ORDER BY f.index } AS features
MATCH (o:Optimum:Lonscope {study: $study})
FOREACH (row IN $rows[o.bits] | FOREACH (f IN [features[row.feature]] |
  CREATE (o)-[:INCLUDES {coefficient: row.coefficient, shap: row.shap}]->(f)
))
