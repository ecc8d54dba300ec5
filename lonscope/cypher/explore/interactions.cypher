// Pairs of features that help each other (synergy) or carry the same information (overlap).
// :param study => 'wdbc'
// :param limit => 25
// :empty No pair was shown to interact.
MATCH (a:Feature:Lonscope {study: $study})-[i:INTERACTS_WITH]->(b)
RETURN a.name AS first, b.name AS second, i.kind AS kind, i.strength AS strength
ORDER BY abs(strength) DESC, first, second LIMIT toInteger($limit)
