// The number of escapes between different optima.
// :param study => 'wdbc'
MATCH (o:Optimum:Lonscope {study: $study})
RETURN sum(COUNT { (o)-[:ESCAPES_TO]->() }) AS edges
