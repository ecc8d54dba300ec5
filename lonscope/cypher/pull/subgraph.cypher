MATCH (o:Optimum:Lonscope {study: $study})
RETURN o, [(o)-[e:ESCAPES_TO]->(target) | [target.bits, properties(e)]] AS escapes
