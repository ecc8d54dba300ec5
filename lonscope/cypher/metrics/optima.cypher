// The number of local optima.
// :param study => 'wdbc'
MATCH (o:Optimum:Lonscope {study: $study})
RETURN count(o) AS optima
