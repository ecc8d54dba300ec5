// The members of the plateau that holds the optimum bits (empty: the best one), with the
// features that vary in it, and which of those each member has.
// :param study => 'wdbc'
// :param bits => ''
// :param limit => 25
// :empty This study has no such optimum, or is unfinished.
MATCH (start:Optimum:Lonscope {study: $study}) WHERE $bits IN ['', start.bits]
WITH start ORDER BY start.rank LIMIT 1
MATCH (start)-[:IN_PLATEAU]->(p)
WITH p, COLLECT {
  MATCH (p)<-[:IN_PLATEAU]-(member)
  UNWIND member.features AS name
  WITH name, count(*) AS holders WHERE holders < p.members
  WITH collect(name) AS names
  MATCH (f:Feature:Lonscope {study: $study}) WHERE f.name IN names
  RETURN f.name ORDER BY f.index
} AS varying
MATCH (p)<-[:IN_PLATEAU]-(o)
WITH p, varying, o ORDER BY o.rank LIMIT toInteger($limit)
RETURN [name IN varying WHERE name IN o.features] AS has, varying, o.fitness AS fitness,
  p.members AS members, o.bits AS bits
