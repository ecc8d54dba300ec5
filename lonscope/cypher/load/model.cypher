MERGE (m:Model:Lonscope {study: $study})
SET m.json = $json
