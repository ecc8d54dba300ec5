MERGE (o:Oracle:Lonscope {study: $study})
SET o.json = $json
