// The best optima; among equals, the smaller first.
// :param study => 'wdbc'
// :param limit => 25
// :empty No optimum has been found yet.
MATCH (o:Optimum:Lonscope {study: $study})
RETURN o.features AS features, o.size AS size, o.fitness AS fitness, o.score AS score,
  o.bits AS bits
ORDER BY o.level DESC, size, bits LIMIT toInteger($limit)
