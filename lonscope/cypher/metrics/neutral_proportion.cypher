// The share of optima that compressing the plateaus removes.
// :param study => 'wdbc'
MATCH (p:Plateau:Lonscope {study: $study})
RETURN 1 - toFloat(count(p)) / sum(p.members) AS neutral_proportion
