// The recommended subset, and the good ones that swap some of its features. Each one's difference
// from the recommended score lies between low and high.
// :param study => 'wdbc'
// :param limit => 25
// :empty This study has no good subsets, as it has no table or is unfinished.
MATCH (s:Subset:Lonscope {study: $study})
RETURN s.features AS features, s.size AS size, s.score AS score, s.difference AS difference,
  s.low AS low, s.high AS high, s.cost AS cost, s.recommended AS recommended, s.bits AS bits
ORDER BY recommended DESC, size, score DESC, bits LIMIT toInteger($limit)
