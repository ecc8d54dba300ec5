// $rows has a list for each explained optimum, by its bits.
MATCH (o:Optimum:Lonscope {study: $study})
UNWIND $rows[o.bits] AS row
MATCH (f:Feature:Lonscope {study: $study, index: row.feature})
USING INDEX f:Feature(study, index)
MERGE (o)-[i:INCLUDES]->(f)
SET i.coefficient = row.coefficient, i.shap = row.shap
