// The share of all 2^N subsets that are optima; null unless the landscape was enumerated.
// :param study => 'wdbc'
MATCH (s:Study:Lonscope {study: $study})
RETURN CASE s.sampler
  WHEN 'exhaustive' THEN COUNT { (:Optimum:Lonscope {study: $study}) } / 2.0 ^ size(s.features)
END AS optima_density
