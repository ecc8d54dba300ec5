UNWIND $rows AS row
MATCH (a:Feature:Lonscope {study: $study, index: row.feature})
MATCH (b:Feature:Lonscope {study: $study, index: row.substitute})
MERGE (a)-[r:REPLACED_BY {together_with: row.together_with}]->(b)
SET r += row.figures
