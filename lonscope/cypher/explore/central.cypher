// The optima that escapes lead to most, by weighted PageRank.
// :param study => 'wdbc'
// :param limit => 25
MATCH (o:Optimum:Lonscope {study: $study}) WHERE o.pagerank IS NOT NULL
RETURN o.bits AS bits, o.pagerank AS pagerank, o.fitness AS fitness, o.is_global AS is_global,
  o.community AS community
ORDER BY pagerank DESC, o.rank LIMIT toInteger($limit)
