// Each row has a panel's properties, and the positions of its features.
UNWIND $rows AS row
CREATE (p:Panel:Lonscope {study: $study})
SET p += row.properties
WITH p, row
UNWIND row.features AS index
MATCH (f:Feature:Lonscope {study: $study, index: index})
USING INDEX f:Feature(study, index)
MERGE (f)-[:IN_PANEL]->(p)
