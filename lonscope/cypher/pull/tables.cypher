MATCH (t:Table:Lonscope {study: $study})
RETURN t.name AS name, t.json AS json
