// The studies in this database, newest first.
// :empty No study is stored yet.
MATCH (s:Study:Lonscope) WHERE s.draft_of IS NULL
RETURN s.study AS study, s.status AS status, s.sampler AS sampler, size(s.features) AS features,
  s.optima AS optima, s.funnels AS funnels, s.created AS created
ORDER BY created DESC
