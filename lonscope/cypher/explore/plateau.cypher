// The members of the plateau that holds the optimum bits (empty: the best one), with the
// features that vary in it, and which of those each member has.
// :param study => 'wdbc'
// :param bits => ''
// :param limit => 25
MATCH (start:Optimum:Lonscope {study: $study}) WHERE $bits IN ['', start.bits]
WITH start ORDER BY start.rank LIMIT 1
MATCH (start)-[:IN_PLATEAU]->(p)
WITH p, COLLECT { MATCH (p)<-[:IN_PLATEAU]-(o) RETURN o ORDER BY o.rank } AS members
WITH p, members, COLLECT {
  MATCH (f:Feature:Lonscope {study: $study})
  WHERE any(o IN members WHERE substring(o.bits, f.index, 1) <> substring(p.id, f.index, 1))
  RETURN f.name ORDER BY f.index
} AS varying
UNWIND members[..toInteger($limit)] AS o
RETURN o.bits AS bits, o.fitness AS fitness, p.members AS members, varying,
  [name IN varying WHERE name IN o.features] AS has
