// A few of the best optima, to check that an objective is the one that they came from.
MATCH (o:Optimum:Lonscope {study: $study})
RETURN o.bits AS bits, o.level AS level ORDER BY level DESC, bits LIMIT 3
