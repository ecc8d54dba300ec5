// The optima and bans of each step of a priced search.
MATCH (b:Batch:Lonscope {study: $study}) WHERE b.reached IS NOT NULL
RETURN b.index AS index, b.reached AS reached, b.bans AS bans
