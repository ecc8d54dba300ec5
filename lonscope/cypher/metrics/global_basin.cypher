// The global optima's share of basin size; null where basins are not known.
// :param study => 'wdbc'
MATCH (o:Optimum:Lonscope {study: $study})
WITH o ORDER BY o.rank
WITH sum(o.basin) AS total, sum(CASE WHEN o.is_global THEN o.basin END) AS global
RETURN CASE WHEN total > 0 THEN toFloat(global) / total END AS global_basin
