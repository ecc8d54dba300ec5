// Each of several targets, and what the features are worth to it.
UNWIND $rows AS row
CREATE (t:Target:Lonscope {study: $study})
SET t += row.properties
WITH t, row
UNWIND row.worths AS worth
MATCH (f:Feature:Lonscope {study: $study, index: worth.feature})
USING INDEX f:Feature(study, index)
CREATE (f)-[w:WORTH_TO]->(t)
SET w += worth.properties
