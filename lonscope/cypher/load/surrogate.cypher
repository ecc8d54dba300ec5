MERGE (o:Surrogate:Lonscope {study: $study})
SET o.json = $json
