// Name the features that each escape drops and adds.
MATCH (a:Optimum:Lonscope {study: $study})-[e:ESCAPES_TO]->(b)
SET e.dropped = [name IN a.features WHERE NOT name IN b.features],
  e.added = [name IN b.features WHERE NOT name IN a.features]
