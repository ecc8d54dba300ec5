// The number of optima at the best level.
// :param study => 'wdbc'
MATCH (o:Optimum:Lonscope {study: $study, is_global: true})
RETURN count(o) AS global_optima
