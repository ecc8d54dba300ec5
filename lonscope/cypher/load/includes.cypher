UNWIND $rows AS row
MATCH (o:Optimum:Lonscope {study: $study, bits: row.bits})
USING INDEX o:Optimum(study, bits)
MATCH (f:Feature:Lonscope {study: $study, index: row.feature})
USING INDEX f:Feature(study, index)
MERGE (o)-[i:INCLUDES]->(f)
SET i.coefficient = row.coefficient, i.shap = row.shap
