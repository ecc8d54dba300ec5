// The number of plateaus; a lone optimum is a plateau of one.
// :param study => 'wdbc'
MATCH (p:Plateau:Lonscope {study: $study})
RETURN count(p) AS compressed_optima
