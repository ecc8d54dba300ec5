// Each feature's share of the optima at least as fit as beta (null: the study's own beta).
// :param study => 'wdbc'
// :param beta => null
// :empty No optimum with features is as fit as beta.
MATCH (s:Study:Lonscope {study: $study}), (o:Optimum:Lonscope {study: $study})
WITH o, s.minimise AS minimise, coalesce($beta, s.beta, o.fitness) AS beta
WHERE CASE WHEN minimise THEN o.fitness <= beta ELSE o.fitness >= beta END
WITH collect(o) AS high WHERE high <> []
CALL (high) {
  MATCH (f:Feature:Lonscope {study: $study})
  RETURN f.name AS feature, f.index AS index, 0 AS held
  UNION ALL
  UNWIND high AS o
  UNWIND o.features AS feature
  RETURN feature, null AS index, 1 AS held
}
WITH feature, size(high) AS total, max(index) AS index, sum(held) AS optima
RETURN feature, toFloat(optima) / total AS presence, optima
ORDER BY presence DESC, index
