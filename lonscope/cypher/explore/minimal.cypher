// The recommended subset, and the good ones that swap some of its features. Each one's difference
// from the recommended score lies between low and high.
// :param study => 'wdbc'
// :param limit => 25
MATCH (s:Subset:Lonscope {study: $study})
RETURN s.bits AS bits, s.size AS size, s.score AS score, s.cost AS cost,
  s.recommended AS recommended, s.features AS features,
  s.difference AS difference, s.low AS low, s.high AS high
ORDER BY recommended DESC, size, score DESC, bits LIMIT toInteger($limit)
