// $labels has each plateau's tree, by rank. A funnel is named after its sink.
MATCH (p:Plateau:Lonscope {study: $study})
WITH $labels[p.rank - 1] AS tree, collect(p) AS plateaus, max(CASE WHEN p.is_sink THEN p.id END) AS sink
UNWIND plateaus AS p
CALL (p, sink) {
  SET p.funnel = sink
  WITH p
  MATCH (p)<-[:IN_PLATEAU]-(o)
  SET o.funnel = p.funnel
} IN TRANSACTIONS OF 10000 ROWS
