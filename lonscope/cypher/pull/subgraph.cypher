MATCH (o:Optimum:Lonscope {study: $study})
OPTIONAL MATCH (o)-[e:ESCAPES_TO]->(target)
RETURN o, e, target
