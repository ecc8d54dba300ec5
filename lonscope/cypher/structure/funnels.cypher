// $funnels has the id of each plateau's sink, by rank.
MATCH (p:Plateau:Lonscope {study: $study})
CALL (p) {
  SET p.funnel = $funnels[p.rank - 1]
  WITH p
  MATCH (p)<-[:IN_PLATEAU]-(o)
  SET o.funnel = p.funnel
} IN TRANSACTIONS OF 10000 ROWS
