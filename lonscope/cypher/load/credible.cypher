UNWIND $rows AS row
MATCH (a:Feature:Lonscope {study: $study, index: row.feature})
USING INDEX a:Feature(study, index)
MATCH (b:Feature:Lonscope {study: $study, index: row.member})
USING INDEX b:Feature(study, index)
MERGE (a)-[c:CREDIBLE_MEMBER]->(b)
SET c.probability = row.probability
