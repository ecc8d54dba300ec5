// The optima that versions 1 and 2 stored.
MATCH (o:Optimum:Lonscope {study: $study}) WHERE o.digest IS NULL
RETURN elementId(o) AS id, o.bits AS bits
