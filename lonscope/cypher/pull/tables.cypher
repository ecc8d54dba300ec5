// The tables of the findings; and the model, which has no name.
MATCH (t:Table:Lonscope {study: $study})
RETURN t.name AS name, t.json AS json
UNION ALL
MATCH (m:Model:Lonscope {study: $study})
RETURN null AS name, m.json AS json
