// Each feature's share of the optima at least as fit as beta (null: the study's own beta).
// :param study => 'wdbc'
// :param beta => null
MATCH (s:Study:Lonscope {study: $study}), (o:Optimum:Lonscope {study: $study})
WITH o, s.minimise AS minimise, coalesce($beta, s.beta, o.fitness) AS beta
WHERE CASE WHEN minimise THEN o.fitness <= beta ELSE o.fitness >= beta END
WITH collect(o.bits) AS high WHERE high <> []
MATCH (f:Feature:Lonscope {study: $study})
WITH f, size(high) AS total, size([bits IN high WHERE substring(bits, f.index, 1) = '1']) AS optima
RETURN f.name AS feature, toFloat(optima) / total AS presence, optima
ORDER BY presence DESC, f.index
