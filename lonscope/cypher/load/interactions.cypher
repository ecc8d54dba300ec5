UNWIND $rows AS row
MATCH (a:Feature:Lonscope {study: $study, index: row.first})
MATCH (b:Feature:Lonscope {study: $study, index: row.second})
MERGE (a)-[i:INTERACTS_WITH]->(b)
SET i.kind = row.kind, i.strength = row.strength
