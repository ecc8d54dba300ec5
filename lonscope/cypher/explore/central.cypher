// The optima that escapes lead to most, by weighted PageRank.
// :param study => 'wdbc'
// :param limit => 25
// :empty This study has no PageRank: it is unfinished, or was made without analyses.
MATCH (o:Optimum:Lonscope {study: $study}) WHERE o.pagerank IS NOT NULL
RETURN o.features AS features, o.pagerank AS pagerank, o.fitness AS fitness,
  o.is_global AS is_global, o.community AS community, o.bits AS bits
ORDER BY pagerank DESC, o.rank LIMIT toInteger($limit)
