// Optima and the escapes between equal levels; its components are the plateaus.
MATCH (o:Optimum:Lonscope {study: $study})
OPTIONAL MATCH (o)-[:ESCAPES_TO {kind: 'neutral'}]->(other)
RETURN gds.graph.project($graph, o.rank, other.rank, {}, {readConcurrency: 1, logProgress: false})
