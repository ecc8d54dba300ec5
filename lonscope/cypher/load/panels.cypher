UNWIND $rows AS row
MERGE (p:Panel:Lonscope {study: $study, name: row.name})
SET p += row
WITH p
MATCH (f:Feature:Lonscope {study: $study}) WHERE f.name IN p.features
MERGE (f)-[:IN_PANEL]->(p)
