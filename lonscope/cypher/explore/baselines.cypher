// Where the selectors of 'lonscope baselines' ended: how often in each funnel, and how well.
// :param study => 'wdbc'
MATCH (b:Baseline:Lonscope {study: $study})
OPTIONAL MATCH (b)-[:ENDS_AT]->()-[:IN_PLATEAU]->(p)
OPTIONAL MATCH (sink:Plateau:Lonscope {study: $study, is_sink: true, id: p.funnel})
RETURN b.method AS method, sink.id AS funnel, sink.is_global AS is_global, count(b) AS runs,
  avg(b.fitness) AS fitness
ORDER BY method, runs DESC, funnel
