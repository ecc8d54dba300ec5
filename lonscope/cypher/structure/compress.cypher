// Join the plateaus by their improving escapes: the compressed monotonic LON.
MATCH (p:Plateau:Lonscope {study: $study})
CALL (p) {
  CALL (p) {
    MATCH (p)<-[:IN_PLATEAU]-()-[e:ESCAPES_TO {kind: 'improving'}]->(target)
    WITH p, target, sum(e.weight) AS weight
    MATCH (target)-[:IN_PLATEAU]->(next)
    WITH p, next, sum(weight) AS weight
    CREATE (p)-[:LEADS_TO {weight: weight}]->(next)
    RETURN count(*) AS exits
  }
  SET p.is_sink = exits = 0
} IN TRANSACTIONS OF 500 ROWS
