// The global optima's share of ln(basin size), the 2019 paper's Bsize_global. Null where basins
// are not known, are all of size 1, or are not counts (some are below 1).
// :param study => 'wdbc'
MATCH (o:Optimum:Lonscope {study: $study})
WITH o ORDER BY o.rank
WITH min(o.basin) AS least, sum(log(o.basin)) AS total,
  sum(CASE WHEN o.is_global THEN log(o.basin) END) AS global
RETURN CASE WHEN least >= 1 AND total > 0 THEN global / total END AS global_log_basin
