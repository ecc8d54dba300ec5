// The minimal good subsets: as good as the recommended one, with nothing to spare.
// :param study => 'wdbc'
// :param limit => 25
MATCH (s:Subset:Lonscope {study: $study})
RETURN s.bits AS bits, s.size AS size, s.score AS score, s.cost AS cost,
  s.recommended AS recommended, s.features AS features
ORDER BY recommended DESC, size, score DESC, bits LIMIT toInteger($limit)
