// What can stand in for each replaceable feature, alone or together with others. The score is
// that of the swap's subset; its difference from the recommended one lies between low and high.
// :param study => 'wdbc'
MATCH (f:Feature:Lonscope {study: $study})-[r:REPLACED_BY]->(substitute)
WHERE all(other IN r.together_with WHERE other > substitute.name)
RETURN f.name AS feature, [substitute.name] + r.together_with AS replaced_by,
  r.score AS score, r.difference AS difference, r.low AS low, r.high AS high
ORDER BY f.index, size(replaced_by), replaced_by
