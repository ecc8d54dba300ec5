MERGE (t:Table:Lonscope {study: $study, name: $name})
SET t.json = $json
