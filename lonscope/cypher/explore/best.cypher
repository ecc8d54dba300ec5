// The best optima; among equals, the smaller first.
// :param study => 'wdbc'
// :param limit => 25
MATCH (o:Optimum:Lonscope {study: $study})
RETURN o.bits AS bits, o.fitness AS fitness, o.size AS size, o.features AS features,
  o.score AS score
ORDER BY o.level DESC, size, bits LIMIT toInteger($limit)
