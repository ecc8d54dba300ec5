MATCH (b:Batch:Lonscope {study: $study})
RETURN properties(b) AS properties
