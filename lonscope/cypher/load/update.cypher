// A null removes its property.
MATCH (s:Study:Lonscope {study: $study})
SET s += $properties
