// The smallest optima that are at least as fit as beta (null: the study's own beta).
// :param study => 'wdbc'
// :param beta => null
// :param limit => 25
// :empty No optimum is as fit as beta.
MATCH (s:Study:Lonscope {study: $study}), (o:Optimum:Lonscope {study: $study})
WITH o, s.minimise AS minimise, coalesce($beta, s.beta, o.fitness) AS beta
WHERE CASE WHEN minimise THEN o.fitness <= beta ELSE o.fitness >= beta END
RETURN o.features AS features, o.size AS size, o.fitness AS fitness, o.score AS score,
  o.bits AS bits
ORDER BY size, o.level DESC, bits LIMIT toInteger($limit)
