UNWIND $rows AS row
MATCH (a:Feature:Lonscope {study: $study, index: row.feature})
USING INDEX a:Feature(study, index)
MATCH (b:Feature:Lonscope {study: $study, index: row.substitute})
USING INDEX b:Feature(study, index)
MERGE (a)-[r:REPLACED_BY {together_with: row.together_with}]->(b)
SET r += row.properties
