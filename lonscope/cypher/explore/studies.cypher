// The studies in this database, newest first.
MATCH (s:Study:Lonscope)
RETURN s.study AS study, s.status AS status, s.sampler AS sampler, size(s.features) AS features,
  s.optima AS optima, s.funnels AS funnels, s.created AS created
ORDER BY created DESC
