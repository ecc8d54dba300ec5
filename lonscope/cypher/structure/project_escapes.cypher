// The weighted LON. GDS numbers nodes as they come, so they come in the order of their rank.
CALL () {
  MATCH (o:Optimum:Lonscope {study: $study})
  RETURN o.rank AS source, null AS target, 0.0 AS weight ORDER BY source
  UNION ALL
  MATCH (o:Optimum:Lonscope {study: $study})-[e:ESCAPES_TO]->(other)
  RETURN o.rank AS source, other.rank AS target, toFloat(e.weight) AS weight
}
RETURN gds.graph.project(
  $graph, source, target, {relationshipType: 'ESCAPES_TO', relationshipProperties: {weight: weight}},
  {readConcurrency: 1, logProgress: false}
)
