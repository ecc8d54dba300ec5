// The best optima that have every feature in the list include, and none in the list exclude.
// :param study => 'wdbc'
// :param include => []
// :param exclude => []
// :param limit => 25
MATCH (o:Optimum:Lonscope {study: $study})
WHERE all(name IN $include WHERE name IN o.features)
  AND none(name IN $exclude WHERE name IN o.features)
RETURN o.bits AS bits, o.fitness AS fitness, o.size AS size, o.features AS features,
  o.score AS score
ORDER BY o.level DESC, size, bits LIMIT toInteger($limit)
