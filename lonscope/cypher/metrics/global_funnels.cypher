// The number of funnels that end at the best level.
// :param study => 'wdbc'
MATCH (p:Plateau:Lonscope {study: $study, is_sink: true, is_global: true})
RETURN count(p) AS global_funnels
