// The best funnels. optima can climb to the sink; likeliest get there by the heaviest escapes.
// :param study => 'wdbc'
// :param limit => 25
// :empty This study is unfinished, and has no funnels yet.
MATCH (sink:Plateau:Lonscope {study: $study, is_sink: true})
WITH sink ORDER BY sink.rank LIMIT toInteger($limit)
CALL (sink) {
  MATCH (sink)<-[:LEADS_TO*0..]-(p)
  WITH DISTINCT p
  RETURN collect(p) AS plateaus
}
RETURN head(COLLECT { MATCH (sink)<-[:IN_PLATEAU]-(o) RETURN o.features ORDER BY o.rank }) AS features,
  sink.fitness AS fitness, sink.is_global AS is_global, size(plateaus) AS plateaus,
  reduce(n = 0, p IN plateaus | n + p.members) AS optima,
  reduce(n = 0, p IN plateaus | n + CASE p.funnel WHEN sink.id THEN p.members ELSE 0 END) AS likeliest,
  sink.id AS funnel
ORDER BY sink.rank
