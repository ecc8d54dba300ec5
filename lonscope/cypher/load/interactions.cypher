UNWIND $rows AS row
MATCH (a:Feature:Lonscope {study: $study, index: row.first})
USING INDEX a:Feature(study, index)
MATCH (b:Feature:Lonscope {study: $study, index: row.second})
USING INDEX b:Feature(study, index)
MERGE (a)-[i:INTERACTS_WITH]->(b)
SET i.kind = row.kind, i.strength = row.strength
