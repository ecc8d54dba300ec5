MATCH (f:Feature:Lonscope {study: $study})
WITH f ORDER BY f.index
WITH collect(f) AS features
UNWIND $rows AS row
MATCH (o:Optimum:Lonscope {study: $study, bits: row.bits})
USING INDEX o:Optimum(study, bits)
WITH o, features[row.feature] AS f, row
MERGE (o)-[i:INCLUDES]->(f)
SET i.coefficient = row.coefficient, i.shap = row.shap
