// Note which study is open (null: the newest), as Browser forgets its parameters at a reload.
// After an unknown name the open one stays open.
WITH $study AS name
OPTIONAL MATCH (s:Study:Lonscope) WHERE s.draft_of IS NULL
WITH name, s ORDER BY coalesce(s.study = name, false) DESC,
  name IS NOT NULL AND EXISTS { (:Opened:Lonscope {study: s.study}) } DESC, s.created DESC LIMIT 1
FOREACH (found IN CASE WHEN s IS NOT NULL THEN [s] END |
  MERGE (o:Opened:Lonscope) SET o.study = found.study)
RETURN s.study AS study,
  CASE WHEN s.study <> name THEN 'There is no study ' + name ELSE 'Opened' END AS outcome
