// $properties has a map for some of the optima, by their bits.
MATCH (o:Optimum:Lonscope {study: $study})
WITH o, $properties[o.bits] AS row WHERE row IS NOT NULL
SET o += row
