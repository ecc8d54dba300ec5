// What can stand in for each replaceable feature: all of replaced_by together, for it and any that
// go along_with it. The score is that of the swap's subset; its difference from the recommended one
// lies between low and high.
// :param study => 'wdbc'
// :empty No good subset replaces a recommended feature.
MATCH (f:Feature:Lonscope {study: $study})-[r:REPLACED_BY]->(substitute)
WHERE all(other IN r.together_with WHERE other > substitute.name)
RETURN f.name AS feature, [substitute.name] + r.together_with AS replaced_by,
  r.along_with AS along_with,
  r.score AS score, r.difference AS difference, r.low AS low, r.high AS high
ORDER BY f.index, size(replaced_by), replaced_by
