// Where the selectors of 'lonscope baselines' ended: how often in each funnel, and how well.
// :param study => 'wdbc'
// :empty No other selector has been run yet. 'lonscope baselines' runs them.
MATCH (b:Baseline:Lonscope {study: $study})
OPTIONAL MATCH (b)-[:ENDS_AT]->()-[:IN_PLATEAU]->(p)
OPTIONAL MATCH (sink:Plateau:Lonscope {study: $study, is_sink: true, id: p.funnel})
RETURN b.method AS method, sink.is_global AS is_global, count(b) AS runs,
  avg(b.fitness) AS fitness, sink.id AS funnel
ORDER BY method, runs DESC, funnel
