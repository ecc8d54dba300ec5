// The number of plateaus that no improving escape leaves.
// :param study => 'wdbc'
MATCH (p:Plateau:Lonscope {study: $study, is_sink: true})
RETURN count(p) AS funnels
