// Only explained optima are linked to their features. One node stands for a feature's other
// optima, so that its neighbours do not pass for all.
MATCH (o:Optimum:Lonscope {study: $study}) WHERE NOT EXISTS { (o)-[:INCLUDES]->() }
UNWIND o.features AS name
WITH name, count(*) AS optima
MATCH (f:Feature:Lonscope {study: $study, name: name})
MERGE (f)<-[:ALSO_INCLUDE]-(rest:Unlinked:Lonscope {study: $study})
SET rest.optima = optima
